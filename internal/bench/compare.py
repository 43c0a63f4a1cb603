"""Times gfsa beside its peers in one run, checks that they agree, and prints Markdown tables.

    compare.py --data DIR --peers DIR [TABLE...]

Every figure of gfsa's is the median over fresh processes. Run it from the repository's root
on an idle machine, after `make build`.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

Figures = dict[str, float]
Table = Iterator[list[object]]  # the header, and then the rows
Word = str | int | Path

SIZES = (256, 512, 1024)
BUDGET_SECONDS = 1.5


def run_once(*command: Word) -> Figures:
    """Returns a process's wall time, peak memory and the JSON object that it printed, if any."""
    # GNU time reports the child's own peak; os.wait4 would count the pages of this process too.
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", "-o", peak.name, *map(str, command)], capture_output=True, text=True)
        wall = time.perf_counter() - began
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))}\n{done.stderr}")
        printed = json.loads(done.stdout) if done.stdout.startswith("{") else {}
        return {**printed, "wall": wall, "mb": int(peak.read()) / 1024}


def medians(once: Callable[[], Figures]) -> Figures:
    runs = [once()]
    while len(runs) < 41 and sum(run["wall"] for run in runs) < BUDGET_SECONDS:
        runs.append(once())
    return {key: statistics.median(run[key] for run in runs) for key, value in runs[0].items() if isinstance(value, int | float)}


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


