VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: dist
dist: $(PLATFORMS:%=dist-%)

# Each archive holds the program, the manual and the example files that the manual uses.
dist-%: name = gfsa-$(VERSION)-$*
dist-%:
	rm -rf dist/$(name) && mkdir -p dist/$(name)/testdata
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build -trimpath -ldflags='-s -X github.com/gfsa-go/gfsa/internal/cli.release=$(VERSION)' -o dist/$(name)/ ./cmd/gfsa
	cp -R README.md CHANGELOG.md docs dist/$(name)/
	find testdata -maxdepth 1 -type f -exec cp {} dist/$(name)/testdata/ \;
	tar -C dist -czf dist/$(name).tar.gz $(name)
	rm -r dist/$(name)
