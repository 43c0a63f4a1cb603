"""Times pad/ragged and pad/stride beside NumPy, Awkward Array and TensorFlow, and prints a Markdown table.

    tensors.py --peers DIR [--tensorflow PYTHON]

The targets are 4× TensorFlow, and either 2× the faster of NumPy and Awkward or at most 1.5× the
time of copying the result into memory that is already there. They are judged on calls that allocate
their result on one core, as the peers' calls do. Run it from the repository's root on an idle machine.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Workload = tuple[str, str]  # operation and size
Timing = dict[str, Any]
Timings = dict[Workload, Timing]

OVER_TENSORFLOW, OVER_ARRAYS, OF_COPY = 4, 2, 1.5
HEADER = [
    "Workload", "gfsa, µs", "Reusing", "All cores", "Copy", "Copy to new", "NumPy", "Awkward", "TensorFlow",
    "Over TensorFlow", "Over NumPy and Awkward", "Of a copy", "Meets the targets",
]


def output(*command: str | Path, **environment: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    except OSError as error:
        sys.exit(str(error))
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def time_gfsa(program: Path, **environment: str) -> Timings:
    return {(t["op"], t["size"]): t for t in map(json.loads, output(program, **environment).splitlines())}


def time_peer(python: str, script: Path, peer: str) -> list[Timing]:
    return json.loads(output(python, script, peer))["results"]


def workload_of(timing: Timing) -> Workload:
    """Drops the suffix that tells TensorFlow's traced calls from its eager ones."""
    return timing["op"].removesuffix("/graph"), timing["size"]


def fastest(workload: Workload, checksum: int, name: str, timings: list[Timing]) -> float | None:
    """Returns a peer's best time, if it has the operation, and exits if its result is not gfsa's."""
    matching = [t for t in timings if workload_of(t) == workload]
    for t in matching:
        if t["checksum"] != checksum:
            sys.exit(f"{t['op']}, {t['size']}: the checksum is {checksum} from gfsa but {t['checksum']} from {name}")
    return min((t["median_us"] for t in matching), default=None)


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(workload: Workload, one_core: Timing, all_cores: Timing, peers: dict[str, list[Timing]]) -> list[str]:
    fastest(workload, one_core["checksum"], "gfsa on all cores", [all_cores])
    best = {name: fastest(workload, one_core["checksum"], name, timings) for name, timings in peers.items()}
    arrays = [time for time in (best["numpy"], best["awkward"]) if time is not None]
    if best["tensorflow"] is None or not arrays:
        sys.exit(f"{', '.join(workload)}: the peers did not time it")
    ours, copy = one_core["median_us"], one_core["memcpy_us"]
    over_tensorflow, over_arrays, of_copy = best["tensorflow"] / ours, min(arrays) / ours, ours / copy
    meets = over_tensorflow >= OVER_TENSORFLOW and (over_arrays >= OVER_ARRAYS or of_copy <= OF_COPY)
    times = [ours, one_core["reused_us"], all_cores["median_us"], copy, one_core["memcpy_alloc_us"], *best.values()]
    return [
        ", ".join(workload),
        *map(number, times),
        *(f"{number(ratio)}×" for ratio in (over_tensorflow, over_arrays, of_copy)),
        "yes" if meets else "no",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", type=Path, required=True, metavar="DIR", help="the folder that holds ragged_peers.py")
    parser.add_argument("--tensorflow", default=sys.executable, metavar="PYTHON", help="an interpreter that has TensorFlow")
    args = parser.parse_args()

    interpreters = {"numpy": sys.executable, "awkward": sys.executable, "tensorflow": args.tensorflow}
    peers = {name: time_peer(python, args.peers / "ragged_peers.py", name) for name, python in interpreters.items()}
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "ragged")
        output("go", "build", "-o", program, "./internal/bench/ragged")
        one_core, all_cores = time_gfsa(program, GOMAXPROCS="1"), time_gfsa(program)

    rows = [row(workload, timing, all_cores[workload], peers) for workload, timing in one_core.items()]
    for cells in [HEADER, ["---", *["--:"] * (len(HEADER) - 2), "---"], *rows]:
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
