"""Which distributions are installed, what they require, and which of them a module belongs to.

importlib.metadata answers all that, but takes longer than a whole build with nothing to do.
"""

import hashlib
import os
import re
import sys
from functools import cached_property
from pathlib import Path

_COMPILED = re.compile(rb"\.(so|pyd|dylib)[.\d]*,")
# Installers write the rest of RECORD differently from one machine to the next.
_SHIPPED = re.compile(
    rb"(?m)^(?!\.\./|bin/|__editable__|[^,/]*\.(?:dist-info/|pth,))[^,\n]+,\w+=[^,]+"
)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def version_in(fingerprint: str) -> str:
    return fingerprint.partition(" ")[0]


def same_library(recorded: str, now: str) -> bool:
    """Whether two fingerprints agree in version, and in files too if both have that digest."""
    return (
        recorded == now
        if " " in recorded and " " in now
        else version_in(recorded) == version_in(now)
    )


class Libraries:
    def __init__(self) -> None:
        self._search_path = [folder for folder in sys.path if os.path.isdir(folder)]

    @cached_property
    def _metadata(self) -> dict[str, Path]:
        """Each distribution's metadata folder. As with imports, the first on the path wins."""
        return {
            canonical(entry.rpartition(".")[0].partition("-")[0]): Path(folder, entry)
            for folder in reversed(self._search_path)
            for entry in os.listdir(folder)
            if entry.endswith((".dist-info", ".egg-info"))
        }

    @cached_property
    def _file_lists(self) -> dict[str, bytes]:
        return {
            name: b"\n"
            + _read(folder / ("top_level.txt" if folder.suffix == ".egg-info" else "RECORD"))
            for name, folder in self._metadata.items()
        }

    def fingerprint(self, name: str) -> str | None:
        """The version, and a digest of the files unless each platform gets other ones."""
        if name == "python":
            return f"{sys.version_info.major}.{sys.version_info.minor}"
        if not (found := re.search(rb"(?m)^Version: *(\S+)", self._description(name))):
            return None
        folder, version = self._metadata[name], found[1].decode()
        if name == "figmake" or _read(folder / "INSTALLER").strip() == b"conda":
            return version
        record = _read(folder / "RECORD")
        # No package index takes a wheel with that tag.
        is_home_made = (folder / "direct_url.json").exists() or b"-linux_" in _read(
            folder / "WHEEL"
        )
        if _COMPILED.search(record) and not is_home_made:
            return version
        files = sorted(line for line in _SHIPPED.findall(record) if b".pyc," not in line)
        return f"{version} {hashlib.sha256(b' '.join(files)).hexdigest()[:8]}" if files else version

    def requirements(self, name: str) -> list[str]:
        """The distributions that this one requires, without those of its extras."""
        lines = re.findall(rb"(?m)^Requires-Dist: *(.*)", self._description(name))
        if folder := self._metadata.get(name):
            lines += (b"\n" + _read(folder / "requires.txt")).partition(b"\n[")[0].split(b"\n")
        names = (
            re.match(rb"[\w.-]+", line) for line in lines if not re.search(rb"\bextra *=", line)
        )
        return [canonical(found[0].decode()) for found in names if found]

    def providers(self, package: str) -> list[str]:
        """The distributions that install this top-level package or module."""
        if canonical(package) in self._metadata:
            return [canonical(package)]
        entry = re.compile(rb"\n" + re.escape(package.encode()) + rb"[/.\r\n]")
        return [name for name, files in self._file_lists.items() if entry.search(files)]

    def place_of(self, package: str) -> str | None:
        """The folder or file of a top-level package or module."""
        for folder in self._search_path:
            for entry in sorted(os.listdir(folder)):
                if entry.partition(".")[0] == package:
                    return os.path.join(folder, entry)
        return None

    def _description(self, name: str) -> bytes:
        folder = self._metadata.get(name)
        files = (folder / "METADATA", folder / "PKG-INFO", folder) if folder else ()
        return next(filter(None, map(_read, files)), b"")


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
