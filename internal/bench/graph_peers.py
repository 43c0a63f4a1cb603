"""Other tools' ways to do gfsa's jobs on an edge list, each as a whole process.

    graph_peers.py JOB EDGES OUT ARGUMENT

Nodes are numbered in order of first appearance, as gfsa numbers them. Each job prints the
seconds that it computed for, without imports, reading or writing.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Job = Callable[[], Any]
DAMPING = 0.85


def read_edges(path: str) -> tuple[Array, int]:
    ids = np.loadtxt(path, dtype=np.int64)
    _, first, numbers = np.unique(ids, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[numbers].reshape(-1, 2), len(first)


def by_row_sums(matrix: Any) -> Any:
    from scipy import sparse

    return (sparse.diags_array(1 / np.maximum(matrix.sum(1), 1e-300)) @ matrix).tocsr()


def transitions(edges: Array, n: int) -> Any:
    from scipy import sparse

    return by_row_sums(sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n)))


def in_blocks(solve: Callable[[Array], Array], n: int, count: int) -> Array:
    """Solves for the first count starts, 32 at a time on every core."""

    def block(first: int) -> Array:
        visits = solve(np.eye(n, min(32, count - first), -first))
        return (visits / visits.sum(0)).T

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.vstack(list(pool.map(block, range(0, count, 32))))


def pagerank_power(edges: Array, n: int, count: str) -> Job:
    step = (DAMPING * transitions(edges, n)).T.tocsr()

    def solve(moving: Array) -> Array:
        visits = moving.copy()
        while moving.sum(0).max() > 1e-9:
            moving = step @ moving
            visits += moving
        return visits

    return lambda: in_blocks(solve, n, int(count))


def pagerank_splu(edges: Array, n: int, count: str) -> Job:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    system = (sparse.eye_array(n) - DAMPING * transitions(edges, n)).T.tocsc()
    return lambda: in_blocks(splu(system, permc_spec="MMD_AT_PLUS_A").solve, n, int(count))


def pagerank_igraph(edges: Array, n: int, count: str) -> Job:
    import igraph

    graph = igraph.Graph(n=n, edges=edges.tolist(), directed=True)
    return lambda: np.array([graph.personalized_pagerank(reset_vertices=[s]) for s in range(int(count))])


def metapath_scipy(edges: Array, n: int, path: str) -> Job:
    moves = {"edge": transitions(edges, n), "^edge": transitions(edges[:, ::-1], n)}

    def job() -> Any:
        first, *rest = path.split("/")
        product = moves[first]
        for step in rest:
            product = product @ moves[step]
        return by_row_sums(product)

    return job


def walks_torch(edges: Array, n: int, per_node: str) -> Job:
    import torch
    from torch_cluster import random_walk

    source, target = torch.from_numpy(np.vstack([edges, edges[:, ::-1]]).T.copy())
    starts = torch.arange(n).repeat_interleave(int(per_node))
    return lambda: random_walk(source, target, starts, 80, num_nodes=n).numpy()


JOBS = {job.__name__: job for job in (pagerank_power, pagerank_splu, pagerank_igraph, metapath_scipy, walks_torch)}


def main(name: str, path: str, out: str, argument: str) -> None:
    job = JOBS[name](*read_edges(path), argument)
    began = time.perf_counter()
    result = job()
    print(json.dumps({"seconds": time.perf_counter() - began}))
    if isinstance(result, np.ndarray):
        np.save(out, result)
    else:
        from scipy import sparse

        sparse.save_npz(out, result, compressed=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
