"""Work out a run's inputs and outputs from its logs, once all its processes have ended."""

import fnmatch
import glob
import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from figmake.project.concealing import canonical
from figmake.project.environment import python_path
from figmake.project.files import signature_of
from figmake.project.records import Inputs, Record
from figmake.trace.census import Census
from figmake.trace.events import Events
from figmake.trace.fingerprints import ABSENT, LITTER, PATTERN_KINDS, Fingerprints
from figmake.trace.guessing import Guesser
from figmake.trace.marks import EDITED, OWN, UNSURE
from figmake.trace.packages import package_inputs
from figmake.trace.scope import Scope
from figmake.trace.spellings import Spellings, spellings_in, words_in
from figmake.trace.trace import Read
from figmake.user_code import as_prefixes

_LISTINGS = ("folder", "tree", *PATTERN_KINDS)
_TIMES = {"st_mtime", "st_mtime_ns", "st_ctime", "st_ctime_ns", "getmtime", "getctime"}
_LOG = re.compile(r"(?i)(^|/)logs?/|\.log(\.\d+)?$|(^|[/_.-])log\.(txt|out)$")
_VARIABLE_FRAGMENT = re.compile(r"[A-Z][A-Z0-9_]+|\b[a-z0-9]+_(?!\w)")
_REMOTE_TABLE = re.compile(r"(?is)\b(from|join|attach)\b.*\w://")
# A guess at more than this is followed by the files' times and sizes, not by their content.
_MOST_GUESSED_FILES = 2_000
_MOST_GUESSED_BYTES = 1 << 30
_SETTINGS_FILE_BYTES = 64 << 10


@dataclass(frozen=True)
class Hints:
    """What is known of a run beside its logs. Paths are absolute."""

    script: str
    texts: list[str]  # its arguments and parameters
    packages: list[str]  # that count although it may not name them
    outputs: list[str]  # declared, and written
    generated: Collection[str]  # by figmake
    before: Record
    census: Census
    is_anothers: Callable[[str], bool]  # whether another step has written this file


@dataclass
class Findings:
    inputs: Inputs = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # below the root
    untracked: str | None = None
    has_workers: bool = False
    side_effects: bool = False


