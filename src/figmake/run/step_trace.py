"""Trace a step: what its script reads, and what its settings and style add to that."""

import os
import sys
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError
from figmake.importing import when_imported
from figmake.patching import Patches
from figmake.run.context import Context
from figmake.run.task import Report, Task, Workspace
from figmake.trace import imports, native_readers, python_io, sqlite, variables
from figmake.trace.fingerprints import digest_of
from figmake.trace.imports import note_libraries, read_code
from figmake.trace.native_readers import note_mentioned_files, note_source
from figmake.trace.trace import EDITED, Trace
from figmake.user_code import unobserved


class StepTrace:
    def __init__(self, task: Task, workspace: Workspace, patches: Patches) -> None:
        self._task = task
        self._trace = Trace(task.root, patches)
        for source in (python_io, variables, imports, sqlite, native_readers):
            source.watch(self._trace)
        self._trace.ignore(str(workspace.folder))
        when_imported("matplotlib", self._note_style)

    def note_what_is_declared(self) -> None:
        task, trace = self._task, self._trace
        read_code(trace, str(task.root / task.step.script))
        for declared in task.step.settings.inputs or ():
            source = os.path.expanduser(declared)
            source = source if os.path.isabs(source) else os.path.relpath(task.root / source)
            with unobserved():
                if not os.path.exists(source) and not trace.fingerprints.matches(source):
                    raise FigmakeError(f"'{declared}' is under `inputs:` but does not exist.")
            note_source(trace, source)

    def finish(self, context: Context, report: Report) -> None:
        trace, settings = self._trace, self._task.step.settings
        report.inputs = trace.inputs
        if report.status:
            return
        trace.mentioned.update(settings.args, map(str, settings.params.values()))
        note_mentioned_files(trace)
        self._note_personal_styles()
        note_libraries(trace)
        report.inputs = trace.finish() | context.inputs
        report.own_inputs = trace.own_inputs
        report.written = trace.files_written() if not self._task.step.is_scene else []
        if context.randomness.used or trace.untracked:
            report.inputs["random:"] = digest_of(vars(self._task.start))
        report.untracked = trace.untracked if settings.inputs is None else None
        report.notes += [
            f"{key.partition(':')[2]} was edited while this ran, so the next build runs it again."
            for key, fingerprint in report.inputs.items()
            if fingerprint == EDITED
        ]

    def _note_style(self, matplotlib: Any) -> None:
        self._trace.read("file", self._task.root / "matplotlibrc")
        with unobserved():
            self._trace.ignore(matplotlib.get_cachedir())

    def _note_personal_styles(self) -> None:
        """matplotlib reads all of these on import, whichever of them the script then names."""
        if matplotlib := sys.modules.get("matplotlib"):
            with unobserved():
                for style in Path(matplotlib.get_configdir(), "stylelib").glob("*.mplstyle"):
                    if style.stem in self._trace.mentioned:
                        self._trace.read("file", style)
