"""Copies of embedded files, for a site that publishes only what lies in its own folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.layout import asset_path

_INDEX = ".figmake.json"


def mirror_changes(
    mirror: Path, files: Mapping[str, str], assets: Path, prune: bool
) -> tuple[dict[Path, bytes], list[Path]]:
    """The files to write and to remove. The folder's index says which of them are ours."""
    index = mirror / _INDEX
    ours = _read_index(index)
    writes = {}
    kept = set(files) if prune else ours.union(files)
    if kept != ours:
        writes[index] = (json.dumps(sorted(kept), indent=1) + "\n").encode()
    for file, original in sorted(files.items()):
        copy, content = mirror / file, asset_path(assets, original).read_bytes()
        if copy.exists() and copy.read_bytes() == content:
            continue
        if copy.exists() and file not in ours:
            raise FigmakeError(f"{copy} was not written by figmake. Move it out of the way.")
        writes[copy] = content
    unused = [mirror / file for file in sorted(ours - kept)]
    return writes, [path for path in unused if path.resolve().is_relative_to(mirror.resolve())]


def _read_index(index: Path) -> set[str]:
    try:
        return set(map(str, json.loads(index.read_bytes())))
    except (FileNotFoundError, ValueError, TypeError):
        return set()
