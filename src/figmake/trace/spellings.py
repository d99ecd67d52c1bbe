"""What source code spells out: the texts that it can build, and the names that it uses."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

_GAP = "\0"  # for a part that is known only when the code runs
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-z]|\$?\{[\w.\[\]]*(?:[!:][^{}]*)?\}|\$\w+")
_PATH_MAKERS = ("join", "joinpath", "Path", "PurePath")
# If one of these runs, we see all that it does with its arguments.
_SEEN_FUNCTIONS = ("open", "print")
_SEEN_METHODS = ("savefig",)
_WRITERS = re.compile(
    r"save(txt|z|z_compressed|mat)?|to_\w+|tofile|dump|(im)?write(to|_\w+)?|sink_\w+"
)
_WRITING_MODE = re.compile(r"[wx][bt+-]*")
_LONGEST_PATH = 1024


class Spellings(NamedTuple):
    texts: list[str]  # with * for each part that is not spelt out
    names: list[str]  # of imported packages and of attributes
    written: list[str]  # those of the texts that are given to something that writes


def spellings_in(source: bytes) -> Spellings:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return Spellings([], [], [])
    spelt = spell(nodes)
    written = set(written_texts(nodes, spelt))
    for node in nodes:
        for harmless in _harmless_parts(node):
            _forget(harmless, spelt)
    # What looks like a placeholder may be a part of a name.
    plain = {n.value for n in spelt if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    names = {name for node in nodes for name in _names(node)}
    return Spellings(sorted({*spelt.values(), *plain}), sorted(names), sorted(written))


def spell(nodes: list[ast.AST]) -> dict[ast.AST, str]:
    """The string that each node may give, with * for gaps. `nodes` are in `ast.walk`'s order."""
    spelt: dict[ast.AST, str] = {}
    for node in reversed(nodes):  # each after its parts
        if (text := _spell(node, spelt)).strip(f"{_GAP}/"):
            spelt[node] = text
    return {
        node: re.sub(f"{_GAP}+", "*", _PLACEHOLDER.sub(_GAP, text)) for node, text in spelt.items()
    }


def written_texts(nodes: list[ast.AST], spelt: dict[ast.AST, str]) -> Iterator[str]:
    variables = {
        node.targets[0].id: spelt[node.value]
        for node in nodes
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Name)
        and node.value in spelt
    }
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        parts = [
            getattr(call.func, "value", call),
            *call.args,
            *(one.value for one in call.keywords),
        ]
        texts = [
            spelt.get(part) or variables.get(getattr(part, "id", getattr(part, "attr", "")), "")
            for part in parts
        ]
        if _WRITERS.fullmatch(name) or any(map(_WRITING_MODE.fullmatch, texts)):
            suffix = {"save": ".npy", "savez": ".npz", "savez_compressed": ".npz"}.get(name, "")
            yield from (
                text if "." in text.rpartition("/")[2] else text + suffix for text in texts if text
            )


def quoted_in(text: str) -> list[str]:
    return [found[1] for found in re.findall(r"""(['"`])(.+?)\1""", text)]


def words_in(text: str) -> set[str]:
    """Whatever may be a path: the text itself, what it quotes, and each word of it."""
    quoted = quoted_in(text)
    for command, suffix in {"input|include": "tex", "usepackage": "sty"}.items():
        lists = re.findall(rf"\\(?:{command})(?:\[[^]]*])?\{{([^}}]+)}}", text)
        quoted += (f"{name.strip()}.{suffix}" for names in lists for name in names.split(","))
    parts = re.split(r"""[\s'"`=,;:()<>|{}@]+""", text)
    words = {text, *quoted, *parts, *(piece for part in parts for piece in re.split(r"[][]", part))}
    return {word for word in words if 0 < len(word) < _LONGEST_PATH and word.isprintable()}


def _spell(node: ast.AST, spelt: dict[ast.AST, str]) -> str:
    def joined(separator: str, parts: list[ast.expr]) -> str:
        return separator.join(spelt.get(part, _GAP) for part in parts)

    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(content)):
            return content.decode(errors="replace")
        case ast.JoinedStr(parts):
            return joined("", parts)
        case ast.BinOp(left, ast.Add() | ast.Div() as operator, right):
            return joined("/" * isinstance(operator, ast.Div), [left, right])
        case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
            return spelt.get(template, "")
        case ast.Call(ast.Name("str"), [part]):
            return spelt.get(part, "")
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), parts) if name in _PATH_MAKERS:
            return joined("/", parts)
    return ""


def _harmless_parts(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Expr(ast.Constant() as docstring):
            return [docstring]
        case ast.Raise(ast.Call(_, arguments)):
            return arguments
        case ast.Call(ast.Name(name), arguments) if name in _SEEN_FUNCTIONS:
            return arguments
        case ast.Call(ast.Attribute(_, name), arguments) if name in _SEEN_METHODS:
            return arguments
    return []


def _forget(node: ast.AST, spelt: dict[ast.AST, str]) -> None:
    """Drop the texts of a node and its parts, but not those that it gives to other functions."""
    waiting = [node]
    for part in waiting:
        if spelt.pop(part, None):
            waiting += ast.iter_child_nodes(part)


def _names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.alias(name) | ast.ImportFrom(str(name)):
            yield name.partition(".")[0]
        case ast.Attribute(_, name) if name.startswith(("st_", "get", "lower", "casefold")):
            yield name
