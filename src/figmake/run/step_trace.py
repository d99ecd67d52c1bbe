"""Trace one process of a step: what its script reads, and what its settings and style add."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from figmake.capture import fonts, tex
from figmake.errors import FigmakeError
from figmake.importing import when_imported
from figmake.patching import Patches
from figmake.run.task import Task, Workspace
from figmake.trace import imports, native_readers, programs, python_io, sqlite, variables
from figmake.trace.native_readers import note_source
from figmake.trace.trace import Trace
from figmake.user_code import unobserved


def start_trace(task: Task, workspace: Workspace, patches: Patches) -> Trace:
    with unobserved():
        trace = Trace(task.root, task.assets, workspace.trace, patches)
    for source in (python_io, programs, variables, imports, sqlite, native_readers):
        source.watch(trace)
    trace.ignore(str(workspace.folder))
    fonts.watch_families(patches, lambda family: trace.log("input", f"font:{family}"))
    tex.watch_inputs(
        patches, partial(trace.read, "file"), partial(trace.log, "input", "env:TEXINPUTS")
    )
    when_imported("matplotlib", partial(_note_style, trace))
    return trace


def note_declared_inputs(trace: Trace, task: Task) -> None:
    script = task.root / task.step.script
    trace.log("working_folder", os.getcwd())
    if task.kind == "notebook":
        trace.read("cells", script)
        trace.log("input", "dependency:ipython")
    elif task.kind == "script":
        with unobserved():
            trace.runs(str(script), script.read_bytes())
    for declared in task.step.settings.inputs or ():
        source = os.path.expanduser(declared)
        source = source if os.path.isabs(source) else os.path.relpath(task.root / source)
        with unobserved():
            if not os.path.exists(source) and not trace.fingerprints.matches(source):
                raise FigmakeError(f"'{declared}' is under `inputs:` but does not exist.")
        note_source(trace, source)


def note_edited_script(trace: Trace, task: Task, source: bytes) -> None:
    script = task.root / task.step.script
    if task.kind == "script":
        trace.runs(str(script), source)
        return
    trace.read("cells", script)
    with unobserved():
        if script.read_bytes() != source:
            trace.lost_track("was saved again as it resumed")


def _note_style(trace: Trace, matplotlib: Any) -> None:
    with unobserved():
        trace.ignore(matplotlib.get_cachedir())
        # matplotlib reads all of these on import, whichever of them the script then names.
        for style in Path(matplotlib.get_configdir(), "stylelib").glob("*.mplstyle"):
            trace.log("style", str(style))
