# DATA is a folder that holds golden/, ragged/ and stride/; benchmarks also need its
# bench/, graphs/ and programs/. PYTHON must have the peers that docs/performance.md lists.
DATA   ?= testdata
PEERS  ?= $(DATA)/../peers
PYTHON ?= python3

export CGO_ENABLED ?= 0

.PHONY: build test race lint conformance generate

build:
	go build -o bin/gfsa ./cmd/gfsa

test:
	go test ./...
	go test -tags purego ./internal/kernel ./sparse/... ./automaton ./sampling/... ./pad/... ./internal/conformance

race:
	CGO_ENABLED=1 go test -race ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet -tags browser ./...
	go vet -C internal/kernel/gen ./...
	go tool -modfile=tools.mod staticcheck -tags browser ./...

conformance:
	GFSA_DATA=$(abspath $(DATA)) go test -count=1 ./internal/conformance

generate:
	go generate ./internal/kernel ./pad/internal/bulk

include make/*.mk
