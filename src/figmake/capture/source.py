"""The user's running code as syntax trees, for what running it cannot tell in time."""

import ast
import linecache
import sys
from collections.abc import Iterable
from functools import cache
from types import FrameType

from figmake.user_code import holding_warnings, is_users, unobserved, user_frames

_FRAME_ENDS = {"pause", "sleep", "flush_events", "start_event_loop", "savefig"}


def in_loop() -> bool:
    return any(
        isinstance(node, ast.While | ast.For)
        for f in user_frames()
        for node in statements_around(f)
    )


def animates_by_drawing() -> bool:
    """Whether nothing in the script but a draw could mark the end of a frame."""
    files = {frame.f_code.co_filename for frame in user_frames()}
    return not any(_FRAME_ENDS & calls_in(tree_of(file)) for file in files)


@cache
def tree_of(file: str) -> ast.Module:
    try:
        with unobserved(), holding_warnings():
            return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:  # a notebook's cell with magics, or a file edited since it was loaded
        return ast.parse("")


def user_trees(apart_from: str = "") -> list[ast.Module]:
    files = {getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]}
    files |= {frame.f_code.co_filename for frame in user_frames()}
    files |= {file for file in list(linecache.cache) if ", cell " in file}
    names = (
        file
        for file in files
        if isinstance(file, str) and is_users(file) and file.partition(", cell ")[0] != apart_from
    )
    return [tree_of(file) for file in names if file.endswith(".py") or ", cell " in file]


@cache
def enclosing(file: str, line: int, kind: type = ast.stmt) -> list[ast.stmt]:
    """The nodes of this kind that hold the line, outermost first."""
    nodes: list[ast.stmt] = [n for n in ast.walk(tree_of(file)) if isinstance(n, kind)]  # type: ignore[misc]
    return [node for node in nodes if node.lineno <= line <= (node.end_lineno or line)]


def statements_around(frame: FrameType) -> list[ast.stmt]:
    return enclosing(frame.f_code.co_filename, frame.f_lineno or 0)


def with_callees(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """The nodes, and the user's functions that they may call. A called variable may be any."""
    everything = [node for tree in user_trees() for node in ast.walk(tree)]
    functions = [node for node in everything if isinstance(node, ast.FunctionDef | ast.Lambda)]
    variables = {node.arg for node in everything if isinstance(node, ast.arg)}
    variables |= {n.id for n in everything if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    found = list(nodes)
    for node in found:
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        any_one = any(getattr(function, "id", None) in variables for function in called)
        callees = [f for f in functions if any_one or getattr(f, "name", None) in calls_in(node)]
        functions = [function for function in functions if function not in callees]
        found += callees
    return found


@cache
def calls_in(node: ast.AST) -> set[str]:
    return {name for part in ast.walk(node) if (name := called_name(part))}


def called_name(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return None
