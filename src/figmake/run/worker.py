"""The process in which one script runs: `python -m figmake.run.worker WORKSPACE`."""

import atexit
import faulthandler
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from figmake.forking import note_inherited_descriptors
from figmake.project.files import sha256_of
from figmake.run.observer import Observer
from figmake.run.progress import Progress
from figmake.run.script import describe_failure, exit_status, file_only_in, run_notebook, run_script
from figmake.run.step_trace import note_declared_inputs, note_edited_script
from figmake.run.task import Report, Task, Workspace
from figmake.user_code import FIGMAKE, is_users, unobserved


def warm_up() -> None:
    """Do the part of a scene's start that is the same for all scenes."""
    if "figmake.capture.patches" not in sys.modules:
        # Libraries make no garbage, so the collector need not walk them now, later or at exit.
        gc.disable()
        from figmake.capture.session import preload

        preload()
        gc.freeze()
        gc.enable()


def work(workspace: Workspace, task: Task) -> NoReturn:
    if task.in_build and not task.debugs:  # wait for the runner's word, and then have no input
        if not os.read(0, 1):
            os._exit(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if task.in_build and os.name == "posix":
        _tell_where_on_request(workspace)
    os.chdir(task.folder)
    note_inherited_descriptors()
    status = _Run(workspace, task).execute()
    # Python's own way out, which closes the files that the script left open. A forked process
    # must not get there by unwinding its parent's frames.
    import ctypes

    ctypes.pythonapi.Py_Exit(status)
    raise AssertionError


def _tell_where_on_request(workspace: Workspace) -> None:
    """Dump the stack to a file on SIGURG, so that the preview can show where a slow step is."""
    stacks = os.open(workspace.stacks, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.write(stacks, b"%d\n" % os.getpid())
    faulthandler.register(signal.SIGURG, stacks, all_threads=False)


class _Run:
    def __init__(self, workspace: Workspace, task: Task) -> None:
        self._workspace, self._task = workspace, task
        self._process = os.getpid()
        self._report = Report()
        self._progress = Progress(workspace.progress if task.in_build else None)
        self._keeper = None
        if task.pauses and not task.debugs:
            from figmake.run.resuming.keeper import Keeper

            self._keeper = Keeper(task.pauses, workspace, self._resume, self._has_looked_ahead)
        self._observer = Observer(workspace, task, self._progress)

    def _has_looked_ahead(self) -> bool:
        return self._observer.capture.context.looked_ahead

    def execute(self) -> int:
        observer = self._observer
        with self._reporting_failure():
            with unobserved():
                observer.workers.export_variables(observer.patches)
            observer.install(self._conclude)
            if observer.trace:
                note_declared_inputs(observer.trace, self._task)
            self._run()
        # What Python does next, in its order, but while the run is still being watched.
        with self._reporting_failure():
            threading._shutdown()  # type: ignore[attr-defined]
        self._finish_figures()
        if pyplot := sys.modules.get("matplotlib._pylab_helpers"):
            atexit.unregister(pyplot.Gcf.destroy_all)
        atexit._run_exitfuncs()
        self._conclude()
        return self._report.status

    def _run(self) -> None:
        task, patches, trace = self._task, self._observer.patches, self._observer.trace
        patches.audit({"pdb.Pdb": lambda: setattr(self._report, "was_debugged", True)})
        capture, keeper = self._observer.capture, self._keeper
        if task.kind == "command":
            from figmake.run.command import run_command

            run_command(patches, task.argv[0], trace)
        elif task.kind == "notebook":
            note = partial(trace.log, "cell") if trace else lambda _: None
            run_notebook(patches, task, capture, note, keeper)
        else:
            run_script(patches, task.argv, task.import_path, keeper)

    def _resume(self, task: Task, source: bytes) -> None:
        self._process = os.getpid()
        with unobserved():
            log = os.open(self._workspace.log, os.O_WRONLY | os.O_APPEND)
            os.dup2(log, 1)
            os.dup2(log, 2)
            os.close(log)
            _tell_where_on_request(self._workspace)
            note_inherited_descriptors()
            importlib.invalidate_caches()
        self._observer.resume(task)
        if self._observer.trace:
            note_edited_script(self._observer.trace, task, source)

    def _finish_figures(self, *, last: bool = False) -> None:
        if figures := self._observer.capture.figures:
            if not self._report.status:
                with self._reporting_failure():
                    figures.finish()
                    if last and os.getpid() == self._process:
                        figures.show_what_is_left()
            if self._report.status:
                figures.abort()

    def _conclude(self) -> None:
        self._finish_figures(last=True)
        if os.getpid() != self._process:
            return
        report, context = self._report, self._observer.context
        capture = self._observer.capture.context
        self._progress.clear()
        with capture.doing("script"), self._reporting_failure():
            report.seconds, report.frames_drawn = capture.seconds, capture.frames_drawn
            report.values, report.tables = context.values, context.tables
            report.generator_state = context.randomness.state
            report.is_random = context.randomness.used
            if self._observer.trace:
                self._observer.trace.finish()
            if context.arrays and not report.status:
                from figmake.compare.arrays import rounded_digest
                from figmake.run.arrays import write_arrays

                write_arrays(context.arrays, self._workspace.arrays)
                report.arrays = sha256_of(self._workspace.arrays)
                report.rounded_arrays = rounded_digest(context.arrays)
        with unobserved():
            if matplotlib := sys.modules.get("matplotlib"):
                report.matplotlib_cache = Path(matplotlib.get_cachedir())
            self._workspace.report.write_bytes(pickle.dumps(report))

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        report, script = self._report, self._task.argv[0]
        try:
            yield
        except BaseException as error:
            if report.status or not exit_status(error):
                return
            with unobserved():
                report.status, report.error = exit_status(error), describe_failure(error, script)
                report.missing_file = (
                    file_only_in(self._task.other_folder, error)
                    if self._task.kind != "command"
                    else None
                )
                if self._task.debugs and not report.missing_file:
                    _debug(report, error)
            if sys.excepthook is not sys.__excepthook__ and not isinstance(error, SystemExit):
                sys.excepthook(type(error), error, error.__traceback__)
            elif os.getpid() != self._process and not isinstance(error, SystemExit):
                print(report.error, file=sys.stderr)


def _debug(report: Report, error: BaseException) -> None:
    """Start pdb where the script failed, with none of figmake's frames at either end."""
    import pdb

    levels, level = [], error.__traceback__
    while level:
        levels.append(level)
        level = level.tb_next
    own = [at for at, one in enumerate(levels) if is_users(one.tb_frame.f_code.co_filename)]
    if own and not isinstance(error, SystemExit | pdb.bdb.BdbQuit):  # type: ignore[attr-defined]
        last = max(
            at
            for at, one in enumerate(levels)
            if not one.tb_frame.f_code.co_filename.startswith(FIGMAKE)
        )
        levels[last].tb_next = None
        print(report.error, file=sys.stderr)
        pdb.post_mortem(levels[own[0]])


if __name__ == "__main__":
    _workspace = Workspace(Path(sys.argv[1]))
    if "--warm-up" in sys.argv:
        warm_up()
    work(_workspace, pickle.loads(_workspace.task.read_bytes()))
