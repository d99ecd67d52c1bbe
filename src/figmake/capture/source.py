"""Read from a script's source what running it cannot tell in time: whether a loop can end, and
whether an animation that is being shown is about to be saved."""

import ast
import linecache
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from inspect import getattr_static
from types import CodeType, FrameType

from figmake.user_code import is_users, unobserved, user_frames

# Calls that end a program or run out of input, and those that can end it from afar.
_EXITS = {"exit", "quit", "next", "__next__", "input", "load", "recv"}
_SIGNALS = {"_exit", "kill", "raise_signal", "alarm", "setitimer", "interrupt_main"}
_CLOCKS = {"time", "perf_counter", "monotonic", "now"}
_FRAME_ENDS = {"pause", "sleep", "flush_events", "start_event_loop", "savefig"}
_SAVES = {"save", "to_jshtml", "to_html5_video"}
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
    loops = [
        loop
        for frame in user_frames()
        for loop in _loops_around(
            frame.f_code.co_filename, frame.f_lineno, _is_caught(frame.f_back)
        )
    ]
    return max(loops, key=lambda loop: loop.endless, default=None)


def exception_would_be_caught() -> bool:
    return _is_caught(sys._getframe())


def in_loop() -> bool:
    return any(isinstance(node, ast.While | ast.For) for f in user_frames() for node in _around(f))


def animates_by_drawing() -> bool:
    """Whether the script is in a loop in which nothing but a draw could mark the end of a frame."""
    files = {frame.f_code.co_filename for frame in user_frames()}
    return in_loop() and not any(_FRAME_ENDS & _calls(_tree(file)) for file in files)


@cache
def yields_forever(generator: CodeType) -> bool:
    file, lines = generator.co_filename, {line for *_, line in generator.co_lines()}
    return any(
        loop.endless
        for node in ast.walk(_tree(file))
        if isinstance(node, ast.Yield | ast.YieldFrom) and node.lineno in lines
        for loop in _loops_around(file, node.lineno, False, ())
    )


@cache
def may_stop_animation(update: CodeType) -> bool:
    body = _enclosing(update.co_filename, update.co_firstlineno, ast.FunctionDef | ast.Lambda)
    stops = {"stop", "close"} & {name for node in _with_callees(body[-1:]) for name in _calls(node)}
    return not body or bool(stops) or _leads_out(body[-1], ())


def is_about_to_be_saved(animation: object) -> bool:
    """Whether a later statement of a running function is sure to call its `save`."""
    for frame in user_frames():
        variables = {**frame.f_globals, **frame.f_locals}
        for node in [*reversed(_around(frame)), _tree(frame.f_code.co_filename)]:
            for block in (getattr(node, name, []) for name in ("body", "orelse")):
                is_running = isinstance(block, list) and any(s in _around(frame) for s in block)
                later = [s for s in block if s.lineno > frame.f_lineno] if is_running else []
                if _saves(later, animation, variables):
                    return True
            if isinstance(node, ast.FunctionDef):
                break
    return False


def _saves(statements: list[ast.stmt], animation: object, variables: dict[str, object]) -> bool:
    for statement in statements:
        match statement:
            case ast.If(test, body, otherwise):
                condition = _value_of(test, variables)
                branch = body if condition is True else otherwise if condition is False else []
                if _saves(branch, animation, variables):
                    return True
            case ast.With(body=body) | ast.Try(body=body) if _saves(body, animation, variables):
                return True
            case ast.Expr() | ast.Assign():
                for node in ast.walk(statement):
                    is_save = isinstance(node, ast.Attribute) and node.attr in _SAVES
                    if is_save and _value_of(node.value, variables) is animation:  # type: ignore[attr-defined]
                        return True
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                variables.pop(node.id, None)
    return False


def _value_of(node: ast.expr, variables: dict[str, object]) -> object:
    match node:
        case ast.Name(name):
            return variables.get(name)
        case ast.Attribute(owner, name):
            return getattr_static(_value_of(owner, variables), name, None)
    return None


@cache
def _tree(file: str) -> ast.Module:
    try:
        with unobserved():
            return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:  # a notebook's cell with magics, or a file edited since it was loaded
        return ast.parse("")


