"""The inputs that a script has touched so far, each as it was when first touched."""

import fnmatch
import glob
import os
from pathlib import Path
from typing import Any

from figmake.patching import Patches
from figmake.project.files import absolute, signature_of
from figmake.project.layout import in_copy, original_root, repository_of, top_of_copy
from figmake.trace.fingerprints import ANY_ANCESTOR, Fingerprints
from figmake.user_code import NOT_THE_USERS, Origin, as_prefixes, is_unobserved, unobserved

EDITED = "edited while the step ran"
_SYSTEM = ("/proc/", "/sys/", "/etc/", "/usr/share/zoneinfo")
_LISTINGS = ("folder", "glob", "tree")
_SCRIPT = Origin(None, frozenset(), importing=False)


class Trace:
    def __init__(self, root: Path, patches: Patches) -> None:
        self.root = root
        self.patches = patches
        self.fingerprints = Fingerprints(root)
        self.inputs: dict[str, str] = {}
        self.untracked: str | None = None
        self.mentioned: set[str] = set()  # texts in the user's code that might name files
        self._inside = os.path.join(root, "")
        self._ignored = NOT_THE_USERS + as_prefixes(str(root / ".figmake"))
        self._original = home = original_root(root)
        self._top = top_of_copy(root, home)
        self._repository = repository_of(home)
        self.own_inputs: list[str] = []  # those that the script has changed itself
        self._paths: dict[str, str] = {}
        self._signatures: dict[str, object] = {}
        self._written: set[str] = set()
        self._replaced: set[str] = set()  # those of them that hold nothing from before
        self._own_trees: tuple[str, ...] = ()
        self._finished = False

    @property
    def listening(self) -> bool:
        return not self._finished and not is_unobserved()

    def ignore(self, *folders: str) -> None:
        self._ignored += as_prefixes(*folders)

    def concerns(self, path: Any) -> bool:
        """A quick first test, before anyone works out who is asking."""
        if not self.listening or not isinstance(path, str | bytes | os.PathLike):
            return False
        text = os.fsdecode(path)
        return bool(text) and "\0" not in text and not text.startswith(self._ignored)

    def note(self, key: str) -> None:
        if key not in self.inputs:
            with unobserved():
                self.inputs[key] = self.fingerprints.take(key)

    def read(self, kind: str, path: Any, origin: Origin = _SCRIPT) -> None:
        with unobserved():
            spelling = os.fsdecode(path)
            if self._is_input(kind, path := self._in_project(spelling), origin):
                self._note_path(kind, path, spelling)

    def wrote(self, path: Any, *, whole_tree: bool = False, appending: bool = False) -> None:
        """The script made, changed or removed this. Unless it appended, the rest is no input."""
        if self.concerns(path):
            with unobserved():
                self._written.add(path := self._in_project(os.fsdecode(path)))
                if not appending:
                    self._replaced.add(path)
                if whole_tree and os.path.isdir(path):
                    self._own_trees += (os.path.join(path, ""),)

    def lost_track(self, reason: str) -> None:
        self.untracked = self.untracked or reason

    def finish(self) -> dict[str, str]:
        """What others changed counts as edited. The `own_inputs` are to be taken again once the
        script's figures have been collected."""
        self._finished = True
        listings = self._written | {os.path.dirname(path) for path in self._written}
        for key, path in self._paths.items():
            kind = key.partition(":")[0]
            if kind in _LISTINGS:
                if path in listings or self._changed_itself(kind, path):
                    self.own_inputs.append(key)
            elif not self._is_own(path):
                if kind == "file" and _signature(path) != self._signatures[key]:
                    self.inputs[key] = EDITED
            elif kind != "exists" and os.path.isfile(path):
                self.own_inputs.append(key)
            else:
                del self.inputs[key]
        return self.inputs

    def files_written(self) -> list[str]:
        """Those in the project that are still there."""
        inside = (path for path in self._written if path.startswith(self._inside))
        return sorted(
            Path(p).relative_to(self.root).as_posix() for p in inside if os.path.isfile(p)
        )

    def _changed_itself(self, kind: str, path: str) -> bool:
        """Whether the script wrote or removed something that a pattern or tree may hold."""
        pattern = (
            path.replace("**" + os.sep, "*")
            if kind == "glob"
            else os.path.join(glob.escape(path), "*")
        )
        return kind != "folder" and bool(fnmatch.filter(self._written, pattern))

    def _is_own(self, path: str) -> bool:
        return path in self._written or os.path.join(path, "").startswith(self._own_trees)

    def _is_input(self, kind: str, path: str, origin: Origin) -> bool:
        as_folder = os.path.join(path, "")
        if as_folder.startswith(self._ignored + self._own_trees):
            return False
        if path in self._replaced and kind != "folder":
            return False
        if origin.passed("importlib.metadata"):  # it looks all along the import path
            return False
        if kind == "exists" and (self.root / "assets").is_relative_to(path):
            return False  # the project's own place is no input, and neither is `assets` itself
        if as_folder.startswith(self._inside):
            return kind == "file" or not origin.importing
        is_device = path.startswith("/dev/") and not path.startswith("/dev/shm/")
        if origin.importing or is_device or path.startswith(_SYSTEM):
            return False
        # Other libraries probe the machine for programs, fonts and settings.
        for_the_script = origin.library in (None, "numpy", "pandas") or path in self.mentioned
        return for_the_script or kind != "exists"

    def _in_project(self, spelling: str) -> str:
        """In a scratch copy, a path into the original project stands for the same in the copy."""
        path = absolute(spelling)
        if self._original == self.root or path.startswith(self._ignored):
            return path
        is_cached = Path(path).is_relative_to(self._original / ".figmake")
        return path if is_cached else in_copy(path, self._original, self.root)

    def _note_path(self, kind: str, path: str, spelling: str) -> None:
        base = self.root if Path(path).is_relative_to(self._top) else self._original
        try:
            subject = os.path.relpath(path, base).replace(os.sep, "/")
        except ValueError:
            self.lost_track("reads from another drive")
            return
        moves_with_project = Path(os.path.normpath(self._original / subject)).is_relative_to(
            self._repository
        )
        if os.path.isabs(spelling) and not moves_with_project:
            subject = ANY_ANCESTOR + subject.rpartition("../")[2]
        key = f"{kind}:{subject}"
        if key not in self.inputs:
            self._paths[key], self._signatures[key] = path, _signature(path)
            self.note(key)


def _signature(path: str) -> object:
    return signature_of(path) if os.path.isfile(path) else None
