# The figures in docs/mazes.md: options trained from each seed, scored on unseen mazes of two sizes.
OPTION_SEEDS ?= 0 1 2

.PHONY: options
options: build
	mkdir -p bin/options
	bin/gfsa generate mazes --count 200 --seed 1 -o bin/options/train.jsonl.gz
	bin/gfsa generate mazes --count 100 --seed 2 -o bin/options/test-19.jsonl.gz
	bin/gfsa generate mazes --count 10 --seed 3 --size 37 -o bin/options/test-37.jsonl.gz
	set -e; for seed in $(OPTION_SEEDS); do \
		bin/gfsa train bin/options/train.jsonl.gz --task options --seed $$seed -o bin/options/seed-$$seed.npz; \
		for size in 19 37; do \
			echo "== seed $$seed, size $$size"; \
			bin/gfsa eval bin/options/test-$$size.jsonl.gz --model bin/options/seed-$$seed.npz; \
		done; \
	done
