"""Which paths can be a step's inputs, and what a record calls them."""

import os
from pathlib import Path

from figmake.project.files import absolute, relative
from figmake.project.layout import in_copy, original_root, repository_of, top_of_copy
from figmake.trace.fingerprints import ANY_ANCESTOR
from figmake.user_code import NOT_THE_USERS, as_prefixes

_SYSTEM = (
    *("/proc/", "/sys/", "/etc/", "/usr/share/zoneinfo"),
    *("/System/Library/", "/Library/Preferences/", "/private/etc/", "/private/var/db/", "/var/db/"),
)
# Python and Numba check these against the source themselves.
_COMPILED = (".pyc", ".nbi", ".nbc")


class Scope:
    def __init__(self, root: Path, assets: str) -> None:
        self.root = root
        self.assets = root / assets
        self._inside = os.path.join(root, "")
        self._ignored = NOT_THE_USERS + as_prefixes(str(root / ".figmake"))
        self._temporary: tuple[str, ...] = ()
        self._original = original_root(root)
        self._top = top_of_copy(root, self._original)
        self._repository = repository_of(self._original)

    def ignore(self, folder: str) -> None:
        self._ignored += as_prefixes(folder)
        self._temporary += as_prefixes(folder)

    def is_ignored(self, path: str) -> bool:
        is_compiled = "__pycache__" in path or path.endswith(_COMPILED)
        return is_compiled or (path + os.sep).startswith(self._ignored)

    def is_inside(self, path: str) -> bool:
        return (path + os.sep).startswith(self._inside)

    def is_of_system(self, path: str) -> bool:
        is_device = path.startswith("/dev/") and not path.startswith("/dev/shm/")
        return not self.is_inside(path) and (is_device or path.startswith(_SYSTEM))

    def locate(self, spelling: str) -> str:
        """The absolute path for a spelling.

        In a scratch copy, a path into the original project stands for the same in the copy.
        """
        if (path := absolute(spelling)).startswith(self._temporary):  # data may be linked there
            path = os.path.realpath(path)
        if self._original == self.root or path.startswith(self._ignored):
            return path
        is_cached = Path(path).is_relative_to(self._original / ".figmake")
        return path if is_cached else in_copy(path, self._original, self.root)

    def subject(self, path: str, *, is_relative: bool = True) -> str:
        """The name of a path in a record. `is_relative` says whether the script spelt it so."""
        if path.startswith(self._inside):
            return path.removeprefix(self._inside).replace(os.sep, "/")
        base = self.root if Path(path).is_relative_to(self._top) else self._original
        subject = relative(path, base)
        place = Path(os.path.normpath(self._original / subject))
        if (
            is_relative or os.path.isabs(subject) or place.is_relative_to(self._repository)
        ):  # it moves with the project
            return subject
        return ANY_ANCESTOR + subject.rpartition("../")[2]
