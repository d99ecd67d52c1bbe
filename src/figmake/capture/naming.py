"""Give each picture a name of its own."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from figmake.capture.cells import anchor_of, names_for
from figmake.capture.options import CaptureOptions
from figmake.capture.pictures import Picture


class Namer:
    """Gives each picture's folder and the base name of its files."""

    def __init__(
        self, options: CaptureOptions, is_free: Callable[[Picture, Path], bool], notes: list[str]
    ) -> None:
        self.anchors: dict[str, str] = {}  # of the pictures of unlabelled cells, by name
        self._options, self._is_free, self._notes = options, is_free, notes
        self._home = options.folder or options.root
        self._holders: dict[str, list[Picture]] = defaultdict(list)  # by name, in lower case

    def name(self, pictures: list[Picture]) -> dict[Picture, Path]:
        """Map each picture to its folder and base name.

        A labelled cell that also saves its figure under that label gives only the saved picture.
        """
        names = self._name_saved([picture for picture in pictures if picture.path])
        saved = {path.name.casefold() for path in names.values()}
        shown = [picture for picture in pictures if not picture.path]
        for picture in shown:
            if (
                picture.cell
                and (label := picture.cell.label)
                and self._own(label).casefold() not in saved
            ):
                names[picture] = self._free(picture, self._home / self._own(label))
        names |= self._name_unlabelled([one for one in shown if one.cell and not one.cell.label])
        for picture in (picture for picture in shown if not picture.cell):
            names[picture] = self._free(picture, self._home / self._options.name)
        return {picture: names[picture] for picture in pictures if picture in names}

    def _name_saved(self, pictures: list[Picture]) -> dict[Picture, Path]:
        """Name the saved pictures. Each keeps its file's name unless another has that too."""
        options, names = self._options, {}
        stems = {picture: _stem(picture, picture.path) for picture in pictures if picture.path}
        namesakes: dict[str, set[Path]] = defaultdict(set)
        for picture, stem in stems.items():
            if options.folder and options.stays(picture):
                names[picture] = stem
            if picture not in names or stem.parent == options.folder:
                namesakes[stem.name.casefold()].add(stem)
                self._holders[
                    (stem.name if picture in names else self._own(stem.name)).casefold()
                ].append(picture)
        by_stem: dict[Path, Path] = {}  # one name for a picture that is saved in several formats
        for picture, stem in stems.items():
            if picture in names:
                continue
            name = options.folder / self._own(stem.name) if options.folder else stem
            # A folder above the project has another name on another machine.
            is_below = stem.parent not in (options.root, *options.root.parents)
            if options.folder and stem not in by_stem and len(namesakes[stem.name.casefold()]) > 1:
                self._notes.append(
                    "Pictures in different folders have one name, so the folder's is added."
                )
                if is_below or name in by_stem.values():
                    prefix = f"{stem.parent.name}-" * is_below
                    name = self._free(picture, name.with_name(prefix + name.name))
            name = by_stem.setdefault(stem, name)
            names[picture] = name if self._is_free(picture, name) else self._free(picture, name)
        return names

    def _name_unlabelled(self, pictures: list[Picture]) -> dict[Picture, Path]:
        counts: Counter[int] = Counter()
        anchors = []
        for cell in filter(None, (picture.cell for picture in pictures)):
            anchors.append(anchor_of(cell, counts[cell.number]))
            counts[cell.number] += 1
        options, taken = self._options, {name for name, holders in self._holders.items() if holders}
        wanted = names_for(anchors, options.anchors, options.name, taken)
        names = {
            one: self._free(one, self._home / name)
            for one, name in zip(pictures, wanted, strict=True)
        }
        self.anchors = {
            path.name: anchor for path, anchor in zip(names.values(), anchors, strict=True)
        }
        return names

    def _own(self, name: str) -> str:
        """Add a sweep member's labels to a name that lacks any, as all may save under one name."""
        labels = self._options.labels
        is_told = all(re.search(rf"(?<![^\W_]){re.escape(one)}(?![^\W_])", name) for one in labels)
        return name if is_told else "-".join([name, *labels])

    def _free(self, picture: Picture, base: Path) -> Path:
        others = (base.with_name(f"{base.name}-{number}") for number in itertools.count(2))
        for name in itertools.chain([base], others):
            holders = self._holders[name.name.casefold()]
            if all(_can_share(picture, other) for other in holders) and self._is_free(
                picture, name
            ):
                if holders:
                    picture.name_suffix = f".{next(iter(picture.files)).format}"
                holders.append(picture)
                return name
        raise AssertionError


def _can_share(picture: Picture, other: Picture) -> bool:
    """Whether two pictures can share a name, as a still `a.png` and an animation `a.gif` can."""
    formats = [
        {one.format for one in each.files if one.role != "poster"} for each in (picture, other)
    ]
    return picture.moves != other.moves and formats[0].isdisjoint(formats[1])


def _stem(picture: Picture, path: Path) -> Path:
    """The path less its suffix, unless that is no format, as in `savefig("v1.2", format="png")`."""
    formats = {"jpeg", "jpg", "tif", "tiff", picture.own and picture.own.format}
    return path.with_suffix("") if picture.moves or path.suffix[1:].lower() in formats else path
