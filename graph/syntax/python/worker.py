"""Parses Python source for gfsa, without running it.

The worker sends an empty frame when it is ready. A request is a frame:
a length and that many bytes of source. A reply is three such frames:
the decoded text, strings joined by NUL, and seven integers for each node in breadth-first
order (type, field, label, line, column, last line, number of children; the first three
index the strings). A refusal has no nodes, and its strings are a line and a message.
Lengths and integers have 32 bits, in the machine's byte order.
"""

from __future__ import annotations

import ast
import gc
import re
import sys
import threading
import warnings
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.util import decode_source

STACK_BYTES = 256 << 20  # the compiler recurses in C
NAME_TYPES = {ast.Load: "Name", ast.Store: "NameStore", ast.Del: "NameDel"}


def made(kind: str, label: str = "", at: tuple[int, int] = (0, 0), **fields: object) -> ast.AST:
    """Returns a node that the schema has and the ast module lacks."""
    node = ast.AST()
    vars(node).update(fields, schema_type=kind, label=label, lineno=at[0], col_offset=at[1], _fields=tuple(fields))
    return node


def start(node: ast.AST) -> tuple[int, int]:
    return node.lineno, node.col_offset


def end(node: ast.AST) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset


class Reshaper:
    """Makes every occurrence of a variable a labelled leaf whose type says what happens to it.

    Each method is named after the type of node that it changes, and sees parents first.
    """

    def __init__(self, text: bytes) -> None:
        self.lines = text.split(b"\n")

    def words(self, after: tuple[int, int], last: int) -> Iterator[tuple[bytes, tuple[int, int]]]:
        """Yields words with their places, in a stretch of code without string literals."""
        first, col = after
        for line in range(first, last + 1):
            for word in re.compile(rb"#.*|[\w\x80-\xff]+").finditer(self.lines[line - 1], col):
                yield word[0], (line, word.start())
            col = 0

    def variable(self, name: str | None, owner: ast.AST, after: tuple[int, int], kind: str = "NameStore") -> ast.AST | None:
        """Returns a leaf for a name that the ast module keeps as a string, and so without a place."""
        if name is None:
            return None
        spelling = name.encode()
        return made(kind, name, next((at for word, at in self.words(after, owner.end_lineno) if word == spelling), after))

    def FunctionDef(self, node: ast.AST) -> None:
        node.name = self.variable(node.name, node, start(node))

    AsyncFunctionDef = ClassDef = MatchStar = FunctionDef

    def ExceptHandler(self, node: ast.AST) -> None:
        node.name = self.variable(node.name, node, end(node.type) if node.type else start(node))

    def MatchAs(self, node: ast.AST) -> None:
        node.name = self.variable(node.name, node, end(node.pattern) if node.pattern else start(node))

    def MatchMapping(self, node: ast.AST) -> None:
        node.rest = self.variable(node.rest, node, end(node.patterns[-1]) if node.patterns else start(node))

    def MatchClass(self, node: ast.AST) -> None:
        node.keywords = [made("keyword", key + "=", value=value) for key, value in zip(node.kwd_attrs, node.kwd_patterns)]
        node._fields = ("cls", "patterns", "keywords")

    def Global(self, node: ast.AST) -> None:
        node.names = [self.variable(name, node, start(node), "NameDeclare") for name in node.names]

    Nonlocal = Global

    def Import(self, node: ast.AST) -> None:
        node.label = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
        for alias in node.names:
            if not hasattr(alias, "lineno"):  # before Python 3.10
                name = self.variable(alias.asname or alias.name.partition(".")[0], node, start(node))
                alias.lineno, alias.col_offset = start(name)
                alias.end_lineno, alias.end_col_offset = name.lineno, name.col_offset + len(name.label.encode())

    ImportFrom = Import

    def alias(self, node: ast.AST) -> None:
        node.label = node.name
        if node.asname:
            node.name = made("NameStore", node.asname, (node.end_lineno, max(0, node.end_col_offset - len(node.asname.encode()))))
        elif node.name != "*":
            node.name = made("NameStore", node.name.partition(".")[0], start(node))

    def AugAssign(self, node: ast.AST) -> None:
        if isinstance(node.target, ast.Name):
            node.target = made("NameUpdate", node.target.id, start(node.target))

    def AnnAssign(self, node: ast.AST) -> None:
        if isinstance(node.target, ast.Name) and not node.value:
            node.target = made("NameDeclare", node.target.id, start(node.target))

    def arguments(self, node: ast.AST) -> None:
        defaults = dict(zip(reversed(node.posonlyargs + node.args), reversed(node.defaults)))
        defaults.update(zip(node.kwonlyargs, node.kw_defaults))
        kinds = {"posonlyarg": node.posonlyargs, "arg": node.args, "vararg": [node.vararg],
                 "kwonlyarg": node.kwonlyargs, "kwarg": [node.kwarg]}
        node.args = [made(kind, arg.arg, start(arg), annotation=arg.annotation, default=defaults.get(arg))
                     for kind, args in kinds.items() for arg in args if arg]
        node._fields = ("args",)

    def Dict(self, node: ast.AST) -> None:
        node.items = [made("DictItem", key=key, value=value) for key, value in zip(node.keys, node.values)]
        node._fields = ("items",)

    def Attribute(self, node: ast.AST) -> None:
        node.label = "." + node.attr
        node._fields = ("value",)

    def keyword(self, node: ast.AST) -> None:
        node.label = node.arg + "=" if node.arg else ""

    def TypeVar(self, node: ast.AST) -> None:
        node.label = node.name

    ParamSpec = TypeVarTuple = TypeVar


