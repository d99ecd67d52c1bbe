"""Look after the files that a step writes in the project, beside its assets."""

import os
import shutil

from figmake.build.freshness import Freshness
from figmake.build.last_good import back_up
from figmake.build.runs import Run
from figmake.cache.results import ResultCache
from figmake.project.concealing import canonical
from figmake.project.files import relative
from figmake.project.layout import Project, original_root
from figmake.project.records import UNCOMMITTED, Record

_LARGEST_BACKUP = 1 << 30
_SEARCHED_BYTES = 64 << 20


def back_up_altered(freshness: Freshness, name: str, record: Record) -> list[str]:
    """Back up the outputs that someone edited, before the script overwrites them. Returns notes."""
    project, notes = freshness.project, []
    altered = freshness.changed_outputs(name, record).keys() & record.written.keys()
    if not freshness.has_uncommitted(name):
        cache, now = ResultCache(project), freshness.fingerprints
        ignored = (
            path
            for path, mark in record.written.items()
            if mark == UNCOMMITTED and freshness.lineage.is_read(name, path)
        )
        paths = (real for path in ignored for _, real in now.places(path))
        altered |= {path for path in paths if not cache.holds(now[f"file:{path}"])}
    for path in () if project.is_trial else sorted(altered):
        if (file := project.root / path).is_file() and file.stat().st_size < _LARGEST_BACKUP:
            place = back_up(project, file, path, shutil.copy2)
            notes.append(f"{path} was not as {name} wrote it; its backup is {place}")
    return notes


def keep_in_place(project: Project, run: Run, old: Record) -> None:
    """Leave a figure where the script saves it if the last run did, even if it was lost since."""
    stood = set(map(canonical, old.written))
    run.collection.new_figures = [
        figure
        for figure in run.collection.new_figures
        if canonical(relative(figure, project.root)) not in stood
    ]


def names_the_copy(project: Project, record: Record) -> bool:
    """Whether a trial's results hold the path of its scratch copy, and so are right only there."""
    mark = os.path.join(original_root(project.root).name, ".figmake", "scratch")
    files = [file for path in record.written if (file := project.root / path).is_file()]
    return mark in repr([record.values, record.tables]) or any(
        file.stat().st_size > _SEARCHED_BYTES or os.fsencode(mark) in file.read_bytes()
        for file in files
    )
