"""Compare every frame of two animations, and keep as many for the page as it has room for."""

import math
from io import BytesIO

import numpy as np
from PIL import Image

from figmake.compare.pictures import decode
from figmake.compare.pixels import differ
from figmake.compare.timeline import Spans, in_step
from figmake.encode import Pixels
from figmake.review.diff.model import FileChange, Film, Shot, Version
from figmake.review.pages import data_uri

_MAX_SHOTS = 1000
_LONGEST_SIDE = 1280
_DEFAULT_FRAME_MS = 100  # a folder of frames has no timing


def film_of(file: FileChange, allowance: int) -> Film:
    """`allowance` is in bytes. The first frame of a change may take up to twice as many."""
    frames = max(side.frames for side in file.sides)
    one_for_one = all(side.asset.frames_stored == side.asset.frames_drawn for side in file.sides)
    spans = [_by_frame(side, one_for_one) if side else () for side in (file.before, file.after)]
    shrink = math.ceil(max(max(s.asset.width, s.asset.height) for s in file.sides) / _LONGEST_SIDE)
    patches = _Patches()
    tracks = [_Track(patches, file.background, shrink) for _ in spans]
    runs: list[range] = []
    shots: list[Shot] = []
    complete = True
    for start, end, old, new in in_step(*spans):
        opens_run = False
        if file.status == "changed" and (
            old is None or new is None or differ(old, new, file.grain)
        ):
            opens_run = not runs or runs[-1].stop != start
            runs.append(range(start if opens_run else runs.pop().start, end))
        used = max(patches.size / max(allowance, 1), len(shots) / _MAX_SHOTS)
        # Frames are spread evenly, after a head start that pays for the first, whole one.
        if not shots or end == frames or used < (2 if opens_run else 0.2 + 0.8 * end / frames):
            shots.append(Shot(start, end, tracks[0].advance(old), tracks[1].advance(new)))
        else:
            complete = False
    newest = file.sides[-1]
    frame_ms = newest.asset.duration_ms / newest.frames or _DEFAULT_FRAME_MS
    return Film(frames, frame_ms, runs, list(patches.numbers), shots, complete)


def _by_frame(version: Version, one_for_one: bool) -> Spans:
    """Spans in frames drawn. Where a file merges equal frames, their time tells how many."""
    stored = (frame for path in version.paths for frame in decode(path))
    clock, duration = 0.0, version.asset.duration_ms
    for count, (pixels, frame_ms) in enumerate(stored, 1):
        clock += frame_ms
        exact = one_for_one or not frame_ms
        yield pixels, count if exact else round(version.frames * clock / duration)


def webp_uri(image: Image.Image) -> str:
    file = BytesIO()
    image.save(file, "WEBP", lossless=True, method=1, quality=0)
    return data_uri(file.getvalue(), "patch.webp")


class _Patches:
    """Each distinct patch once, so that frames which did not change cost nothing more."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0

    def add(self, pixels: Pixels) -> int:
        uri = webp_uri(Image.fromarray(pixels))
        if uri not in self.numbers:
            self.numbers[uri] = len(self.numbers)
            self.size += len(uri)
        return self.numbers[uri]


class _Track:
    """What one side's canvas in the page shows, and the patch that takes it to another frame."""

    def __init__(self, patches: _Patches, background: str, shrink: int) -> None:
        self._patches = patches
        self._background = background
        self._shrink = shrink
        self._showing: Pixels | None = None

    def advance(self, pixels: Pixels | None) -> tuple[int, int, int] | None:
        if pixels is None:
            return None
        image = Image.fromarray(pixels).reduce(self._shrink)
        backdrop = Image.new("RGBA", image.size, self._background)
        before, now = self._showing, np.asarray(Image.alpha_composite(backdrop, image))
        self._showing = now
        if before is None or before.shape != now.shape:
            return self._patches.add(now), 0, 0
        moved = before.view(np.uint32) != now.view(np.uint32)
        if not (box := Image.fromarray(moved[..., 0]).getbbox()):
            return None
        left, top, right, bottom = box
        window = slice(top, bottom), slice(left, right)
        return self._patches.add(now[window] * moved[window]), left, top
