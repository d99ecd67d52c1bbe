"""Work out a run's inputs and outputs from its logs, once all its processes have ended."""

import glob
import os
import re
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
from figmake.trace.variables import guessed_variables
from figmake.user_code import as_prefixes

_AUTHORS_FILE = re.compile(
    r"^[.#]|~$|\.(py|ipynb|q?md|rst|typ|bib|ya?ml|toml|mplstyle)$|^matplotlibrc$"
)


@dataclass(frozen=True)
class Findings:
    inputs: Inputs
    written: list[str]  # below the root
    logs: list[str]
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
        is_quoted = "opened" in events.ways[read.path] and read.path not in events["executed"]
        if read.path not in code or is_quoted:
            _add_read(ledger, read)
    _add_measures(ledger)
    (unseen := Unseen(ledger)).add()
    if has_failed:
        unseen.add_missing()
    for key in {
        *events["input"],
        *guessed_variables(ledger, unseen.words_in_files),
        *_packages(ledger, code),
    }:
        ledger.inputs[key] = ledger.now[key]
    remote = "opens a connection" if ledger.clues.queries_a_server else None
    outputs = list(filter(ledger.is_output, ledger.written))
    inside = filter(ledger.scope.is_inside, events.written - {*outputs})
    logs = [path for path in inside if os.path.isfile(path) and not ledger.scope.is_ignored(path)]
    return Findings(
        ledger.inputs,
        sorted(map(ledger.scope.subject, filter(ledger.scope.is_inside, outputs))),
        sorted(
            ledger.scope.subject(log)
            for log in logs
            if f"file:{ledger.scope.subject(log)}" not in ledger.inputs
        ),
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
        is_cache = ledger.is_output(path) and (
            path in ledger.events["cached"] or _looks_before_writing(ledger, path)
        )
        if is_cache and not is_edited:
            inputs[f"cache:{subject}"] = OWN
        elif fingerprint != "folder" or not (
            ledger.own_entries("tree", path) or path in ledger.events["cached"]
        ):
            inputs[key] = EDITED if is_edited else fingerprint
    elif not ledger.is_output(path):
        if is_opened and os.path.isfile(path):  # a log
            inputs[key] = OWN
    elif fingerprint == ABSENT or (not is_opened and path in ledger.events["measured"]):
        inputs[f"cache:{subject}"] = OWN
        ledger.written.add(path)  # even if it only appended
    elif is_opened:  # data that it changes in place
        inputs[key] = OWN
        ledger.written.discard(path)


def _looks_before_writing(ledger: Ledger, path: str) -> bool:
    """Whether the script would have written this file, had it been missing."""
    return (
        ledger.clues.may_write(path)
        and not ledger.hints.is_anothers(path)
        and f"exists:{ledger.subject(path)}" in ledger.events.reads
    )


def _add_measures(ledger: Ledger) -> None:
    """Add inputs for file times and sizes if the code uses any: we cannot see whose it uses."""
    events = ledger.events
    if ledger.clues.asks_for_times:
        for folder in events["scanned"]:
            ledger.add("times", os.path.join(glob.escape(folder), "*"))
        for path in events["measured"]:
            if not events.is_own(path):
                ledger.add("times", glob.escape(path))
    for folder in events["scanned"] if "st_size" in ledger.clues.names else ():
        for path in filter(os.path.isfile, glob.glob(os.path.join(glob.escape(folder), "*"))):
            if not (events.is_own(path) or path in ledger.hints.generated):
                ledger.add("file", path)


def _packages(ledger: Ledger, code: set[str]) -> set[str]:
    named = ledger.clues.names | ledger.clues.words | set(ledger.hints.packages)
    keys = package_inputs(ledger.now.libraries, ledger.events.optional_packages, named)
    usual = {str(ledger.scope.root), str(ledger.scope.root / "scripts")}
    folders = as_prefixes(*set(python_path()) - usual)
    keys -= set() if code or ledger.events["cell"] else {"library:python"}
    return keys | {"pythonpath:" for path in code if path.startswith(folders)}


def _is_beyond_a_cache(ledger: Ledger, output: str) -> bool:
    """Whether an output is a side effect that the result cache cannot restore.

    It restores only plain files in the project. What a library keeps in ~/.cache does not count.
    """
    if ledger.scope.is_inside(output):
        return os.path.islink(output) or (os.name == "posix" and os.access(output, os.X_OK))
    return ledger.clues.spells(output) or not any(part[0] == "." for part in Path(output).parts)


def _has_stray_writes(ledger: Ledger) -> bool:
    """Whether a program or compiled code may have changed a file that we know nothing of."""
    known = ledger.written | ledger.events.written
    strays = (
        path
        for path in ledger.changed_files
        if path not in known and not ledger.hints.is_anothers(path)
    )
    is_program = bool(ledger.events["program"])
    return not ledger.hints.outputs and any(
        is_program or not _is_the_authors(path) for path in strays
    )


def _is_the_authors(path: str) -> bool:
    """Whether a file is source or prose, or what editors and LaTeX leave beside those."""
    stem = os.path.join(os.path.dirname(path), os.path.basename(path).partition(".")[0])
    return bool(_AUTHORS_FILE.search(os.path.basename(path))) or os.path.exists(f"{stem}.tex")
