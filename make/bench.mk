.PHONY: bench bench-library bench-peers

# The comparisons need the benchmark data, so without it only the library is timed.
bench: bench-library $(if $(wildcard $(DATA)/bench),bench-peers)

bench-library:
	go test -run '^$$' -bench . -benchtime 0.3s -p 1 ./...
	go run ./internal/bench/ragged

bench-peers: build
	$(PYTHON) internal/bench/compare.py --data $(DATA) --peers $(PEERS) $(TABLES)
