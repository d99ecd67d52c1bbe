"""Give each picture a name of its own."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from figmake.capture.options import CaptureOptions
from figmake.capture.pictures import Picture


def name_pictures(
    options: CaptureOptions,
    pictures: list[Picture],
    is_free: Callable[[Picture, Path], bool],
    notes: list[str],
) -> dict[Picture, Path]:
    """Each picture's folder and base name. A saved one keeps its name unless another has it too."""
    stems = {picture: _stem(picture, picture.path) for picture in pictures if picture.path}
    taken = {stem.name.casefold() for stem in stems.values()}

    def free_name(picture: Picture, base: Path) -> Path:
        others = (base.with_name(f"{base.name}-{number}") for number in itertools.count(2))
        candidates = itertools.chain([base], others)
        name = next(n for n in candidates if n.name.casefold() not in taken and is_free(picture, n))
        taken.add(name.name.casefold())
        return name

    namesakes: dict[str, set[Path]] = defaultdict(set)
    for stem in stems.values():
        namesakes[stem.name.casefold()].add(stem)
    names: dict[Picture, Path] = {}
    by_stem: dict[Path, Path] = {}  # one name for a picture that is saved in several formats
    for picture, stem in stems.items():
        name = options.folder / stem.name if options.folder else stem
        # A folder above the project has another name on another machine.
        is_below = stem.parent not in (options.root, *options.root.parents)
        if options.folder and stem not in by_stem and len(namesakes[stem.name.casefold()]) > 1:
            notes.append("Pictures in different folders have one name, so the folder's is added.")
            if is_below or name in by_stem.values():
                prefix = f"{stem.parent.name}-" * is_below
                name = free_name(picture, name.with_name(prefix + stem.name))
        name = by_stem.setdefault(stem, name)
        names[picture] = name if is_free(picture, name) else free_name(picture, name)
    unnamed = (options.folder or options.root) / options.name
    return {picture: names.get(picture) or free_name(picture, unnamed) for picture in pictures}


def _stem(picture: Picture, path: Path) -> Path:
    """As in `savefig("v1.2", format="png")`, what follows a dot may be part of the name."""
    formats = {"jpeg", "jpg", "tif", "tiff", picture.own and picture.own.format}
    is_movie = any(variant.role == "animation" for variant in picture.files)
    return path.with_suffix("") if is_movie or path.suffix[1:].lower() in formats else path
