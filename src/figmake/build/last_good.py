"""A copy of all assets, from which whatever a script has damaged is put back.

`python -m figmake.build.last_good ROOT ASSETS` does that for a build that was killed.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from figmake.build.locking import locked
from figmake.project.config import Config
from figmake.project.files import copy_atomically, sha256_of, size_and_time
from figmake.project.layout import Project, displace, is_in_place
from figmake.project.records import Record, read_record, recorded_names

_LARGEST_FILE = 256 << 20


class LastGood:
    """A copy of `assets/` as it was when the build began, with what steps have published since."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._top = project.cache / "last-good"
        self._copy = replace(project, assets=self._top / project.config.assets)

    def update(self, names: Iterable[str] | None = None) -> None:
        """Copy these assets, or all, as they are now."""
        project = self._project
        if names is None:
            records = filter(None, (read_record(project, name) for name in recorded_names(project)))
            names = {*_names_in(project.assets), *(name for one in records for name in one.assets)}
            for name in {*self._kept()} - names:
                self._copy.asset_path(name).unlink(missing_ok=True)
        for name in names:
            path, copy = project.asset_path(name), self._copy.asset_path(name)
            if (now := size_and_time(path)) is None or now[0] > _LARGEST_FILE:
                copy.unlink(missing_ok=True)
            elif now != size_and_time(copy):
                with suppress(FileNotFoundError):
                    copy_atomically(path, copy)

    def put_back(self, names: Iterable[str]) -> list[str]:
        """Restore those of these assets that have changed. Returns those that displaced a file."""
        displaced = []
        for name in self._changed(names):
            if (path := self._project.asset_path(name)).is_file():
                displace(self._project.root, path, copy_atomically)
                displaced.append(name)
            copy_atomically(self._copy.asset_path(name), path, self._project.cache_folder("run"))
        return displaced

    def restore_record(self, name: str) -> None:
        if not (self._project.records / f"{name}.json").exists():
            self.put_back([f".records/{name}.json"])

    def restore_step(self, name: str) -> list[str]:
        """Put back each asset that is not as the step's record says."""
        self.restore_record(name)
        assets = (read_record(self._project, name) or Record()).assets
        files = {file: self._project.asset_path(file) for file in self._changed(assets)}
        return self.put_back(
            file
            for file, path in files.items()
            if not path.is_file() or sha256_of(path) != assets[file].sha256
        )

    def restore(self) -> list[str]:
        """Restore every step, and back up the user's own files that have gone. Returns notes."""
        project = self._project
        if not self._changed(self._kept()):
            return []
        notes = [
            f"{project.output_name(file)} is put back; what replaced it is in .figmake/displaced/"
            for name in recorded_names(self._copy)
            for file in self.restore_step(name)
        ]
        generated = (project.output_name("manifest.json"), *project.config.exports.values())
        for name in filterfalse(is_in_place, self._changed(self._kept())):
            path = project.output_name(name)
            if not os.path.lexists(project.root / path) and path not in generated:
                place = back_up(project, self._copy.asset_path(name), name)
                notes.append(f"{path} was removed during the build; its backup is {place}")
        return notes

    def _kept(self) -> list[str]:
        return list(map(self._project.asset_name, _names_in(self._top)))

    def _changed(self, names: Iterable[str]) -> list[str]:
        stamps = ((name, size_and_time(self._copy.asset_path(name))) for name in names)
        return [
            name
            for name, was in stamps
            if was and was != size_and_time(self._project.asset_path(name))
        ]


def back_up(
    project: Project, path: Path, name: str, move: Callable[[Path, Path], object] = shutil.move
) -> str:
    """Move a file to `.figmake/backup/`, and say where."""
    moment = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}"
    backup = project.cache_folder("backup") / moment / name
    backup.parent.mkdir(parents=True)
    move(path, backup)
    return backup.relative_to(project.root).as_posix()


@contextmanager
def guarding_assets(project: Project) -> Iterator[None]:
    """Restore the last good assets after the block that runs steps, even if it is killed."""
    import subprocess  # a build with nothing to do is spared these

    from figmake.run.processes import python_command

    mark = project.cache_folder(".") / "building"
    with ExitStack() as stack:
        if mark.exists():
            _recover(project)
        LastGood(project).update()
        mark.touch()
        if os.name == "posix":
            # It outlives a kill of this process and its group, and then finds its input closed.
            command = ['read -r _ || exec "$@"', "sh", *python_command(__name__)]
            watchdog = subprocess.Popen(
                ["/bin/sh", "-c", *command, project.root, project.config.assets],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.callback(watchdog.communicate, b"\n")
        stack.callback(_recover, project, with_rollbacks=True)
        yield


def _recover(project: Project, *, with_rollbacks: bool = False) -> None:
    """Restore the last good assets, and with `with_rollbacks` undo unfinished runs.

    A rollback is safe only at once, before the user can have edited the same files.
    """
    from figmake.run.rollback import Rollback
    from figmake.run.scratch import discard_copies

    if with_rollbacks:
        for folder in project.cache.glob("run/work/*/*/rollback"):
            Rollback(folder, project.root).restore()
        discard_copies(project.root, since=project.cache / "building")
    for note in LastGood(project).restore():
        print(note, flush=True)
    (project.cache / "building").unlink(missing_ok=True)


def _names_in(folder: Path) -> list[str]:
    start = len(os.path.join(folder, ""))
    paths = (os.path.join(below, name) for below, _, names in os.walk(folder) for name in names)
    return [path[start:].replace(os.sep, "/") for path in paths]


if __name__ == "__main__":
    _project = Project(Path(sys.argv[1]), Config(assets=sys.argv[2]), {}, Path(*sys.argv[1:3]))
    if (_project.cache / "building").exists():
        with locked(_project, "build"):
            if (_project.cache / "building").exists():  # or else a later build has seen to it
                _recover(_project, with_rollbacks=True)
        if _project.is_trial:
            from figmake.run.scratch import discard_copy

            discard_copy(_project.root, programs_too=True)
