"""Prints random functions as JSON lines, each with the last writes seen while running it.

Every write stores its own line number in x, so a read shows which write came last.
"""

import json
import random
from collections.abc import Iterator
from contextlib import nullcontext, suppress

rand = random.Random(1)


def block(depth: int, in_loop: bool) -> Iterator[str]:
    for _ in range(rand.randint(1, 3)):
        for line in statement(depth, in_loop):
            yield " " + line


def statement(depth: int, in_loop: bool) -> Iterator[str]:
    simple = ["x = LINE", "x = LINE", "use(LINE, x)", "use(LINE, x)", "risk()", "coin() and (x := LINE)",
              "[(x := LINE) for _ in items() if coin()]", "[x for x in items()]", "assert coin()",
              "if coin(): return", "if coin(): raise KeyError"]
    compound = [["if coin():", "else:"], ["while coin():", "else:"], ["for _ in items():"], ["try:", "finally:"],
                ["try:", "except KeyError:"], ["try:", "except KeyError:", "except Exception:", "else:", "finally:"],
                ["with nullcontext(LINE) as x:"]]
    if depth == 0 or rand.random() < 0.5:
        yield rand.choice(simple + ["if coin(): break", "if coin(): continue"] * in_loop)
        return
    for header in rand.choice(compound):
        yield header
        yield from block(depth - 1, in_loop or header.startswith(("while", "for")))


def risk() -> None:
    if rand.random() < 0.3:
        raise rand.choice([KeyError, ValueError])


for _ in range(150):
    lines = ["def f(x=1):", *block(3, False), *block(3, False), " use(LINE, x)"]
    source = "".join(line.replace("LINE", str(number)) + "\n" for number, line in enumerate(lines, 1))
    seen: set[tuple[int, int]] = set()
    names = {"use": lambda *pair: seen.add(pair), "coin": lambda: rand.random() < 0.5, "risk": risk,
             "items": lambda: range(rand.randrange(3)), "nullcontext": nullcontext}
    exec(source, names)
    for _ in range(200):
        with suppress(KeyError, ValueError, AssertionError):
            names["f"]()
    print(json.dumps({"Source": source, "Seen": sorted(seen)}))