class Bench:
    def __init__(self, data: Path, peers: Path, scratch: Path) -> None:
        self.data, self.peers, self.scratch = data, peers, scratch
        self.ours, self.theirs = scratch / "ours.npy", scratch / "theirs.npy"
        self.wiki = data / "graphs/edgelist/wiki-Vote.txt"

    def gfsa(self, *arguments: Word) -> Figures:
        stats = self.scratch / "stats.json"
        return medians(lambda: run_once("bin/gfsa", *arguments, "--stats", stats) | json.loads(stats.read_text()))

    def graph_peer(self, job: str, edges: Path, out: Path, argument: Word) -> Figures:
        return medians(lambda: run_once(sys.executable, Path(__file__).with_name("graph_peers.py"), job, edges, out, argument))

    def program(self, nodes: int, policy: str = "init") -> tuple[Path, Path]:
        return self.data / f"bench/program-{nodes}.json", self.data / f"bench/program-{policy}.npz"

    def program_peer(self, method: str, graph: Path, model: Path, *flags: Word) -> Figures:
        return run_once(sys.executable, self.peers / "peers.py", method, graph, model,
                        "--variants", "same-label", "--budget", 3, "-o", self.theirs, *flags)

    def power_law(self, nodes: int) -> tuple[Path, Path]:
        """Returns a directed Chung-Lu graph of exponent 2.5 and mean degree 10, and 1,000 starts."""
        edges, starts = self.scratch / f"power-law-{nodes}.txt", self.scratch / f"starts-{nodes}.txt"
        if not edges.exists():
            random = np.random.default_rng(1)
            weights = np.arange(1, nodes + 1) ** (-2 / 3)
            source, target = (random.permutation(nodes)[random.choice(nodes, 10 * nodes, p=weights / weights.sum())] for _ in "st")
            edges.write_text("".join(f"{a} {b}\n" for a, b in zip(np.sort(source).tolist(), target.tolist())))
            np.savetxt(starts, random.choice(np.unique(source), 1000, replace=False), fmt="%d")
        return edges, starts

    def exact(self) -> Table:
        yield ["Nodes", "gfsa", "`splu-scipy`", "Ratio", "Largest difference", "Whole process", "Peak memory"]
        for nodes in SIZES:
            graph, model = self.program(nodes)
            peer, ours = self.program_peer("splu-scipy", graph, model), self.gfsa("solve", graph, "--model", model, "-o", self.ours)
            yield [nodes, duration(ours["compute_seconds"]), duration(peer["seconds"]), times(peer["seconds"] / ours["compute_seconds"]),
                   f"{abs(np.load(self.ours) - np.load(self.theirs)).max():.0e}", duration(ours["wall"]), f"{ours['mb']:.0f} MB"]

    def states(self) -> Table:
        yield ["States", "gfsa", "`splu-scipy`", "Ratio", "gfsa, one start"]
        graph, model = self.program(512)[0], self.scratch / "model.npz"
        for states in (1, 2, 3, 6, 8, 16):
            run_once("bin/gfsa", "init", graph, "--states", states, "--variants", "same-label", "-o", model)
            peer = self.program_peer("splu-scipy", graph, model)["seconds"]
            every, one = (self.gfsa("solve", graph, "--model", model, "-o", self.ours, *flags)["compute_seconds"] for flags in ([], ["--from", "9"]))
            yield [states, duration(every), duration(peer), times(peer / every), duration(one)]

    def steps(self) -> Table:
        yield ["Nodes", "gfsa", "`sparse-scipy`", "Ratio"]
        for nodes in SIZES:
            graph, model = self.program(nodes)
            peer = self.program_peer("sparse-scipy", graph, model, "--steps", 128)["seconds"]
            ours = self.gfsa("solve", graph, "--model", model, "--steps", 128, "-o", self.ours)["compute_seconds"]
            yield [nodes, duration(ours), duration(peer), times(peer / ours)]

    def rollouts(self) -> Table:
        yield ["Nodes", "Policy", "gfsa", "`rollout-numba`", "Ratio", "gfsa's actions a second"]
        for nodes, policy in ((nodes, policy) for policy in ("init", "trained") for nodes in SIZES):
            graph, model = self.program(nodes, policy)
            peer = self.program_peer("rollout-numba", graph, model)["seconds"]
            ours = self.gfsa("sample", graph, "--model", model, "--steps", nodes, "--backtrack-fails", 0, "-o", self.ours)
            seconds = ours["compute_seconds"]
            yield [nodes, policy, duration(seconds), duration(peer), times(peer / seconds), f"{ours['actions'] / seconds / 1e6:,.0f}M"]

    def gradient(self) -> Table:
        yield ["Nodes", "Solve", "Solve and gradient", "Ratio to the solve", "`dense-jax-grad`", "Ratio"]
        for nodes in SIZES:
            ours = run_once("go", "run", "./internal/bench/gradient", *self.program(nodes))
            forward, both = ours["forward_seconds"], ours["gradient_seconds"]
            peer = self.program_peer("dense-jax-grad", *self.program(nodes))["seconds"] if nodes == SIZES[0] else 0
            yield [nodes, duration(forward), duration(both), times(both / forward), *((duration(peer), times(peer / both)) if peer else ("", ""))]

    def pagerank(self) -> Table:
        peers = {"igraph": "pagerank_igraph", "SciPy, iterating": "pagerank_power", "SciPy, LU": "pagerank_splu"}
        yield ["Starts", "gfsa", *peers, "Ratio to the best", "Largest L1 difference"]
        ids = list(dict.fromkeys(np.loadtxt(self.wiki, dtype=str).flat))
        starts = self.scratch / "starts.txt"
        for count in (1, 100, len(ids)):
            starts.write_text("\n".join(ids[:count]))
            ours = self.gfsa("solve", self.wiki, "--path", "edge*", "--from-file", starts, "-o", self.ours)
            theirs = [self.graph_peer(job, self.wiki, self.theirs, count) for job in peers.values()]
            yield [f"{count:,}", *self.side_by_side(ours, theirs), f"{abs(np.load(self.ours) - np.load(self.theirs)).sum(1).max():.0e}"]

    def metapaths(self) -> Table:
        yield ["Path", "gfsa", "SciPy", "Ratio", "Largest difference"]
        mine, other = self.scratch / "ours.npz", self.scratch / "theirs.npz"
        for path in ("edge/edge", "edge/^edge", "edge/edge/edge"):
            ours, peer = self.gfsa("solve", self.wiki, "--path", path, "-o", mine), self.graph_peer("metapath_scipy", self.wiki, other, path)
            yield [f"`{path}`", *self.side_by_side(ours, [peer]), f"{abs(sparse.load_npz(mine) - sparse.load_npz(other)).max():.0e}"]

    def walks(self) -> Table:
        yield ["Graph", "Walks a node", "gfsa", "torch_cluster", "Ratio"]
        for name, edges, count in (("wiki-Vote", self.wiki, 100), ("1M nodes", self.power_law(1_000_000)[0], 1)):
            ours = self.gfsa("sample", edges, "--undirected", "--path", "edge{80}", "--rollouts", count, "--walks", self.ours)
            yield [name, count, *self.side_by_side(ours, [self.graph_peer("walks_torch", edges, self.theirs, count)])]

    @staticmethod
    def side_by_side(ours: Figures, peers: list[Figures]) -> list[str]:
        """Gives whole processes, with the computing alone in brackets."""
        pairs = [(ours["wall"], ours["compute_seconds"]), *((peer["wall"], peer["seconds"]) for peer in peers)]
        whole, compute = (min(pair[i] for pair in pairs[1:]) / pairs[0][i] for i in (0, 1))
        return [*(f"{duration(a)} ({duration(b)})" for a, b in pairs), f"{times(whole)} ({times(compute)})"]

    def commands(self) -> Table:
        yield ["Job", "Whole process", "Read", "Encode", "Compute", "Write", "Peak memory"]
        out, programs, many = self.scratch / "out", self.data / "programs/train-1x.jsonl.gz", self.scratch / "many.jsonl.gz"
        published = ["--model", self.data / "models/published-jumps-out-of.npz"]
        with gzip.open(many, "wt") as file:
            for i in range(100_000):
                edges = [{"source": node, "target": (node * node + i) % 12} for node in range(12)]
                print(json.dumps({"directed": True, "nodes": [{"id": node} for node in range(12)], "edges": edges}), file=file)
        jobs: dict[str, list[Word]] = {
            "WN18RR, `_has_part/_hypernym*`, every start, top 10":
                ["solve", self.data / "graphs/triples/wn18rr/train.txt", "--path", "_has_part/_hypernym*", "--top", 10, "-o", f"{out}.npz"],
            "wiki-Vote, `edge*`, 14M rows of CSV": ["solve", self.wiki, "--path", "edge*", "-o", f"{out}.csv"],
            "2,000 programs, `solve --predict`": ["solve", programs, *published, "--predict", "-o", f"{out}.csv"],
            "100,000 graphs of 12 nodes, `edge*`": ["solve", many, "--path", "edge*", "-o", f"{out}.csv"],
            "2,000 programs, `eval`": ["eval", programs, *published],
            "2,000 programs, `explain`": ["explain", published[1], programs],
            "2,000 programs, `batch`": ["batch", programs, "-o", f"{out}.npz"],
            "2,000 programs, `info`": ["info", programs],
            "`generate` 10,000 programs": ["generate", "programs", "--count", 10_000, "-o", f"{out}.jsonl.gz"],
            "`generate` 10,000 mazes": ["generate", "mazes", "--count", 10_000, "-o", f"{out}.jsonl.gz"],
            "`graph`, wiki-Vote to GraphML": ["graph", self.wiki, "-o", f"{out}.graphml"],
            "`view` a 1,024-node program": ["view", self.program(1024)[0], "--model", self.program(1024, "trained")[1], "-o", f"{out}.html"],
        }
        for nodes in (100_000, 1_000_000):
            edges, starts = self.power_law(nodes)
            jobs[f"Power law, {nodes:,} nodes, `edge*`, 1,000 starts, `--tol 1e-4 --top 32`"] = [
                "solve", edges, "--path", "edge*", "--from-file", starts, "--tol", "1e-4", "--top", 32, "-o", f"{out}.npz"]
        for name, arguments in jobs.items():
            ours = self.gfsa(*arguments)
            phases = (ours[f"{phase}_seconds"] for phase in ("read", "encode", "compute", "write"))
            yield [name, duration(ours["wall"]), *(duration(seconds) if seconds else "" for seconds in phases), f"{ours['mb']:,.0f} MB"]


TABLES = ("exact", "states", "steps", "rollouts", "gradient", "pagerank", "metapaths", "walks", "commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", choices=TABLES)
    parser.add_argument("--data", type=Path, required=True, help="holds bench/, graphs/, models/ and programs/")
    parser.add_argument("--peers", type=Path, required=True, help="holds peers.py")
    args = parser.parse_args()
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # let the peers use their best kernels
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, args.peers, Path(scratch))
        for name in args.tables or TABLES:
            print(f"\n## {name}\n")
            for i, row in enumerate(getattr(bench, name)()):
                print("|", " | ".join(map(str, row)), "|", flush=True)
                if i == 0:
                    print("|" + "---|" * len(row))


if __name__ == "__main__":
    main()
