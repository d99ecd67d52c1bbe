"""H.264 in MP4, of the kind that every browser plays: High profile, 4:2:0, index first."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from figmake.encode.pacing import Clock, Frame, paced
from figmake.encode.pixels import Colors, Pixels, over_white, unpack
from figmake.encode.stream import Patch

_TICK = Fraction(1, 90_000)  # of a second; it divides the usual frame rates evenly
_TICK_MS = float(1000 * _TICK)
_SHORTEST_MS = 8

# Without these, the conversion rounds carelessly, and differently on each processor.
_PRECISE = (
    Interpolation.BICUBIC
    | Interpolation.ACCURATE_RND
    | Interpolation.BITEXACT
    | Interpolation.FULL_CHR_H_INT
)
_LOOKAHEAD_PIXELS = 9_000_000  # x264 keeps each frame that it looks ahead to, several times over


def write(patches: Iterator[Patch], path: Path, loop: bool) -> None:
    opening = next(patches)
    clock = _clock(opening.duration_ms)
    height, width = _even(opening.colors).shape
    matrix, matrix_name = _matrix(width, height)
    layout = {"movflags": "+faststart", "fflags": "+bitexact"}
    with av.open(str(path), "w", "mp4", layout) as container:
        rate = Fraction(1000 / max(opening.duration_ms, _SHORTEST_MS)).limit_denominator(100_000)
        stream = container.add_stream("libx264", rate, _settings(width * height, matrix_name))
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        stream.time_base = stream.codec_context.time_base = _TICK
        times: deque[tuple[int, int]] = deque()

        def encode(picture: av.VideoFrame | None) -> None:
            # Packets come up to two frames out of order. x264's own decoding times make the
            # file's length wrong when frames differ in duration; a fixed lead does not.
            for packet in stream.encode(picture):
                start, packet.duration = times.popleft()
                packet.dts = start - 2 * clock.longest
                container.mux(packet)

        frames = paced(chain([opening], patches), clock)
        for picture in _pictures(frames, matrix):
            times.append((picture.pts or 0, picture.duration))
            encode(picture)
        encode(None)


def read(path: Path) -> Iterator[tuple[Pixels, float]]:
    with av.open(str(path)) as container:
        converter = VideoReformatter()
        for frame in container.decode(video=0):
            assert frame.time_base
            picture = converter.reformat(frame, format="rgba", interpolation=_PRECISE, threads=1)
            pixels = np.asarray(picture.to_ndarray(), np.uint8)
            yield pixels, float(frame.duration * frame.time_base * 1000)


def _pictures(frames: Iterator[Frame], matrix: Colorspace) -> Iterator[av.VideoFrame]:
    converter = VideoReformatter()
    held, now = None, 0
    for frame in frames:
        if held:
            # Frames that are reordered swap durations, so a change of pace must end a group.
            if abs(frame.ticks - held.duration) > 1:
                held.pict_type = PictureType.P
            yield held
        held = converter.reformat(
            av.VideoFrame.from_numpy_buffer(unpack(_even(over_white(frame.picture))), "rgba"),
            format="yuv420p",
            dst_colorspace=matrix,
            dst_color_range=ColorRange.MPEG,
            interpolation=_PRECISE,
            threads=1,
        )
        held.pts, held.duration, held.time_base = now, frame.ticks, _TICK
        now += frame.ticks
    assert held
    yield held


def _clock(usual_ms: float) -> Clock:
    """A clock that stores a pause as repeated frames: players and editors expect a steady rate."""
    longest_ms = min(max(1.5 * usual_ms, 250), 60_000)
    return Clock(
        _TICK_MS, round(_SHORTEST_MS / _TICK_MS), round(longest_ms / _TICK_MS), merges=False
    )


def _matrix(width: int, height: int) -> tuple[Colorspace, str]:
    """The colour matrix that some players guess from the size, whichever one the file names."""
    if height >= 720 or width >= 1280:
        return Colorspace.ITU709, "bt709"
    return Colorspace.ITU601, "smpte170m"


def _settings(area: int, matrix_name: str) -> dict[str, str]:
    return {
        "crf": "21",
        "tune": "animation",
        "refs": "4",
        "rc-lookahead": str(min(_LOOKAHEAD_PIXELS // area + 1, 40)),
        # The output depends on the number of threads and, unless told not to, on the processor.
        "threads": "3",
        "x264-params": "cpu-independent=1:sliced-threads=0:sync-lookahead=0",
        "colorspace": matrix_name,
        "color_primaries": "bt709",
        "color_trc": "iec61966-2-1",  # sRGB
        "color_range": "tv",
    }


def _even(colors: Colors) -> Colors:
    """Repeat the last row or column to get an even size: colour is stored for 2 x 2 blocks."""
    height, width = colors.shape
    if height % 2 or width % 2:
        return np.pad(colors, ((0, height % 2), (0, width % 2)), "edge")
    return colors
