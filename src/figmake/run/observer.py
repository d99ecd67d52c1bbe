"""Watch one process of a run, be it the script's own or a worker that the script has started."""

import atexit
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from figmake.capture.context import CaptureContext
from figmake.capture.file_events import ACCESS, FileEvent
from figmake.capture.finding import declared_paths
from figmake.capture.session import Capture
from figmake.importing import when_imported
from figmake.patching import Patches, listening
from figmake.project.environment import TASK_VARIABLE
from figmake.project.layout import original_root
from figmake.run.claims import Claims
from figmake.run.context import Context, activate
from figmake.run.progress import Progress
from figmake.run.rollback import Rollback
from figmake.run.scratch import copy_before_writing, rollback_of_copy
from figmake.run.step_trace import start_trace
from figmake.run.task import Task, Workspace
from figmake.run.workers import Workers
from figmake.trace.python_io import accesses
from figmake.user_code import unobserved


class Observer:
    def __init__(self, workspace: Workspace, task: Task, progress: Progress | None = None) -> None:
        self.task = task
        self.patches = Patches()
        self.context = activate(Context(task))
        self.capture = Capture(
            CaptureContext(task.capture, workspace.capture, progress), self.patches
        )
        self.workers = Workers(workspace)
        self._workspace = workspace
        self.trace = start_trace(task, workspace, self.patches) if task.in_build else None
        if self.trace:
            self.context.note_input = partial(self.trace.log, "known")

    def install(self, on_sudden_exit: Callable[[], None]) -> None:
        self.context.randomness.install(self.patches)
        self.workers.watch(self.patches, self._after_fork)
        with unobserved():
            self._listeners = list(self._guards())
            self.capture.watch_files([self._tell])
            declared = declared_paths(self.task.capture)
        for path in declared:
            sys.audit(ACCESS, "mention", path)
        if self.task.in_build:
            when_imported("matplotlib", self._use_project_style)
        if self.task.draws:
            self.capture.watch_figures()
        self.patches.wrap(os, "_exit", listening(lambda _: on_sudden_exit()))
        self.patches.audit({"os.exec": lambda *_: on_sudden_exit()})

    def resume(self, task: Task) -> None:
        """Go on under the task of a later build, which has its own claims and rollback."""
        self.task = task
        with unobserved():
            self._listeners = list(self._guards())
        if self.trace:
            self.trace.resume()

    def finish_figures(self) -> None:
        if self.capture.figures:
            self.capture.figures.finish()

    def _tell(self, event: FileEvent) -> None:
        for listener in self._listeners:
            listener(event)

    def _guards(self) -> Iterator[Callable[[FileEvent], object]]:
        task = self.task
        if task.claims:
            yield Claims(task.claims, self._workspace, task.root).before
        if original_root(task.root) != task.root:
            inputs = [
                os.path.normpath(task.root / name) for name in task.step.settings.inputs or ()
            ]
            yield partial(copy_before_writing, inputs)
            yield rollback_of_copy(task.root).before
        if task.rolls_back:
            yield Rollback(self._workspace.rollback, task.root).before
        if self.trace:  # last, so that it sees a file as the script does after any wait
            yield partial(accesses, self.trace)

    def _after_fork(self) -> None:
        self.context.randomness.enter_worker(self.workers.name)
        if self.capture.figures:
            self.capture.figures.after_fork()

    def _use_project_style(self, matplotlib: Any) -> None:
        with unobserved():
            self.capture.context.ignored.append(os.path.join(matplotlib.get_cachedir(), ""))
        # Under Python, only that of the working folder would count.
        folders = [Path.cwd(), *[self.task.root] * (not self.task.step.settings.in_place)]
        for style in (folder / "matplotlibrc" for folder in folders):
            if self.trace:
                self.trace.read("file", os.path.relpath(style))
            with unobserved():
                if style.is_file():
                    chosen = dict(matplotlib.rc_params_from_file(style, use_default_template=False))
                    chosen.pop("backend", None)
                    matplotlib.rcParams.update(chosen)
                    matplotlib.rcParamsOrig.update(chosen)
                    return


def observe_worker() -> None:
    """Make this interpreter part of the run that started it."""
    workspace = Workspace(Path(os.environ[TASK_VARIABLE]).parent)
    observer = Observer(workspace, pickle.loads(workspace.task.read_bytes()))
    observer.workers.take_name()
    observer.context.randomness.enter_worker(observer.workers.name)
    observer.install(observer.finish_figures)
    # Registered after matplotlib's own handler, which closes the figures, so that it runs before.
    when_imported("matplotlib", lambda _: atexit.register(observer.finish_figures))
