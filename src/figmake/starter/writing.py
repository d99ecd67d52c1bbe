"""Create files, and never touch one that exists."""

import os
from collections.abc import Mapping
from pathlib import Path

from figmake.errors import FigmakeError


def create_missing(root: Path, files: Mapping[str, bytes]) -> list[str]:
    """Create and list the missing files. If a file stands where a folder must, raise first."""
    for folder in {folder for name in files for folder in (root / name).parents}:
        if os.path.lexists(folder) and not folder.is_dir():
            raise FigmakeError(f"{folder} is not a folder. Rename it, or choose another place.")
    return [name for name, content in files.items() if _create(root / name, content)]


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        path.write_bytes(content)
    except BaseException:
        path.unlink()  # or the next run would keep half a file
        raise
    return True
