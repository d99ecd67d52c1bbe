"""A picture: the files of one figure or animation, in all its formats and scales."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from figmake.errors import FigmakeError
from figmake.project.manifest import Role
from figmake.project.notebooks import Cell


class Rendition(NamedTuple):
    role: Role
    format: str
    scale: int = 1


@dataclass(eq=False)
class Picture:
    files: dict[Rendition, Path] = field(default_factory=dict)
    path: Path | None = None  # where the script saved it; None if it was only shown
    own: Rendition | None = None  # what was written there, if it is a picture that we can publish
    sha256: str | None = None  # of that file; None if it was not written
    includes: list[Path] = field(default_factory=list)  # images beside it, as PGF writes them
    is_as_saved: bool = False  # found where matplotlib saved it, unchanged
    is_figure: bool = True  # False for a file that another library or a program wrote
    in_animation: bool = False  # a still saved while its figure was being recorded anyway
    frames_drawn: int = 1
    timeline: str = ""
    problems: list[str] = field(default_factory=list)
    nominal_size: tuple[int, int] = (0, 0)  # in case its own file states none, as PGF
    process: int = field(default_factory=os.getpid)
    name_suffix: str = ""  # tells it from another picture whose files have its name
    cell: Cell | None = None  # of a notebook, in which it was shown

    @property
    def moves(self) -> bool:
        return any(rendition.role == "animation" for rendition in self.files)


def draft_path(folder: Path, format: str) -> Path:
    """A new path for a file of this format. Frames are a folder, with no suffix."""
    return folder / f"{os.urandom(8).hex()}.{format}".removesuffix(".frames")


def poster_index(index: int, length: int) -> int:
    if not -length <= index < length:
        raise FigmakeError(
            f"The poster cannot be frame {index}: the animation has frames 0 to {length - 1}."
        )
    return index % length
