"""Work out a run's inputs and outputs from its logs, once all its processes have ended."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path

from figmake.project.environment import python_path
from figmake.project.files import signature_of
from figmake.project.records import Inputs
from figmake.trace.fingerprints import ABSENT
from figmake.trace.ledger import LISTINGS, Hints, Ledger
from figmake.trace.marks import EDITED, OWN
from figmake.trace.packages import package_inputs
from figmake.trace.trace import Read
from figmake.trace.unseen import Unseen
from figmake.user_code import as_prefixes


@dataclass(frozen=True)
class Findings:
    inputs: Inputs
    written: list[str]  # below the root
    untracked: str | None
    has_workers: bool
    side_effects: bool


def tally(root: Path, folder: Path, hints: Hints, *, has_failed: bool) -> Findings:
    ledger = Ledger(root, folder, hints)
    events, code = ledger.events, {path for path, _ in ledger.events.code.values()}
    for key, (_, source) in events.code.items():
        ledger.inputs[key] = ledger.now.code(source)
    for read in events.reads.values():
        # Source is also read for a warning, or to see whether a cache is still good.
        if read.path not in code or "opened" in events.ways[read.path]:
            _add_read(ledger, read)
    _add_measures(ledger)
    (unseen := Unseen(ledger)).add()
    if has_failed:
        unseen.add_missing()
    for key in {*events["input"], *ledger.clues.variables(), *_packages(ledger, code)}:
        ledger.inputs[key] = ledger.now[key]
    remote = "opens a connection" if ledger.clues.queries_a_server else None
    outputs = list(filter(ledger.is_output, ledger.written))
    return Findings(
        ledger.inputs,
        sorted(map(ledger.scope.subject, filter(ledger.scope.is_inside, outputs))),
        min(events["untracked"], default=remote),
        bool(events["workers"] or events["program"]),
        any(_is_beyond_a_cache(ledger, path) for path in outputs) or _has_stray_writes(ledger),
    )


def _add_read(ledger: Ledger, read: Read) -> None:
    key, path, _, fingerprint, signature = read
    kind, _, subject = key.partition(":")
    inputs, ways = ledger.inputs, ledger.events.ways[path]
    is_opened = kind != "exists" and ways != {"measured"}
    if ways == {"probed"} and path not in ledger.clues.words:
        return
    if kind in LISTINGS:
        entries = ledger.own_entries(kind, path)
        inputs[key] = OWN if entries else fingerprint
        for entry in filter(ledger.hints.census.is_new, entries):  # it may have looked for these
            if ledger.is_output(entry):
                inputs[f"cache:{ledger.subject(entry)}"] = OWN
    elif not ledger.events.is_own(path):
        is_edited = kind == "file" and fingerprint != "folder" and signature_of(path) != signature
        inputs[key] = EDITED if is_edited else fingerprint
    elif not ledger.is_output(path):
        if is_opened and os.path.isfile(path):  # a log
            inputs[key] = OWN
    elif fingerprint == ABSENT or (not is_opened and path in ledger.events["measured"]):
        inputs[f"cache:{subject}"] = OWN
    elif is_opened:  # data that it changes in place
        inputs[key] = OWN
        ledger.written.discard(path)


def _add_measures(ledger: Ledger) -> None:
    """A folder's entries, and `stat`, give more than we can see being asked for."""
    events = ledger.events
    if ledger.clues.asks_for_times:
        for folder in events["scanned"]:
            ledger.add("times", os.path.join(glob.escape(folder), "*"))
        for path in events["measured"]:
            if not events.is_own(path):
                ledger.add("times", glob.escape(path))
    for folder in events["scanned"] if "st_size" in ledger.clues.names else ():
        ledger.add("tree", folder)


def _packages(ledger: Ledger, code: set[str]) -> set[str]:
    named = ledger.clues.names | ledger.clues.words | set(ledger.hints.packages)
    keys = package_inputs(ledger.now.libraries, ledger.events.optional_packages, named)
    usual = {str(ledger.scope.root), str(ledger.scope.root / "scripts")}
    folders = as_prefixes(*set(python_path()) - usual)
    keys -= set() if code or ledger.events["cell"] else {"library:python"}
    return keys | {"pythonpath:" for path in code if path.startswith(folders)}


def _is_beyond_a_cache(ledger: Ledger, output: str) -> bool:
    """It puts back only plain files, in the project. Hidden folders such as ~/.cache can wait."""
    if ledger.scope.is_inside(output):
        return os.path.islink(output) or (os.name == "posix" and os.access(output, os.X_OK))
    return not any(part[0] == "." for part in Path(output).parts)


def _has_stray_writes(ledger: Ledger) -> bool:
    """Whether a program that the step started may have changed a file that we know nothing of."""
    events, assets = ledger.events, os.path.join(ledger.scope.assets, "")
    return bool(events["program"] and not ledger.hints.outputs) and any(
        ledger.is_output(path) and not ledger.hints.is_anothers(path)
        for path in ledger.hints.census.changed_files()
        if path not in ledger.written and not events.is_own(path) and not path.startswith(assets)
    )