class Tally:
    def __init__(self, root: Path, folder: Path, hints: Hints) -> None:
        self._scope, self._hints = Scope(root), hints
        self._events = Events(folder, self._scope)
        self._now = Fingerprints(root)
        self._inputs: Inputs = dict(self._events.inputs)
        self._outputs = self._events.replaced | set(hints.outputs)
        self._data: set[str] = set()  # files that it read and then changed

    def findings(self, *, has_failed: bool = False) -> Findings:
        events = self._events
        for key, (_, source) in events.code.items():
            self._inputs[key] = self._now.code(source)
        for read in events.reads.values():
            self._add_read(read)
        self._add_read_back()
        self._add_measures()
        self._add_guesses(has_failed)
        for key in {*events["input"], *self._variables(), *self._packages()}:
            self._inputs[key] = self._now[key]
        untracked = min(events["untracked"], default=None)
        if "duckdb" in events.optional_packages and any(map(_REMOTE_TABLE.search, self._texts)):
            untracked = untracked or "opens a connection"
        left = [path for path in self._outputs - self._data if self._is_output(path)]
        return Findings(
            self._inputs,
            sorted(self._scope.subject(path) for path in left if self._scope.is_inside(path)),
            untracked,
            bool(events["workers"] or events["program"]),
            self._has_side_effects(left),
        )

    @cached_property
    def _spellings(self) -> list[Spellings]:
        def of(source: bytes) -> Spellings:
            question = [
                signature_of(spellings_in.__code__.co_filename),
                hashlib.sha256(source).hexdigest(),
            ]
            answer = self._now.memo.recall(question, lambda: json.dumps(spellings_in(source)))
            return Spellings(*json.loads(answer))

        return [of(source) for _, source in self._events.code.values()]

    @cached_property
    def _names(self) -> set[str]:
        return {name for spellings in self._spellings for name in spellings.names}

    @cached_property
    def _texts(self) -> set[str]:
        variables = (key[4:] for key in self._events["input"] if key.startswith("env:"))
        given = [*self._hints.texts, *(self._now.environment.get(name, "") for name in variables)]
        return {*given, *(text for spellings in self._spellings for text in spellings.texts)}

    @cached_property
    def _words(self) -> set[str]:
        return {word for text in self._texts for word in words_in(text)}

    @cached_property
    def _code_paths(self) -> set[str]:
        return {path for path, _ in self._events.code.values()}

    def _add_read(self, read: Read) -> None:
        key, path, _, fingerprint, signature = read
        kind, _, subject = key.partition(":")
        ways = self._events.ways[path]
        if path in self._code_paths and "opened" not in ways:
            return  # such as for a warning, or to see whether a cache is still good
        if ways == {"probed"} and path not in self._words:
            return
        if kind in _LISTINGS:
            self._inputs[key] = OWN if self._changed_itself(kind, path) else fingerprint
        elif not self._events.is_own(path):
            is_edited = (
                kind == "file" and fingerprint != "folder" and signature_of(path) != signature
            )
            self._inputs[key] = EDITED if is_edited else fingerprint
        elif not self._is_output(path):
            if kind != "exists" and os.path.isfile(path) and ways != {"measured"}:
                self._inputs[key] = OWN  # a log that it reads
        elif fingerprint == ABSENT or (ways == {"measured"} and path in self._events["measured"]):
            self._inputs[f"cache:{subject}"] = OWN
        elif kind != "exists" and ways != {"measured"}:
            self._inputs[key] = OWN
            self._data.add(path)

    def _add_read_back(self) -> None:
        """What a program or compiled code wrote, and the script then read, is an output."""
        for key, (_, path, *_) in self._events.reads.items():
            is_before_read = key.startswith("file:") and self._inputs.get(key, EDITED) not in (
                EDITED,
                OWN,
            )
            if is_before_read and self._hints.census.has_changed(path) and os.path.isfile(path):
                is_known = path in self._hints.outputs or canonical(key[5:]) in self._written_before
                is_made = (
                    is_known or path in self._events["named"] or self._hints.census.is_new(path)
                )
                if is_made and self._scope.is_inside(path) and not self._hints.is_anothers(path):
                    del self._inputs[key]
                    self._add_unseen_write(path)

    def _changed_itself(self, kind: str, path: str) -> bool:
        """Whether the script wrote or removed something that a listing may hold."""
        pattern = path if kind in PATTERN_KINDS else os.path.join(glob.escape(path), "*")
        changed = fnmatch.filter(self._events.written, pattern.replace("**" + os.sep, "*"))
        if kind == "folder":
            changed = [file for file in changed if os.path.dirname(file) == path]
        for file in changed:  # it may have looked for these in that way
            if self._hints.census.is_new(file) and self._is_output(file):
                self._inputs[f"cache:{self._scope.subject(file)}"] = OWN
        return bool(changed) or path in self._events.written

    def _add_measures(self) -> None:
        """A folder's entries, and `stat`, give more than we can see being asked for."""
        scanned = [os.path.join(glob.escape(path), "*") for path in self._events["scanned"]]
        if self._names & _TIMES:
            measured = (path for path in self._events["measured"] if not self._events.is_own(path))
            for pattern in [*scanned, *map(glob.escape, measured)]:
                self._add_now("times", pattern)
        if "st_size" in self._names:
            for folder in self._events["scanned"]:
                self._add_now("tree", folder)

    def _add_now(self, kind: str, path: str) -> None:
        if not (self._scope.is_ignored(path) or self._scope.is_of_system(path)):
            key = f"{kind}:{self._subject(path)}"
            is_own = kind in _LISTINGS and self._changed_itself(kind, path)
            self._inputs.setdefault(key, OWN if is_own else self._now[key])

    def _subject(self, path: str) -> str:
        is_relative = any(word.startswith("..") for word in self._words)
        is_relative = is_relative and not any(map(os.path.isabs, self._path_starts(path)))
        return self._scope.subject(path, is_relative=is_relative)

    def _path_starts(self, path: str) -> list[str]:
        return [word for word in self._words if len(word) > 1 and path.startswith(word)]

    def _add_guesses(self, has_failed: bool) -> None:
        events, root = self._events, self._scope.root
        opened = {path for path, ways in events.ways.items() if ways - {"measured", "probed"}}
        opened = set(filter(os.path.isfile, opened)) | events.written | self._code_paths
        starts = [str(up) for up in Path(self._hints.script).parents if up.is_relative_to(root)]
        guesser = Guesser(self._scope, [*events.working_folders, *starts], opened)
        styles = {path for path in events["style"] if Path(path).stem in self._words}
        named = map(glob.escape, filter(os.path.isfile, (events["named"] | styles) - opened))
        patterns = {*guesser.spelt_in(self._words, events.working_folders), *named}
        for read in events.reads.values():  # what it lists and does not open, compiled code may
            is_folder = read.key.startswith("folder:") and read.path not in starts
            if (is_folder or read.key.startswith("glob:")) and read.how == "opened":
                pattern = os.path.join(glob.escape(read.path), "*") if is_folder else read.path
                if not fnmatch.filter(opened, pattern.replace("**" + os.sep, "*")):
                    patterns.add(pattern)
        files = [file for pattern in sorted(patterns) for file in self._guess(pattern, opened)]
        files += filter(self._may_name_files, sorted(opened & events.ways.keys()))
        followed = set()
        for file in files:
            if file not in followed and not file.endswith((".py", ".md")):
                followed.add(file)
                for other in guesser.named_in(file):
                    files += self._guess(glob.escape(other), opened)
        if has_failed:  # another step may be about to write what it missed
            for word in self._words:
                if re.search(r"\w\.[A-Za-z]\w*$", word):
                    self._add_now("glob", self._scope.locate(os.path.join(root, word)))

    def _may_name_files(self, path: str) -> bool:
        is_small = os.path.isfile(path) and os.path.getsize(path) < _SETTINGS_FILE_BYTES
        is_data = is_small and not path.endswith(("matplotlibrc", ".mplstyle"))
        return (is_data or "compiled" in self._events.ways[path]) and not self._events.is_own(path)

    def _guess(self, pattern: str, opened: Collection[str]) -> list[str]:
        """Returns the files that are taken to have been read."""
        files = [
            path
            for path in map(self._scope.locate, self._now.matches(pattern))
            if os.path.isfile(path) and path not in opened and not self._is_generated(path)
        ]
        changed = list(filter(self._hints.census.has_changed, files))
        for path in changed:
            self._add_unseen_write(path)
        if changed or not files:
            return []
        is_vast = (
            len(files) > _MOST_GUESSED_FILES
            or sum(map(os.path.getsize, files)) > _MOST_GUESSED_BYTES
        )
        if is_vast:
            self._add_now("signatures", pattern)
            return []
        if "*" in pattern.replace("[*]", ""):
            self._add_now("glob", pattern)
        for path in files:
            self._add_now("code" if path.endswith(".py") else "file", path)
        return files

    def _is_generated(self, path: str) -> bool:
        return path in self._hints.generated or path.startswith(
            f"{self._scope.root}/assets/.records/"
        )

    def _add_unseen_write(self, path: str) -> None:
        """A file that the code spells out has changed. The step may have done it, or anyone."""
        subject = self._subject(path)
        if path in self._hints.outputs or _LOG.search(subject):
            return
        self._inputs.pop(f"exists:{subject}", None)
        if canonical(subject) in self._written_before:
            self._outputs.add(path)
        elif self._hints.is_anothers(path):
            self._inputs[f"file:{subject}"] = EDITED
        elif self._hints.census.is_new(path):
            self._outputs.add(path)
            self._inputs[f"cache:{subject}"] = OWN
        else:
            is_sure = self._events["program"] or canonical(subject) in self._updated_before
            self._inputs.pop(f"file:{subject}", None)
            self._inputs[f"updated:{subject}"] = OWN if is_sure else UNSURE

    @cached_property
    def _written_before(self) -> set[str]:
        return set(map(canonical, self._hints.before.written))

    @cached_property
    def _updated_before(self) -> set[str]:
        keys = (key.partition(":") for key in self._hints.before.inputs)
        return {canonical(subject) for kind, _, subject in keys if kind == "updated"}

    def _variables(self) -> Iterable[str]:
        yield from (f"env:{name}" for name in self._events["variable"] & self._words)
        found = {part.upper() for text in self._texts for part in _VARIABLE_FRAGMENT.findall(text)}
        if self._events["swept"] and found:
            yield f"variables:{','.join(sorted(found))}"

    def _packages(self) -> set[str]:
        named = self._names | self._words | set(self._hints.packages)
        keys = package_inputs(self._now.libraries, self._events.optional_packages, named)
        usual = {str(self._scope.root), str(self._scope.root / "scripts")}
        folders = as_prefixes(*set(python_path()) - usual)
        return keys | {"pythonpath:" for path in self._code_paths if path.startswith(folders)}

    def _is_output(self, path: str) -> bool:
        if self._scope.is_ignored(path) or not os.path.isfile(path):
            return False
        name = self._scope.subject(path) if self._scope.is_inside(path) else os.path.basename(path)
        is_log = _LOG.search(name) or path in self._events["logs"]
        return not is_log and LITTER.isdisjoint(name.split("/"))

    def _has_side_effects(self, outputs: list[str]) -> bool:
        """Whether putting plain files back in the project would fall short of running the step."""
        for path in outputs:
            if self._scope.is_inside(path):
                if os.path.islink(path) or (os.name == "posix" and os.access(path, os.X_OK)):
                    return True
            elif not any(part[0] == "." for part in Path(path).parts):  # such as ~/.cache
                return True
        assets = os.path.join(self._scope.root, "assets", "")
        return bool(self._events["program"]) and any(
            not (
                path in self._outputs or self._events.is_own(path) or path in self._events["named"]
            )
            and not (path.startswith(assets) or self._hints.is_anothers(path))
            for path in self._hints.census.changed_files()
            if self._is_output(path)
        )