def flatten(tree: ast.AST, reshaper: Reshaper) -> tuple[bytes, bytes]:
    strings: defaultdict[str, int] = defaultdict(lambda: len(strings))
    reshapers: dict[str, Callable[[ast.AST], None]] = {
        name: getattr(reshaper, name) for name in dir(Reshaper) if isinstance(getattr(ast, name, None), type)}
    records: list[int] = []
    nodes, fields = [tree], [strings[""]]
    for node, field in zip(nodes, fields):  # both grow as the loop runs
        kind = type(node).__name__
        if kind == "Name":  # a third of all nodes
            records += strings[NAME_TYPES[type(node.ctx)]], field, strings[node.id], node.lineno, node.col_offset, 0, 0
            continue
        if kind in reshapers:
            reshapers[kind](node)
        get, before = vars(node).get, len(nodes)
        for name in node._fields:
            value = get(name)
            if type(value) is list:
                nodes += value
                fields += [strings[name]] * len(value)
            elif isinstance(value, ast.AST) and name != "ctx":
                nodes.append(value)
                fields.append(strings[name])
        records += (strings[get("schema_type", kind)], field, strings[get("label", "")],
                    get("lineno", 0), get("col_offset", 0), get("end_lineno", 0), len(nodes) - before)
    return "\0".join(strings).encode(), array("I", records).tobytes()


def answer(source: bytes) -> tuple[bytes, bytes, bytes]:
    try:
        if b"\0" in source:
            raise SyntaxError("the text holds a null byte: save it as UTF-8", ("", source.count(b"\n", 0, source.index(0)) + 1, 0, ""))
        text = decode_source(source.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))  # it seeks the coding by \n alone
        encoded = text.encode()
        return (encoded, *flatten(ast.parse(text), Reshaper(encoded)))
    except SyntaxError as error:
        line, message = error.lineno or 1, error.msg
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"the text is not {error.encoding}: save it so, or declare its coding on the first line"
    except (RecursionError, MemoryError):
        line, message = 0, "the code is nested too deeply for Python's parser"
    except (ValueError, LookupError) as error:
        line, message = 0, str(error)
    return b"", f"{line}\0{message}".encode(errors="replace"), b""


def send(*frames: bytes) -> None:
    for frame in frames:
        sys.stdout.buffer.write(len(frame).to_bytes(4, sys.byteorder) + frame)
    sys.stdout.buffer.flush()


def serve() -> None:
    send(b"")  # ready
    while header := sys.stdin.buffer.read(4):
        send(*answer(sys.stdin.buffer.read(int.from_bytes(header, sys.byteorder))))
        gc.collect()


if sys.version_info < (3, 9):
    sys.exit("this is Python %d.%d" % sys.version_info[:2])
warnings.simplefilter("ignore")
gc.disable()  # a tree has no cycles, and collecting while it grows would double the time
gc.freeze()
sys.setrecursionlimit(int(sys.argv[1]))
threading.stack_size(STACK_BYTES)
threading.Thread(target=serve).start()
