# The pictures under docs/, drawn by the program itself. The first needs python3.
.PHONY: pictures browser-test

pictures: build
	mkdir -p bin/pictures
	bin/gfsa view testdata/search.py --model last-write --from 5:25 --from 7:37 --from 7:44 \
		--title 'Where was this variable last written? A learned automaton walks the syntax tree' -o docs/picture.svg
	bin/gfsa view testdata/films.tsv --path '(acted_in/^acted_in)+' --from Ada -o docs/view-network.svg
	bin/gfsa view testdata/films.tsv --path '(acted_in/^acted_in)+' --figure automaton -o docs/view-automaton.svg
	bin/gfsa view testdata/citations.csv --path 'edge*' --figure heatmap -o docs/view-heatmap.svg
	bin/gfsa generate mazes --count 1 --seed 3 -o bin/pictures/maze.jsonl
	bin/gfsa train --task options --updates 200 -o bin/pictures/options.npz
	bin/gfsa view bin/pictures/maze.jsonl --model bin/pictures/options.npz --title 'Four learned options, in an unseen maze' -o docs/view-options.svg
	bin/gfsa generate programs --count 400 --seed 1 -o bin/pictures/programs.jsonl
	bin/gfsa train bin/pictures/programs.jsonl --relation LastRead --updates 4000 --log bin/pictures/train.jsonl -o bin/pictures/last-read.npz
	bin/gfsa view bin/pictures/train.jsonl --title 'Learning LastRead' -o docs/view-curves.svg

# Needs chromium on the PATH.
browser-test:
	go test -tags browser -count=1 -run '^TestBrowser' ./internal/cli
