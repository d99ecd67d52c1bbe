"""One process's log of what it touches, each input as it was when first touched.

`tally.py` reads the logs of all of a run's processes once they have ended.
"""

import os
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from figmake.capture.journal import append_entry
from figmake.patching import Patches
from figmake.project.files import signature_of
from figmake.trace.fingerprints import Fingerprints
from figmake.trace.scope import Scope
from figmake.user_code import Origin, is_unobserved, unobserved

# How a path was read: "opened" by the user's code, for it by a "library", by "compiled" code,
# or only "measured". Outside the project, libraries have also "probed" for programs and settings.
How = Literal["opened", "library", "compiled", "measured", "probed"]
_TOO_LONG = re.compile(r"(?s)\A.{4096}|(?:\A|[/\\])[^/\\]{256}")
SCRIPT = Origin(None, frozenset(), importing=False)


class Read(NamedTuple):
    key: str
    path: str
    how: How
    fingerprint: str
    signature: object


class Trace:
    def __init__(self, root: Path, assets: str, folder: Path, patches: Patches) -> None:
        self.patches = patches
        self.scope = Scope(root, assets)
        self.fingerprints = Fingerprints(root, assets)
        self._folder = folder
        self._logged: set[tuple[Any, ...]] = set()
        self._replaced: set[str] = set()
        self.is_finished = False

    @property
    def listening(self) -> bool:
        return not self.is_finished and not is_unobserved()

    def finish(self) -> None:
        self.is_finished = True

    def log(self, *entry: Any) -> None:
        if entry not in self._logged and not self.is_finished:
            self._logged.add(entry)
            append_entry(self._folder, *entry)

    def resume(self) -> None:
        """Forget that the script was logged, since the run goes on with an edited one."""
        self._logged = {
            entry
            for entry in self._logged
            if entry[0] not in ("code", "cells")
            and not (entry[0] == "read" and entry[1].key.startswith("cells:"))
        }
        self.fingerprints.forget_files()

    def ignore(self, folder: str) -> None:
        with unobserved():
            self.scope.ignore(folder)
        self.log("ignored", folder)

    def concerns(self, path: Any) -> bool:
        """Whether a path may need logging: a quick test, before working out who is asking."""
        if not self.listening or not isinstance(path, str | bytes | os.PathLike):
            return False
        text = os.fsdecode(path)
        # Libraries try whether a text, such as a page of HTML, is the name of a file.
        can_exist = text and "\0" not in text and not _TOO_LONG.search(text)
        return bool(can_exist) and not self.scope.is_ignored(text)

    def locate(self, path: Any) -> str:
        with unobserved():
            return self.scope.locate(os.fsdecode(path))

    def read(self, kind: str, path: Any, origin: Origin = SCRIPT, how: How = "opened") -> None:
        spelling = os.fsdecode(path)
        path = self.locate(spelling)
        if (kind, path, how) in self._logged or not self._is_input(kind, path, origin):
            return
        self._logged.add((kind, path, how))
        is_for_the_script = origin.library in (None, "numpy", "pandas") or self.scope.is_inside(
            path
        )
        how = "probed" if kind == "exists" and not is_for_the_script else how
        key = self._key(kind, path, spelling)
        with unobserved():
            signature = signature_of(path)
            self.log("read", Read(key, path, how, self.fingerprints.take(key), signature))

    def runs(self, file: str, source: bytes) -> None:
        """Log a file of the user's code that is about to be executed."""
        path = self.locate(file)
        if not self.scope.is_ignored(path):
            self.log("code", self._key("code", path, file), path, source)
            self.log("working_folder", os.getcwd())

    def wrote(self, path: str, *, appending: bool = False) -> None:
        """Log that a path was made, changed or removed. Unless `appending`, it is then no input."""
        self.log("wrote", path, appending)
        if not appending:
            self._replaced.add(path)

    def lost_track(self, reason: str) -> None:
        self.log("untracked", reason)

    def _key(self, kind: str, path: str, spelling: str) -> str:
        return f"{kind}:{self.scope.subject(path, is_relative=not os.path.isabs(spelling))}"

    def _is_input(self, kind: str, path: str, origin: Origin) -> bool:
        if self.scope.is_ignored(path) or (path in self._replaced and kind != "folder"):
            return False
        if origin.passed("importlib.metadata"):  # it looks all along the import path
            return False
        if kind == "exists" and self.scope.assets.is_relative_to(path):
            return False  # the project's own place is no input, and neither is `assets` itself
        if self.scope.is_inside(path):
            return kind == "file" or not origin.importing
        return not (origin.importing or self.scope.is_of_system(path))
