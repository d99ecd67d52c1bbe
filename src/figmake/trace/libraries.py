"""Which distributions are installed, and which of them a module belongs to.

importlib.metadata answers both, but takes longer than a whole build with nothing to do.
"""

import os
import re
import sys
from functools import cached_property
from pathlib import Path


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Libraries:
    def __init__(self) -> None:
        self._search_path = list(sys.path)

    @cached_property
    def _metadata(self) -> dict[str, Path]:
        """Each distribution's metadata folder. As with imports, the first on the path wins."""
        return {
            canonical(entry.rpartition(".")[0].partition("-")[0]): Path(folder, entry)
            for folder in reversed(self._search_path)
            if os.path.isdir(folder)
            for entry in os.listdir(folder)
            if entry.endswith((".dist-info", ".egg-info"))
        }

    @cached_property
    def _file_lists(self) -> dict[str, bytes]:
        return {
            name: b"\n" + listing.read_bytes()
            for name, folder in self._metadata.items()
            for listing in (folder / "RECORD", folder / "top_level.txt")
            if listing.is_file() and (listing.name == "RECORD" or folder.suffix == ".egg-info")
        }

    def version(self, name: str) -> str | None:
        if name == "python":
            return f"{sys.version_info.major}.{sys.version_info.minor}"
        if not (folder := self._metadata.get(name)):
            return None
        candidates = (folder / "METADATA", folder / "PKG-INFO", folder)
        for file in filter(Path.is_file, candidates):
            if found := re.search(rb"^Version: *(\S+)", file.read_bytes(), re.MULTILINE):
                return found[1].decode()
        return None

    def providers(self, package: str) -> list[str]:
        """The distributions that install this top-level package or module."""
        if canonical(package) in self._metadata:
            return [canonical(package)]
        entry = re.compile(rb"\n" + re.escape(package.encode()) + rb"[/.\r\n]")
        return [name for name, files in self._file_lists.items() if entry.search(files)]