@cache
def _enclosing(file: str, line: int, kind: type = ast.stmt) -> list[ast.stmt]:
    """The nodes of this kind that hold the line, outermost first."""
    nodes: list[ast.stmt] = [n for n in ast.walk(_tree(file)) if isinstance(n, kind)]  # type: ignore[misc]
    return [node for node in nodes if node.lineno <= line <= (node.end_lineno or line)]


def _around(frame: FrameType) -> list[ast.stmt]:
    return _enclosing(frame.f_code.co_filename, frame.f_lineno or 0)


@cache
def _loops_around(
    file: str, line: int, caught: bool, exits: tuple[type, ...] = (ast.Yield, ast.YieldFrom)
) -> list[Loop]:
    loops = []
    for node in _enclosing(file, line):
        caught = caught or _catches(node)
        if isinstance(node, ast.While):
            until_closed = _called_name(node.test) in _WINDOW_TESTS
            runs_on = until_closed or isinstance(node.test, ast.Constant)
        elif isinstance(node, ast.For) and _counts_for_ever(node.iter, _tree(file)):
            until_closed, runs_on = False, True
        else:
            continue
        calls = {name for part in _with_callees([node]) for name in _calls(part)}
        empties = bool({"pop", "popleft"} & calls) and not {"append", "insert", "extend"} & calls
        ends = caught or empties or (until_closed and "close" in calls)
        endless = runs_on and not ends and not _leads_out(node, (ast.Break, ast.Return, *exits))
        reads_clock = not endless and bool(_CLOCKS & _calls(node if runs_on else node.test))  # type: ignore[union-attr]
        loops.append(Loop(file, node.lineno, endless, until_closed, reads_clock))
    return loops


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


def _is_caught(frame: FrameType | None) -> bool:
    """Whether this frame or a caller may catch an exception, which is one way to end a loop."""
    while frame and frame.f_globals.get("__name__") != "figmake.run.script":
        if is_users(frame.f_code.co_filename) and any(map(_catches, _around(frame))):
            return True
        frame = frame.f_back
    return False


def _catches(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any(_called_name(item.context_expr) == "suppress" for item in node.items)
    return not all(map(_handles_ctrl_c, getattr(node, "handlers", ())))


def _handles_ctrl_c(node: ast.AST) -> bool:
    kind = node.type if isinstance(node, ast.ExceptHandler) else None
    names = {getattr(name, "id", None) for name in getattr(kind, "elts", [kind])}
    return names <= {"KeyboardInterrupt", "SystemExit"}


def _leads_out(node: ast.AST, exits: tuple[type, ...]) -> bool:
    """Whether it has one of these statements, or it or a function that it calls may raise."""
    called = [part for function in _with_callees([node]) for part in _running_parts(function)]
    if any(_SIGNALS & _calls(tree) for tree in _user_trees()):
        return True
    return any(isinstance(part, exits) for part in _running_parts(node)) or any(
        isinstance(part, ast.Raise | ast.Assert | ast.Await) or _called_name(part) in _EXITS
        for part in called
    )


def _running_parts(node: ast.AST, in_inner_loop: bool = False) -> Iterator[ast.AST]:
    """What runs with the node: no nested function, Ctrl-C handler or inner loop's `break`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.Lambda) or _handles_ctrl_c(child):
            continue
        if not (in_inner_loop and isinstance(child, ast.Break)):
            yield child
        yield from _running_parts(child, in_inner_loop or isinstance(child, ast.While | ast.For))


def _with_callees(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """These, and the user's functions that they may call. A variable may stand for any."""
    everything = [node for tree in _user_trees() for node in ast.walk(tree)]
    functions = [node for node in everything if isinstance(node, ast.FunctionDef | ast.Lambda)]
    variables = {node.arg for node in everything if isinstance(node, ast.arg)}
    variables |= {n.id for n in everything if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    found = list(nodes)
    for node in found:
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        any_one = any(getattr(function, "id", None) in variables for function in called)
        callees = [f for f in functions if any_one or getattr(f, "name", None) in _calls(node)]
        functions = [function for function in functions if function not in callees]
        found += callees
    return found


def _user_trees() -> list[ast.Module]:
    files = {getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]}
    files |= {frame.f_code.co_filename for frame in user_frames()}
    return [_tree(f) for f in files if isinstance(f, str) and f.endswith(".py") and is_users(f)]


@cache
def _calls(node: ast.AST) -> set[str]:
    return {name for part in ast.walk(node) if (name := _called_name(part))}


def _called_name(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return None
