"""Compare every frame of two animations, and keep as many for the page as it has room for."""

import math
import statistics
from io import BytesIO

import numpy as np
from PIL import Image

from figmake.compare.pictures import decode
from figmake.compare.pixels import differ
from figmake.compare.timeline import Spans, in_step
from figmake.encode import Pixels
from figmake.encode.timeline import read_timeline
from figmake.review.diff.model import FileChange, Film, Shot, Version
from figmake.review.pages import data_uri

_MAX_SHOTS = 1000
_LONGEST_SIDE = 1280
_DEFAULT_FRAME_MS = 100  # a folder of frames has no timing


def film_of(file: FileChange, allowance: int) -> Film:
    """Compare two animations, and keep about `allowance` bytes of frames for the page.

    The first frame of a change is kept until twice as many are used.
    """
    frames = max(side.frames for side in file.sides)
    spans = [_by_frame(side) if side else () for side in (file.before, file.after)]
    digests = [read_timeline(side.asset.timeline)[1] for side in file.sides]
    # A lossy format's errors go on differing after a change, where the drawn frames do not.
    as_drawn = [was == now for was, now in zip(digests[0], digests[-1], strict=False)]
    shrink = math.ceil(max(max(s.asset.width, s.asset.height) for s in file.sides) / _LONGEST_SIDE)
    patches = _Patches()
    tracks = [_Track(patches, file.background, shrink) for _ in spans]
    runs: list[range] = []
    shots: list[Shot] = []
    complete = True
    for start, end, old, new in in_step(*spans):
        opens_run, doubtful = False, [n for n in range(start, end) if not any(as_drawn[n : n + 1])]
        if (
            file.status == "changed"
            and doubtful
            and (old is None or new is None or differ(old, new, file.grain))
        ):
            for frame in doubtful:
                goes_on = bool(runs) and runs[-1].stop == frame
                runs.append(range(runs.pop().start if goes_on else frame, frame + 1))
                opens_run |= not goes_on
        used = max(patches.size / max(allowance, 1), len(shots) / _MAX_SHOTS)
        # Frames are spread evenly, after a head start that pays for the first, whole one.
        if not shots or end == frames or used < (2 if opens_run else 0.2 + 0.8 * end / frames):
            shots.append(Shot(start, end, tracks[0].advance(old), tracks[1].advance(new)))
        else:
            complete = False
    frame_ms = statistics.median(_delays(file.sides[-1])) or _DEFAULT_FRAME_MS
    return Film(frames, frame_ms, runs, list(patches.numbers), shots, complete)


def _delays(version: Version) -> list[float]:
    """Each drawn frame's duration in ms. They are even for a file that figmake did not draw."""
    delays = read_timeline(version.asset.timeline)[0]
    return delays or [version.asset.duration_ms / version.frames] * version.frames


def _by_frame(version: Version) -> Spans:
    """Yield each stored frame, with the count of drawn frames that ends nearest to it in time."""
    asset, clock = version.asset, 0.0
    is_one_for_one = not asset.timeline and asset.frames_stored == asset.frames_drawn
    ends = np.cumsum([0, *_delays(version)])
    midpoints = (ends[:-1] + ends[1:]) / 2
    stored = (frame for path in version.paths for frame in decode(path))
    for count, (pixels, frame_ms) in enumerate(stored, 1):
        clock += frame_ms
        is_last = count == asset.frames_stored
        nearest = version.frames if is_last else int(np.searchsorted(midpoints, clock))
        yield pixels, count if is_one_for_one or not frame_ms else nearest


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
