"""What to capture, and which formats each kind of picture gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from figmake.capture.pictures import Picture
from figmake.project.config import ANIMATION_FORMATS, STILL_FORMATS, Variant

VECTOR_FORMATS = ("svg", "pdf", "eps", "ps", "pgf", "svgz")
_PICTURE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp"),
    *(".svg", ".pdf", ".mp4"),
)


def is_picture_name(path: str) -> bool:
    return path.lower().endswith(_PICTURE_SUFFIXES)


@dataclass(frozen=True)
class CaptureOptions:
    name: str  # for pictures that the script does not name
    root: Path  # of the project, or else the working folder
    folder: Path | None = None  # where the pictures are collected; None leaves them in place
    formats: tuple[str, ...] = ()  # empty: what the script asked for, else PNG or GIF
    outputs: tuple[str, ...] = ()  # patterns, below the root, of files written out of sight
    max_frames: int | None = None
    poster_frame: int = -1
    retina: bool = False
    theme: str | None = None
    colors: Mapping[str, str] = field(default_factory=dict)
    verify: bool = False
    split: int = 1  # the number of parts in which an animation is drawn
    parts_folder: Path | None = None  # of the frames that jobs on a cluster draw
    part: int | None = None  # the one that this run is to draw there
    in_place: bool = False  # with `folder`: what is saved in the project stays where it is
    labels: tuple[str, ...] = ()  # of a sweep's member
    anchors: Mapping[str, str] = field(default_factory=dict)  # of the last run's pictures
    variant_name: str | None = None
    variant: Variant = field(default_factory=Variant)

    def stays(self, picture: Picture) -> bool:
        if not (self.folder and picture.path):
            return bool(picture.path)
        is_inside = self.in_place and picture.path.is_relative_to(self.root)
        return is_inside and not any(
            part[0] == "." for part in picture.path.relative_to(self.root).parts
        )

    def still_formats(self, asked: str = "png") -> list[str]:
        return [name for name in self.formats if name in STILL_FORMATS] or [asked]

    def animation_formats(self, asked: str = "gif") -> list[str]:
        return [name for name in self.formats if name in ANIMATION_FORMATS] or [asked]

    def poster_formats(self) -> list[str]:
        if "poster" not in self.formats:
            return []
        return ["png", *(name for name in self.formats if name in VECTOR_FORMATS)]

    def scales(self, format: str) -> list[int]:
        return [1, 2] if self.retina and format not in VECTOR_FORMATS else [1]

    @property
    def joins_series(self) -> bool:
        """Whether an animation is asked for. WebP beside other still formats asks for stills."""
        formats = set(self.formats)
        return formats - {"poster"} == {"webp"} or bool(formats & {*ANIMATION_FORMATS} - {"webp"})
