"""Run a script outside a build. Its pictures replace none of the user's files."""

import itertools
import shutil
import sys
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from figmake.capture.collect import Collection, collect
from figmake.capture.journal import Journal
from figmake.capture.options import CaptureOptions
from figmake.errors import FigmakeError
from figmake.project.files import move_atomically, sha256_of
from figmake.run.runner import Runner
from figmake.run.task import Report, Task, Workspace


def render(argv: list[str], options: CaptureOptions) -> tuple[Report, Collection]:
    task = Task.of_script(Path(argv[0]))
    options = replace(options, colors=task.capture.colors)
    script = Path(argv[0]).absolute()
    is_notebook = task.kind == "notebook"  # it runs in its own folder, as in Jupyter
    argv, folder = ([script.name, *argv[1:]], script.parent) if is_notebook else (argv, Path.cwd())
    task = replace(task, argv=argv, folder=folder, capture=options, draws=True)
    # Not a TemporaryDirectory, which the forked script would remove as it ends.
    workspace = Workspace(Path(tempfile.mkdtemp(prefix="figmake-")))
    try:
        report = Runner(workspace, task, warm=sys.platform == "linux").run()
        if report.error:
            return report, Collection(workspace.capture)
        journal = Journal.read(workspace.capture)
        earlier = _EarlierRenders(journal, report.matplotlib_cache)
        try:
            collection = collect(options, workspace.capture, journal, earlier.may_write)
        except FigmakeError as error:
            return replace(report, status=1, error=str(error)), Collection(workspace.capture)
        with collection.moving():
            earlier.deliver(collection)
        return report, collection
    finally:
        shutil.rmtree(workspace.folder, ignore_errors=True)


class _EarlierRenders:
    """Tells the pictures of earlier renders, which may be replaced, from the user's files.

    With no project to keep records, it uses a list of hashes in the user's cache.
    """

    def __init__(self, journal: Journal, cache: Path | None) -> None:
        self._journal = journal
        self._list = (cache or _matplotlib_cache()) / "figmake-rendered.txt"
        self._in_the_way: dict[Path, None] = {}

    def may_write(self, target: Path, source: Path) -> bool:
        journal, path = self._journal, str(target)
        if target.parent.is_file():
            target = target.parent
        elif not target.exists():
            return True
        elif target.is_file():
            is_data = path in journal.before and path not in journal.written
            digest = sha256_of(target)
            is_ours = digest in self._ours or digest in [
                one.sha256 for one in journal.saved if one.path == target
            ]
            if digest == sha256_of(source) or (is_ours and not is_data):
                return True
        self._in_the_way[target] = None
        return False

    def deliver(self, collection: Collection) -> None:
        for folder in {path.parent for path, a in collection.assets.items() if a.role == "frame"}:
            self._clear_old_frames(folder)
        if collection.drafts:
            self._list.parent.mkdir(parents=True, exist_ok=True)
            with self._list.open("a") as file:
                file.writelines(f"{collection.assets[path].sha256}\n" for path in collection.drafts)
        for target, draft in collection.drafts.items():
            if not target.is_file() or sha256_of(target) != collection.assets[target].sha256:
                move_atomically(draft, target)
        collection.notes += [
            f"{path.name} is not an earlier picture of figmake's, so it stays, and the new one has "
            "another name. Delete it to free the name."
            for path in list(self._in_the_way)[:3]
        ]

    @cached_property
    def _ours(self) -> set[str]:
        return set(self._list.read_text().split()) if self._list.exists() else set()

    def _clear_old_frames(self, folder: Path) -> None:
        """Delete the frames of an earlier render, which would otherwise outlast a shorter run."""
        frames = (folder / f"{number:04}.png" for number in itertools.count())
        for frame in itertools.takewhile(Path.is_file, frames):
            if sha256_of(frame) in self._ours:
                frame.unlink()


def _matplotlib_cache() -> Path:
    import matplotlib  # slow, so the script's process tells it where it can

    return Path(matplotlib.get_cachedir())
