"""What a paused run has read and written, and how to bring the disk to that state again."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from figmake.capture.journal import Journal, append_entry
from figmake.project.files import signature_of
from figmake.project.records import Inputs
from figmake.run.resuming.pauses import Pause, Written
from figmake.run.task import Task, Workspace
from figmake.trace.events import Events
from figmake.trace.ledger import Hints
from figmake.trace.marks import EDITED, OWN, UNSURE
from figmake.trace.scope import Scope
from figmake.trace.tally import tally

_MOST_BYTES = 256 << 20


def work_so_far(
    task: Task, workspace: Workspace, hints: Hints
) -> tuple[Inputs, list[Written]] | None:
    """The inputs that a run has read so far, less its own code, and the files that it wrote.

    None if a snapshot could not stand for the run.
    """
    findings = tally(task.root, workspace.trace, hints, has_failed=False)
    events, journal = _events(task, workspace), Journal.read(workspace.capture)
    if findings.untracked or findings.side_effects or events["cleared"] or events["moved"]:
        return None
    script = os.path.realpath(task.root / task.step.script)
    is_quoted = "opened" in events.ways[script] and task.kind == "script"
    # The findings allow for what a step does to its own files, which a resumed run cannot.
    reads = [
        read for read in events.reads.values() if os.path.realpath(read.path) != script or is_quoted
    ]
    inputs = findings.inputs | {read.key: read.fingerprint for read in reads}
    looked_for = {f"cache:{read.key.partition(':')[2]}" for read in reads}
    own_code = {key for key, (path, _) in events.code.items() if os.path.realpath(path) == script}
    own_code |= {key for key in inputs if key.startswith("cells:")}
    inputs = {key: mark for key, mark in inputs.items() if key not in looked_for | own_code}
    if OWN in inputs.values() or {EDITED, UNSURE} & {*findings.inputs.values()}:
        return None
    if events.written - events.replaced:  # It appended, and would append again.
        return None
    unseen = (str(task.root / path) for path in findings.written)
    paths = [*journal.folders_made, *sorted({*events.written, *unseen} - {*journal.written})]
    written = [
        Written(path, _existed(path, journal, hints, events), _kind(path))
        for path in dict.fromkeys([*paths, *journal.written])
    ]
    is_lost = any(one.kind == "other" or (one.kind == "absent" and one.existed) for one in written)
    return None if is_lost else (inputs, written)


def size_on_disk(workspace: Workspace, written: list[Written]) -> int | None:
    """The bytes that a snapshot would take, or None if that is too much to copy."""
    files = [Path(one.path) for one in written if one.kind == "file"]
    size = sum(
        path.stat().st_size for path in [*files, workspace.log, *workspace.capture.rglob("*")]
    )
    return size if size <= _MOST_BYTES else None


def take(pause: Pause, workspace: Workspace) -> None:
    _copy_logs(workspace, kept := Workspace(pause.folder / "workspace"))
    kept.put_back.mkdir()
    for number, one in enumerate(pause.written):
        if one.kind == "file":
            shutil.copy(one.path, kept.put_back / str(number))


def holds(pause: Pause, fingerprint: Callable[[str], str]) -> bool:
    """Whether a run from the start would find the same inputs and files as the paused one did."""
    return all(os.path.lexists(one.path) == one.existed for one in pause.written) and all(
        fingerprint(key) == mark for key, mark in pause.inputs.items()
    )


def signatures(pause: Pause, task: Task) -> dict[str, object]:
    """The present signature of each file that the paused run touched.

    They are taken anew, since a file may have been saved again with the same content.
    """
    kept = Workspace(pause.folder / "workspace")
    paths = {read.path for read in _events(task, kept).reads.values()}
    return {path: signature_of(path) for path in paths | Journal.read(kept.capture).before.keys()}


def restore(pause: Pause, task: Task, process: int, now: dict[str, object]) -> None:
    """Give the resumed process the workspace of the paused one. It puts its files back itself."""
    workspace, kept = Workspace(pause.workspace), Workspace(pause.folder / "workspace")
    started_ns = workspace.capture.stat().st_ctime_ns
    _copy_logs(kept, workspace)
    shutil.copytree(kept.put_back, workspace.put_back)
    append_entry(workspace.capture, "resumed", process, started_ns, now)
    append_entry(workspace.trace, "resumed", os.path.realpath(task.root / task.step.script), now)


def _copy_logs(source: Workspace, target: Workspace) -> None:
    shutil.copytree(source.capture, target.capture, dirs_exist_ok=True)
    shutil.copytree(source.trace, target.trace, dirs_exist_ok=True)
    for file in [source.log, *source.folder.glob("worker *")]:
        shutil.copyfile(file, target.folder / file.name)


def _events(task: Task, workspace: Workspace) -> Events:
    return Events(workspace.trace, Scope(task.root, task.assets))


def _existed(path: str, journal: Journal, hints: Hints, events: Events) -> bool:
    if path in journal.before:
        return journal.before[path] is not None
    return not (path in journal.folders_made or path in events.written or hints.census.is_new(path))


def _kind(path: str) -> str:
    if not os.path.lexists(path):
        return "absent"
    if os.path.islink(path):
        return "other"
    is_plain = os.path.isfile(path) and os.stat(path).st_nlink == 1
    return "file" if is_plain else "folder" if os.path.isdir(path) else "other"
