"""Build in a scratch copy of the project, so that no file of the project changes."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from figmake.build.building import BuildResult, build
from figmake.build.freshness import Freshness
from figmake.build.locking import only_build
from figmake.build.session import Outcome, Session
from figmake.project.environment import python_path
from figmake.project.layout import BORROWED, ORIGINAL, Project
from figmake.project.records import manifest_of, read_records

# Past these, files are linked, and copied only when a script is about to write to them.
COPIED_BYTES = 128 << 20
COPIED_FILES = 5_000
_CROWDED_FOLDER = 1_000
_LEFT_OUT = (".figmake", ".snakemake", "__pycache__")
_ABANDONED_SECONDS = 7 * 24 * 3600


@contextmanager
def trial_build(
    project: Project, *, force: bool, **options: Any
) -> Iterator[tuple[Project, BuildResult]]:
    """The copy that was built, or the project if it has nothing to do, and the result."""
    with ExitStack() as cleanup:
        with only_build(project):
            session = Session.planned(
                project, Freshness(project), (), project.steps if force else ()
            )
            if session.plan.pending or session.own_rules:
                top = cleanup.enter_context(_scratch_folder(project))
                project, result = _build_copy(project, Path(top), force=force, **options)
            else:
                outcomes = {name: Outcome(name, "fresh") for name in project.steps}
                result = BuildResult(outcomes, manifest_of(read_records(project)), [], True)
        yield project, result


def _scratch_folder(project: Project) -> tempfile.TemporaryDirectory[str]:
    for old in project.cache_folder("trials").iterdir():
        if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    return tempfile.TemporaryDirectory(dir=project.cache / "trials", ignore_cleanup_errors=True)


def _build_copy(project: Project, top: Path, **options: Any) -> tuple[Project, BuildResult]:
    from figmake.patching import Patches
    from figmake.run.rollback import rollback_of_trial

    # At its whole path, among links to what lies around it, so that `../data` leads there too.
    root = top / project.root.relative_to(project.root.anchor)
    trial = replace(project, root=root, assets=root / "assets")
    _copy_project(project, trial)
    for original, copy in zip(project.root.parents, root.parents, strict=False):
        for name in (
            {*os.listdir(original)} - {*os.listdir(copy)} if os.access(original, os.R_OK) else ()
        ):
            _borrow(original / name, copy / name)

    def in_copy(folder: str) -> str:
        is_inside = Path(folder).is_relative_to(project.root)
        return str(root / os.path.relpath(folder, project.root)) if is_inside else folder

    with Patches() as patches:
        (rollback := rollback_of_trial(root)).begin()
        patches.callback(rollback.restore, programs_too=True)
        patches.set_variable("PYTHONPATH", os.pathsep.join(map(in_copy, python_path())))
        patches.set_variable("GIT_OPTIONAL_LOCKS", "0")
        result = build(trial, **options)
    outcomes = {
        name: replace(outcome, error=outcome.error and outcome.error.replace(str(top), ""))
        for name, outcome in result.outcomes.items()
    }
    return trial, replace(result, outcomes=outcomes)


def _copy_project(project: Project, trial: Project) -> None:
    trial.cache_folder(".")
    (trial.root / ORIGINAL).write_bytes(os.fsencode(project.root))
    _borrow(project.cache_folder("arrays"), trial.cache / "arrays")
    shutil.copytree(project.cache_folder("failed"), trial.cache / "failed")
    if project.assets.is_dir():
        shutil.copytree(project.assets, trial.assets, ignore_dangling_symlinks=True)
    files = sorted(_copy_folders(project, trial, project.root, trial.root))
    room = COPIED_BYTES
    for number, (*_, size, original, copy) in enumerate(files):
        if (room := room - size) >= 0 and number < COPIED_FILES and os.access(original, os.R_OK):
            shutil.copy2(original, copy)
        else:
            _borrow(original, copy)


def _copy_folders(
    project: Project, trial: Project, original: Path, copy: Path
) -> Iterator[tuple[bool, bool, int, Path, Path]]:
    """Make the folders and links. Gives the files, as tuples that sort the likeliest used first."""
    entries = list(os.scandir(original))
    for entry in entries:
        path, target = Path(entry.path), copy / entry.name
        if entry.name in _LEFT_OUT or path == project.assets:
            continue
        if entry.is_symlink():
            link = Path(os.readlink(path))
            is_inside = link.is_relative_to(project.root)
            target.symlink_to(trial.root / link.relative_to(project.root) if is_inside else link)
        elif entry.is_file():
            is_crowded = len(entries) > _CROWDED_FOLDER
            yield path.suffix != ".py", is_crowded, entry.stat().st_size, path, target
        elif entry.is_dir() and os.access(path, os.R_OK) and not _belongs_to_a_tool(path):
            target.mkdir()
            yield from _copy_folders(project, trial, path, target)
        else:
            _borrow(path, target)


def _belongs_to_a_tool(folder: Path) -> bool:
    is_environment = any((folder / name).exists() for name in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name in (".git", "node_modules")


def _borrow(original: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    os.symlink(f"{BORROWED}{str(original)[1:]}" if os.name == "posix" else original, copy)
