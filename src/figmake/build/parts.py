"""On a cluster, each part of a split scene is a job, whose frames the scene's own job joins.

A part only saves time: what it has not drawn, for whatever reason, is drawn where they are joined.
"""

import pickle
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from figmake.project.records import Inputs
from figmake.run.task import Task
from figmake.trace.marks import OWN

_INPUTS = "inputs.pickle"


def with_parts(task: Task, folder: Path | None, part: int | None = None) -> Task:
    """The task, set to use a split's parts in `folder`, which holds all themes and variants."""
    options = task.capture
    own = folder and folder / f"{options.theme} {options.variant_name}"
    return replace(task, capture=replace(options, parts_folder=own, part=part))


def draw_part(task: Task, run: Callable[[], Inputs | None]) -> None:
    """Draw a part with `run`, and store the inputs that it returns, or None if it failed."""
    assert task.capture.parts_folder
    folder = task.capture.parts_folder / str(task.capture.part)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if (inputs := run()) is not None:
        (folder / _INPUTS).write_bytes(pickle.dumps(inputs))


def accept_parts(task: Task, fingerprint: Callable[[str], str]) -> Inputs:
    """Discard parts that did not finish or whose inputs changed. Returns the others' inputs."""
    accepted: Inputs = {}
    folder = task.capture.parts_folder
    for part in folder.glob("*") if folder else ():
        is_whole = (part / _INPUTS).exists()
        inputs: Inputs = pickle.loads((part / _INPUTS).read_bytes()) if is_whole else {}
        inputs = {key: mark for key, mark in inputs.items() if mark != OWN}
        if is_whole and all(mark == fingerprint(key) for key, mark in inputs.items()):
            accepted |= inputs
        else:
            shutil.rmtree(part)
    return accepted
