# The figures in docs/training.md, and the built-in models. PYTHON must be 3.12 or later.
SEEDS ?= 0 1 2 3 4 5 6 7 8 9

# Code that the built-in models were not trained on.
PYTHON_PACKAGES ?= networkx pip
PYTHON_CODE     ?= $(addprefix $(call python_path,purelib)/,$(PYTHON_PACKAGES))
GO_CODE         ?= $(shell go list -m -f '{{.Dir}}' github.com/spf13/cobra github.com/stretchr/testify)

python_path = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("$1"))')
accuracy    = $(PYTHON) internal/bench/accuracy/accuracy.py --data $(DATA)

.PHONY: accuracy accuracy-programs accuracy-few accuracy-generated accuracy-links accuracy-builtin pretrained

accuracy: accuracy-programs accuracy-few accuracy-generated accuracy-links accuracy-builtin

accuracy-programs: build
	$(accuracy) programs --seeds $(SEEDS)

accuracy-few accuracy-generated: accuracy-%: build
	$(accuracy) $* --seeds $(firstword $(SEEDS))

accuracy-links: build
	$(accuracy) links

accuracy-builtin: build
	$(accuracy) builtin --code $(PYTHON_CODE)
	$(accuracy) builtin --code $(GO_CODE) --models go-definition

pretrain        = go run ./automaton/pretrained/internal/build -o automaton/pretrained/models/$1.npz -relation $2
pretrain_python = $(pretrain) -python $(PYTHON) -library $(call python_path,stdlib)

pretrained:
	$(call pretrain_python,last-write,LastWrite) -states 6 -updates 6000
	$(call pretrain_python,last-read,LastRead) -states 6 -updates 12000
	$(call pretrain_python,next-control-flow,NextControlFlow) -states 6 -updates 6000
	$(call pretrain,go-definition,Definition) -library $(shell go env GOROOT)/src -states 4 -updates 4000
