"""Tell whether a script may be timing itself, so that a pause would count in its result."""

import ast
from collections.abc import Iterable

_CLOCKS = {
    *("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime"),
    *("time_ns", "perf_counter_ns", "monotonic_ns", "process_time_ns", "thread_time_ns"),
    *("default_timer", "now", "utcnow", "times", "getrusage"),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_timing(ran: list[ast.stmt], to_run: list[ast.stmt], helpers: list[ast.Module]) -> bool:
    """Whether a clock may be read both in the statements that ran and in those to come."""
    clocks = _clock_readers([*ran, *to_run, *helpers])
    modules = [statement for helper in helpers for statement in helper.body]

    def reads(statements: list[ast.stmt]) -> bool:
        return any(clocks & _called(one) for one in statements if not isinstance(one, _DEFINITIONS))

    return reads(to_run) and reads([*ran, *modules])


def _clock_readers(trees: Iterable[ast.AST]) -> set[str]:
    """The names of clocks, of their aliases, and of the functions and classes that call either."""
    uses: list[tuple[str, set[str]]] = []
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, _DEFINITIONS):
            uses.append((node.name, _called(node)))
        elif isinstance(node, ast.alias) and node.asname:
            uses.append((node.asname, {node.name}))
        elif isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
            names = _called(node.value) if isinstance(node.value, ast.Lambda) else set()
            uses += [(_name(target), names | {_name(node.value)}) for target in node.targets]
    readers = set(_CLOCKS)
    while more := {name for name, used in uses if name and used & readers} - readers:
        readers |= more
    return readers


def _called(tree: ast.AST) -> set[str]:
    return {_name(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}


def _name(node: ast.expr) -> str:
    return getattr(node, "id", getattr(node, "attr", ""))
