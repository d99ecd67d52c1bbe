"""The rule that a picture shows something."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from figmake.compare import READABLE
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow reads the others, and is much quicker to import than what reads these.
_SLOW = (".mp4", ".pdf")


def nothing_is_blank(evidence: Evidence) -> Iterator[Finding]:
    """Report blank pictures. One format of each drawing is read, since all hold the same."""
    assets, trial = evidence.trial.manifest.assets, evidence.trial.project
    drawings: dict[Hashable, list[str]] = {}
    for name in sorted(assets, key=lambda name: (name.endswith(_SLOW), assets[name].scale, name)):
        asset = assets[name]
        files = drawings.setdefault((asset.picture, asset.role, asset.theme), [])
        readable = name.lower().endswith(READABLE) and trial.asset_path(name).is_file()
        if readable and (asset.role == "frame" or not files):
            files.append(name)
    for files in drawings.values():
        if not files:
            continue
        bare_axes = any(map(says_blank, assets[files[0]].problems))
        if bare_axes or all(_is_blank(trial.asset_path(name)) for name in files):
            script = evidence.project.steps[assets[files[0]].scene].source
            fix = f"See that {script} draws on the figure before it saves, shows or clears it."
            yield Finding(trial.output_name(files[0]), "is blank", fix)


def says_blank(problem: str) -> bool:
    """Whether a problem noted while drawing is that of empty axes, which pixels cannot show."""
    return problem.startswith("it is blank")


def _is_blank(path: Path) -> bool:
    if path.suffix.lower() == ".svg":
        from figmake.compare import svg

        return svg.is_blank(path)

    from PIL import Image, ImageSequence

    if path.suffix.lower() in _SLOW:
        from figmake.compare.pictures import decode

        return _one_colour(Image.fromarray(pixels) for pixels, _ in decode(path))
    with Image.open(path) as image:
        return _one_colour(ImageSequence.Iterator(image))


def _one_colour(frames: Iterable["Image"]) -> bool:
    seen: set[object] = set()
    for frame in frames:
        colours = frame.convert("RGBA").convert("RGBa").getcolors(1)
        seen.update(colours or [])
        if not colours or len(seen) > 1:
            return False
    return True
