"""Look after the files that a step writes in the project, beside its assets."""

import os
import shutil
from pathlib import Path

from figmake.build.freshness import Freshness
from figmake.build.last_good import back_up
from figmake.build.runs import Run
from figmake.project.concealing import canonical
from figmake.project.layout import Project, original_root
from figmake.project.records import Record

_SEARCHED_BYTES = 64 << 20


def back_up_altered(freshness: Freshness, name: str, record: Record) -> list[str]:
    """Someone has edited these outputs, and it is figmake that has the script write over them."""
    project, notes = freshness.project, []
    for path in freshness.changed_outputs(name, record).keys() & record.written.keys():
        file = project.root / path
        if file.is_file() and f"cache:{path}" not in record.inputs and not project.is_trial:
            place = back_up(project, file, path, shutil.copy2)
            notes.append(f"{path} was not as {name} wrote it; its backup is {place}")
    return notes


def keep_in_place(project: Project, run: Run, old: Record) -> None:
    """A figure that stood where the script saves it belongs there, even if it was lost."""
    stood = set(map(canonical, old.written))
    run.collection.new_figures = [
        figure
        for figure in run.collection.new_figures
        if canonical(Path(os.path.relpath(figure, project.root)).as_posix()) not in stood
    ]


def names_the_copy(project: Project, record: Record) -> bool:
    """Whether a trial's results hold the path of its scratch copy, and so are right only there."""
    mark = os.path.join(original_root(project.root).name, ".figmake", "scratch")
    files = [file for path in record.written if (file := project.root / path).is_file()]
    return mark in repr([record.values, record.tables]) or any(
        file.stat().st_size > _SEARCHED_BYTES or os.fsencode(mark) in file.read_bytes()
        for file in files
    )
