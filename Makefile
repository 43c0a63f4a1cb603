# DATA is a folder that holds golden/, ragged/ and stride/; benchmarks also need its
# bench/, graphs/ and programs/. PYTHON must have the peers that docs/performance.md lists.
DATA   ?= testdata
PEERS  ?= $(DATA)/../peers
PYTHON ?= python3

PACKAGES ?= ./...

export CGO_ENABLED ?= 0

.PHONY: build test purego race lint conformance generate

build:
	go build -o bin/gfsa ./cmd/gfsa

test:
	go test $(PACKAGES)

purego:
	go test -tags purego $(PACKAGES)

race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race $(PACKAGES)

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet -tags browser ./...
	go build -tags purego ./internal/kernel ./pad/internal/bulk
	go tool -modfile=tools.mod staticcheck -tags browser ./...

conformance:
	GFSA_DATA=$(abspath $(DATA)) go test -count=1 ./internal/conformance

generate:
	go vet -C internal/kernel/gen ./...
	go generate ./internal/kernel ./pad/internal/bulk

include make/*.mk
