"""Run a script as `python SCRIPT` would, and say what went wrong in the script's own terms."""

from __future__ import annotations

import builtins
import contextlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from figmake.capture.endings import forget_source
from figmake.capture.session import Capture
from figmake.capture.source import user_trees
from figmake.errors import OUT_OF_MEMORY, FigmakeError, LoopStopped
from figmake.patching import Patches
from figmake.project.notebooks import EXTRA_ADVICE, read_cells
from figmake.run.resuming.clocks import is_timing
from figmake.run.resuming.program import Program
from figmake.run.shadowing import NeighbourGuard
from figmake.run.task import Task
from figmake.user_code import FIGMAKE, is_users, unobserved

if TYPE_CHECKING:
    from figmake.run.resuming.keeper import Keeper


def run_script(
    patches: Patches,
    argv: Sequence[str],
    import_path: Sequence[Path] = (),
    keeper: Keeper | None = None,
) -> None:
    """Run `argv[0]` as `__main__`, which it stays for its threads and exit handlers."""
    path = os.path.abspath(argv[0])
    folder = os.path.dirname(os.path.realpath(path))
    module = ModuleType("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __loader__=loader, __builtins__=builtins, __cached__=None)
    patches.set(sys, "argv", list(argv))
    patches.set(sys, "path", [folder, *map(str, import_path), *sys.path])
    patches.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
    sys.modules["__main__"] = module
    patches.find_modules(NeighbourGuard(Path(folder)))
    with unobserved():
        source = Path(path).read_bytes()
    with contextlib.suppress(LoopStopped):
        code = compile(source, path, "exec", dont_inherit=True)
        if keeper:
            _run_with_pauses(code, source, vars(module), keeper)
        else:
            exec(code, vars(module))


class _Edited(BaseException):
    """Raised to leave the old code after an edit, between statements, where no handler can be."""


def _run_with_pauses(
    code: CodeType, source: bytes, variables: dict[str, Any], keeper: Keeper
) -> None:
    program: Program

    def between(done: int) -> None:
        def revise(edited: bytes, log: bytes) -> bool:
            nonlocal program, code, done
            helpers = user_trees(apart_from=path)
            old, program = program, Program(path, edited)
            forget_source(path)
            if is_possible := program.take_over(old, done, variables, helpers, log):
                code, done = program.code(between), program.start
            return is_possible

        def may_be_timing() -> bool:
            nodes = [one.node for one in program.statements]
            return is_timing(nodes[:done], nodes[done:], user_trees(apart_from=path))

        if keeper.pause(path, f"line {program.statements[done].line}", revise, may_be_timing):
            raise _Edited

    path = code.co_filename
    with contextlib.suppress(RecursionError), unobserved():
        program = Program(path, source)
        code = program.code(between)
    try:
        while True:
            with contextlib.suppress(_Edited):
                return exec(code, variables)
    finally:
        # The code holds `between`, which would keep the script's open files from being closed.
        variables = {}


def run_notebook(
    patches: Patches,
    task: Task,
    capture: Capture,
    note_source: Callable[[str], object],
    keeper: Keeper | None,
) -> None:
    path = Path(os.path.abspath(task.argv[0]))
    with unobserved():
        cells = read_cells(path, path.read_bytes())
        if not find_spec("IPython"):
            raise FigmakeError(f"{path.name} {EXTRA_ADVICE}")
        from figmake.run.notebook import run_cells
    patches.set(sys, "argv", list(task.argv))
    patches.set(
        sys, "path", [os.getcwd(), str(path.parent), *map(str, task.import_path), *sys.path]
    )
    patches.find_modules(NeighbourGuard(path.parent))
    run_cells(str(path), cells, capture, note_source, keeper)


def exit_status(error: BaseException) -> int:
    if isinstance(error, SystemExit):
        return error.code if isinstance(error.code, int) else int(error.code is not None)
    return 130 if isinstance(error, KeyboardInterrupt) else 1


def file_only_in(folder: Path, error: BaseException | None) -> str | None:
    """A relative path that the error is about, and that exists only in this other folder."""
    while error and not isinstance(error, OSError):
        error = error.__cause__ or error.__context__
    message = str(error or "")
    quoted = re.findall(r"""['"]([^'"]+)['"]""", message)
    for name in [*quoted, message.removesuffix(" not found."), *message.split()]:
        if not os.path.exists(name) and os.path.exists(folder / name):
            return name
    return None


def describe_failure(error: BaseException, script: str) -> str:
    """The traceback that Python would print for the script, without figmake's frames."""
    if _is_debugger_quitting(error):
        return "It stopped at a breakpoint. For a prompt there, use `figmake build NAME --pdb`."
    if isinstance(error, SystemExit):
        reason = f"status {error.code}" if isinstance(error.code, int) else f"'{error.code}'"
        return f"{os.path.basename(script)} exited with {reason}."
    report = traceback.TracebackException.from_exception(error)
    _drop_our_frames(report)
    if not isinstance(error, FigmakeError | MemoryError):
        return "".join(report.format()).rstrip()
    # A message of ours needs only the line of the script that led to it.
    lines = [frame for frame in report.stack if is_users(frame.filename)]
    advice = f"\n{OUT_OF_MEMORY}" * isinstance(error, MemoryError)
    return "".join(traceback.format_list(lines[-1:])) + f"{error}{advice}".lstrip()


def _drop_our_frames(report: traceback.TracebackException) -> None:
    ours = (*FIGMAKE, contextlib.__file__, *getattr(sys.modules.get("IPython"), "__path__", ()))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    for linked in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if linked is not None:
            _drop_our_frames(linked)


def _is_debugger_quitting(error: BaseException) -> bool:
    """From Python 3.14 on, pdb quits by calling `sys.exit`."""
    modules = (f.f_globals.get("__name__") for f, _ in traceback.walk_tb(error.__traceback__))
    return type(error).__name__ == "BdbQuit" or (isinstance(error, SystemExit) and "pdb" in modules)
