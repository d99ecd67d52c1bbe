"""A script as a list of top-level statements, and where an edited one can take over from it."""

import __future__

import ast
import gc
import os
import re
from collections.abc import Callable, Iterable
from importlib.util import decode_source
from types import CodeType, CoroutineType, FrameType, FunctionType, GeneratorType
from typing import Any, NamedTuple

from figmake.user_code import holding_warnings

_HOOK = "\0between statements"
_MAIN_TEST = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)
_FUTURE_FLAGS = __future__.annotations.compiler_flag
# With any of these, code can reach a function without spelling out its name.
_REFLECTION = {
    *("globals", "locals", "vars", "eval", "exec", "f_globals", "f_locals", "__globals__", "*"),
    *("__main__", "modules", "__import__", "import_module", "getmembers", "get_objects"),
    *("doctest", "unittest", "pytest", "fire", "dill"),
}


class Statement(NamedTuple):
    node: ast.stmt
    line: int  # its first, which may be that of a decorator
    code: tuple[str, str]  # its lines, and its syntax tree


class Program:
    """A script's top-level statements, including those under `if __name__ == "__main__":`."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path, self.source = path, source
        lines = decode_source(source).split("\n")
        with holding_warnings() as warned:
            self._flags = compile(source, path, "exec", dont_inherit=True).co_flags & _FUTURE_FLAGS
            nodes = _flattened(ast.parse(source, path).body)
        self._warnings = [(words, line, lines[line - 1 : line]) for words, line in warned]
        self.statements = []
        for node in nodes:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            self.statements.append(Statement(node, first, (text, ast.dump(node))))
        self.start, self._redefined = 0, list[ast.stmt]()

    def code(self, between: Callable[[int], object]) -> CodeType:
        """Compile the statements from `start` on, with a call of `between` between each two.

        It is given the number of statements that have run.
        """
        body: list[ast.stmt] = [ast.Pass(), *self._redefined] if self.start else []
        for done, (node, _, _) in list(enumerate(self.statements))[self.start :]:
            if done > self.start and getattr(node, "module", None) != "__future__":
                hook = ast.Attribute(ast.Constant(_HOOK), "__call__", ast.Load())
                body.append(
                    ast.copy_location(ast.Expr(ast.Call(hook, [ast.Constant(done)], [])), node)
                )
            body.append(node)
        module = ast.fix_missing_locations(ast.Module(body, []))
        with holding_warnings():
            code: CodeType = compile(module, self.path, "exec", self._flags, dont_inherit=True)
        constants = (
            between if type(one) is str and one == _HOOK else one for one in code.co_consts
        )
        return code.replace(co_consts=tuple(constants))

    def take_over(
        self,
        old: "Program",
        done: int,
        variables: dict[str, Any],
        helpers: list[ast.Module],
        log: bytes,
    ) -> bool:
        """Prepare to go on after the first `done` statements of `old`. False if those differ here.

        A function that no statement so far names cannot have run, so it may differ.
        """
        elsewhere = _words(node for helper in helpers for node in _flattened(helper.body))
        ran, idle = _split(old.statements[:done], elsewhere)
        waiting = [statement.code for statement in ran]
        while waiting and self.start < len(self.statements):
            del waiting[: self.statements[self.start].code == waiting[0]]
            self.start += 1
        same, redefined = _split(self.statements[: self.start], elsewhere)
        if [one.code for one in same] != [one.code for one in ran] or not self.start:
            return False
        if (self._warnings, self._flags) != (old._warnings, old._flags):
            return False
        if not {_annotations(one.node) for one in redefined} <= {
            "",
            *(_annotations(one.node) for one in idle),
        }:
            return False
        moves = [(was, now.line - was.line) for was, now in zip(ran, same, strict=True)]
        if any(by for _, by in moves) and not (
            os.fsencode(os.path.basename(self.path)) not in log
            and _move_functions(self.path, moves)
        ):
            return False
        for statement in idle:
            variables.pop(statement.node.name, None)  # type: ignore[attr-defined]
        self._redefined = [statement.node for statement in redefined]
        return True


def _flattened(body: list[ast.stmt]) -> list[ast.stmt]:
    def parts(node: ast.stmt) -> list[ast.stmt]:
        is_main = isinstance(node, ast.If) and ast.dump(node.test) == _MAIN_TEST and not node.orelse
        # A text that begins the block would be taken for the script's docstring.
        return [ast.copy_location(ast.Pass(), node.test), *node.body] if is_main else [node]  # type: ignore[attr-defined]

    is_renamed = any(
        isinstance(node, ast.Name) and node.id == "__name__" and type(node.ctx) is ast.Store
        for statement in body
        for node in ast.walk(statement)
    )
    return body if is_renamed else [part for node in body for part in parts(node)]


def _split(
    statements: list[Statement], elsewhere: set[str]
) -> tuple[list[Statement], list[Statement]]:
    """Split statements into those that have had an effect, and functions only defined so far."""
    idle = [one for one in statements if _only_defines(one.node)]
    while True:
        active = [one for one in statements if one not in idle]
        words = _words(one.node for one in active)
        if _REFLECTION & (words | elsewhere - {"*"}):
            return statements, []
        still = [one for one in idle if one.node.name not in words]  # type: ignore[attr-defined]
        if still == idle:
            return active, idle
        idle = still


def _only_defines(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.name.startswith("__"):
        return False
    try:
        for default in filter(None, [*node.args.defaults, *node.args.kw_defaults]):
            ast.literal_eval(default)
    except (ValueError, TypeError):
        return False
    return True


def _annotations(function: Any) -> str:
    """A function's annotations as text. They are evaluated where it is defined, which may fail."""
    notes = [one.annotation for one in ast.walk(function.args) if isinstance(one, ast.arg)]
    return "".join(ast.dump(note) for note in [*notes, function.returns] if note)


def _words(statements: Iterable[ast.stmt]) -> set[str]:
    """All names in the statements, also in strings, as for `getattr`, `timeit` or a query."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    words: set[str] = set()
    for node in nodes:
        if not isinstance(node, ast.Constant):
            for _, field in ast.iter_fields(node):
                for name in field if isinstance(field, list) else [field]:
                    words.update(name.split(".") if isinstance(name, str) else ())
        elif isinstance(node.value, str) and node not in docstrings:
            words.update(re.findall(r"\w+", node.value))
    return words


def _move_functions(path: str, moves: list[tuple[Statement, int]]) -> bool:
    """Shift the line numbers of the script's functions. False if one has begun, as a generator."""
    objects = gc.get_objects()
    for kind, name in (
        (GeneratorType, "gi_code"),
        (CoroutineType, "cr_code"),
        (FrameType, "f_code"),
    ):
        codes = (getattr(one, name) for one in objects if type(one) is kind)
        if any(code.co_filename == path and code.co_name != "<module>" for code in codes):
            return False
    for function in objects:
        if type(function) is FunctionType and (code := function.__code__).co_filename == path:
            spans = ((range(one.line, (one.node.end_lineno or 0) + 1), by) for one, by in moves)
            function.__code__ = _moved(
                code, next((by for s, by in spans if code.co_firstlineno in s), 0)
            )
    return True


def _moved(code: CodeType, lines: int) -> CodeType:
    inner = (_moved(one, lines) if isinstance(one, CodeType) else one for one in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(inner))
