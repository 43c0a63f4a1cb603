# TensorFlow often needs an environment of its own.
TF_PYTHON ?= $(PYTHON)

.PHONY: bench bench-library bench-peers bench-tensors

# The comparisons need the benchmark data, so without it only the library is timed.
bench: bench-library $(if $(wildcard $(DATA)/bench),bench-peers bench-tensors)

bench-library:
	go test -run '^$$' -bench . -benchtime 0.3s -p 1 ./...

bench-peers: build
	$(PYTHON) internal/bench/compare.py --data $(DATA) --peers $(PEERS) $(TABLES)

bench-tensors:
	$(PYTHON) internal/bench/tensors.py --peers $(PEERS) --tensorflow $(TF_PYTHON)
