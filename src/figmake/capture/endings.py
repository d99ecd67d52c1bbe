"""Whether a loop or an animation can ever end. In doubt, it can."""

import ast
import linecache
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType

from figmake.capture.source import (
    called_name,
    calls_in,
    enclosing,
    statements_around,
    tree_of,
    user_trees,
    with_callees,
)
from figmake.user_code import user_frames

# Calls that end a program or run out of input, and those that can end it from afar.
_EXITS = {"exit", "quit", "next", "__next__", "input", "load", "recv"}
_SIGNALS = {"_exit", "kill", "raise_signal", "alarm", "setitimer", "interrupt_main"}
_CLOCKS = {"time", "perf_counter", "monotonic", "now"}
_WINDOW_TESTS = {"fignum_exists", "get_fignums"}


@dataclass(frozen=True)
class Loop:
    """A loop whose length is not known in advance."""

    file: str
    line: int
    endless: bool  # nothing in it leads out
    until_closed: bool  # it runs for as long as a window is open
    reads_clock: bool


def running_loop() -> Loop | None:
    """The loop of unknown length that the script is in now, an endless one before any other."""
    loops: list[Loop] = []
    caught = False  # by a caller, which is one way to end a loop
    for frame in reversed([*user_frames()]):
        loops = _loops_around(frame.f_code.co_filename, frame.f_lineno, caught) + loops
        caught = caught or _may_catch(frame)
    return max(loops, key=lambda loop: loop.endless, default=None)


def forget_source(file: str) -> None:
    """Drop what is cached about a file that has been edited, as the run goes on with new code."""
    linecache.cache.pop(file, None)
    for memory in (tree_of, enclosing, yields_forever, may_stop_animation, _loops_around):
        memory.cache_clear()


def exception_would_be_caught() -> bool:
    return any(map(_may_catch, user_frames()))


@cache
def yields_forever(generator: CodeType) -> bool:
    file, lines = generator.co_filename, {line for *_, line in generator.co_lines()}
    return any(
        loop.endless
        for node in ast.walk(tree_of(file))
        if isinstance(node, ast.Yield | ast.YieldFrom) and node.lineno in lines
        for loop in _loops_around(file, node.lineno, False, ())
    )


@cache
def may_stop_animation(update: CodeType) -> bool:
    body = enclosing(update.co_filename, update.co_firstlineno, ast.FunctionDef | ast.Lambda)
    stops = {"stop", "close"} & _calls_from(body[-1:])
    return not body or bool(stops) or _leads_out(body[-1], ())


@cache
def _loops_around(
    file: str, line: int, caught: bool, exits: tuple[type, ...] = (ast.Yield, ast.YieldFrom)
) -> list[Loop]:
    loops = []
    for node in enclosing(file, line):
        caught = caught or _catches(node)
        if isinstance(node, ast.While):
            until_closed = called_name(node.test) in _WINDOW_TESTS
            runs_on = until_closed or isinstance(node.test, ast.Constant)
        elif isinstance(node, ast.For) and _counts_for_ever(node.iter, tree_of(file)):
            until_closed, runs_on = False, True
        else:
            continue
        calls = _calls_from([node])
        empties = bool({"pop", "popleft"} & calls) and not {"append", "insert", "extend"} & calls
        ends = caught or empties or (until_closed and "close" in calls)
        endless = runs_on and not ends and not _leads_out(node, (ast.Break, ast.Return, *exits))
        reads_clock = not endless and bool(_CLOCKS & calls_in(node if runs_on else node.test))  # type: ignore[union-attr]
        loops.append(Loop(file, node.lineno, endless, until_closed, reads_clock))
    return loops


def _calls_from(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in with_callees(nodes) for name in calls_in(node)}


def _counts_for_ever(node: ast.expr, tree: ast.Module) -> bool:
    imported = {
        f"{getattr(statement, 'module', '')}.{alias.asname or alias.name}"
        for statement in ast.walk(tree)
        if isinstance(statement, ast.ImportFrom | ast.Import)
        for alias in statement.names
        if alias.name in ("count", "cycle", "itertools")
    }
    match node:
        case ast.Call(ast.Name(name)):
            return f"itertools.{name}" in imported
        case ast.Call(ast.Attribute(ast.Name(module), "count" | "cycle")):
            return f".{module}" in imported
    return False


def _may_catch(frame: FrameType) -> bool:
    return any(map(_catches, statements_around(frame)))


def _catches(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any(called_name(item.context_expr) == "suppress" for item in node.items)
    return not all(map(_handles_ctrl_c, getattr(node, "handlers", ())))


def _handles_ctrl_c(node: ast.AST) -> bool:
    kind = node.type if isinstance(node, ast.ExceptHandler) else None
    names = {getattr(name, "id", None) for name in getattr(kind, "elts", [kind])}
    return names <= {"KeyboardInterrupt", "SystemExit"}


def _leads_out(node: ast.AST, exits: tuple[type, ...]) -> bool:
    """Whether the node has a statement in `exits`, or it or a function that it calls may raise."""
    called = [part for function in with_callees([node]) for part in _running_parts(function)]
    if any(_SIGNALS & calls_in(tree) for tree in user_trees()):
        return True
    return any(isinstance(part, exits) for part in _running_parts(node)) or any(
        isinstance(part, ast.Raise | ast.Assert | ast.Await) or called_name(part) in _EXITS
        for part in called
    )


def _running_parts(node: ast.AST, in_inner_loop: bool = False) -> Iterator[ast.AST]:
    """Yield the node's descendants, less nested functions, Ctrl-C handlers and inner `break`s."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.Lambda) or _handles_ctrl_c(child):
            continue
        if not (in_inner_loop and isinstance(child, ast.Break)):
            yield child
        yield from _running_parts(child, in_inner_loop or isinstance(child, ast.While | ast.For))
