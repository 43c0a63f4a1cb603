"""Train with the gfsa command and print the tables of docs/training.md."""

import argparse
import gzip
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

SIZES = ("1x", "2x", "4x")
TIMES = {"JumpsOutOf": "5s", "NextControlFlow": "30s", "LastRead": "30s", "LastWrite": "30s"}


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args = args
        self.scratch = scratch
        self.model = scratch / "model.npz"

    def gfsa(self, *words: object) -> str:
        done = subprocess.run([self.args.gfsa, *map(str, words)], capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    def train(self, data: Path, relation: str, *flags: object) -> float:
        """Train self.model, and return the seconds that it took."""
        began = time.monotonic()
        self.gfsa("train", data, "--relation", relation, "-o", self.model, *flags)
        return time.monotonic() - began

    def score(self, data: Path, model: object, *flags: object) -> dict[str, Any]:
        return json.loads(self.gfsa("eval", data, "--model", model, "--json", *flags))

    def programs(self, data: Path | None = None) -> None:
        folder = self.args.data / "programs"
        heading("Relation", "Seed", *SIZES, "Seconds")
        results: dict[str, list[list[float]]] = {relation: [] for relation in self.args.relations}
        for seed, relation in itertools.product(self.args.seeds, self.args.relations):
            seconds = self.train(data or folder / "train-1x.jsonl.gz", relation, "--seed", seed, "--time", TIMES[relation])
            f1 = [self.score(folder / f"test-{size}.jsonl.gz", self.model)["f1"] for size in SIZES]
            results[relation].append([*f1, seconds])
            row(relation, seed, *(f"{value:.4f}" for value in f1), f"{seconds:.1f}")
        for relation, runs in results.items():
            *sizes, times = zip(*runs)
            spreads = (f"{min(f1):.4f}, {statistics.median(f1):.4f}" for f1 in sizes)
            row(relation, "worst, median", *spreads, f"{statistics.median(times):.1f}")

    def few(self) -> None:
        data = self.scratch / "few.jsonl"
        with gzip.open(self.args.data / "programs" / "train-1x.jsonl.gz") as lines:
            data.write_bytes(b"".join(itertools.islice(lines, 100)))
        self.programs(data)

    def generated(self) -> None:
        data = self.scratch / "generated.jsonl.gz"
        self.gfsa("generate", "programs", "--count", 2000, "--seed", 1, "-o", data)
        self.programs(data)

    def links(self) -> None:
        heading("Graph", "Models", "MRR", "Hits@1", "Hits@10", "Training, seconds")
        for name in self.args.graphs:
            self.knowledge_graph(self.args.data / "graphs" / "triples" / name)

    def knowledge_graph(self, folder: Path) -> None:
        """Rank the tail and the head of every test triple, with a model for each relation and direction."""
        graph = self.scratch / "graph.tsv"
        graph.write_text("".join(path.read_text() for path in (folder / "facts.txt", folder / "train.txt") if path.exists()))
        relations = sorted({line.split("\t")[1] for line in (folder / "test.txt").read_text().splitlines()})
        seconds, scores = 0.0, []
        for relation in relations + ["^" + relation for relation in relations]:
            seconds += self.train(graph, relation, "--updates", self.args.updates)
            scores.append(self.score(graph, self.model, "--pairs", folder / "test.txt", "--known", folder / "valid.txt"))
        weights = [score["ranked"] for score in scores]
        means = (statistics.fmean([score[key] for score in scores], weights) for key in ("mrr", "hits@1", "hits@10"))
        row(folder.name, len(scores), *(f"{mean:.3f}" for mean in means), f"{seconds:.0f}")

    def builtin(self) -> None:
        heading("Model", "Code", "Functions", "Precision", "Recall", "F1")
        for model, folder in itertools.product(self.args.models, self.args.code):
            score = self.score(folder, model, "--per-function")
            row(model, folder.name, score["graphs"], *(f"{score[key]:.4f}" for key in ("precision", "recall", "f1")))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("programs", "few", "generated", "links", "builtin"))
    parser.add_argument("--gfsa", default="bin/gfsa")
    parser.add_argument("--data", type=Path, help="holds programs/ and graphs/triples/")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    parser.add_argument("--relations", nargs="+", choices=TIMES, default=list(TIMES))
    parser.add_argument("--graphs", nargs="+", default=["family", "kinship", "umls"])
    parser.add_argument("--updates", type=int, default=300, help="for each model of a knowledge graph")
    parser.add_argument("--models", nargs="+", default=["last-write", "last-read", "next-control-flow"])
    parser.add_argument("--code", type=Path, nargs="+", default=[], help="folders to score the built-in models on")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Bench(args, Path(scratch)), args.table)()


if __name__ == "__main__":
    main()
