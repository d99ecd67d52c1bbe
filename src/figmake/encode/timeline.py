"""When each drawn frame is shown, and what it was before a lossy format changed it."""

import zlib
from array import array

from figmake.encode.pixels import Box, Colors

_BAND = 16  # rows


class Timeline:
    def __init__(self) -> None:
        self._delays: list[list[float]] = []
        self._digests = array("I")
        self._bands: dict[int, int] = {}

    def add(self, picture: Colors, changed: Box | None, duration_ms: float) -> None:
        _, top, _, bottom = changed or (0, 0, 0, 0)
        for row in range(top - top % _BAND, bottom, _BAND):
            self._bands[row] = zlib.crc32(picture[row : row + _BAND].data)
        self._digests.append(zlib.crc32(array("I", self._bands.values())))
        if not self._delays or self._delays[-1][1] != round(duration_ms, 3):
            self._delays.append([0, round(duration_ms, 3)])
        self._delays[-1][0] += 1

    def __str__(self) -> str:
        """Such as `2*50 1*80;DIGESTS`: runs of milliseconds, and eight hex digits a frame."""
        delays = " ".join(f"{count}*{delay:.12g}" for count, delay in self._delays)
        return f"{delays};{''.join(f'{digest:08x}' for digest in self._digests)}"


def read_timeline(text: str) -> tuple[list[float], list[str]]:
    """Each frame's duration, and its digest."""
    runs, _, digests = text.partition(";")
    pairs = (run.split("*") for run in runs.split())
    delays = [float(delay) for count, delay in pairs for _ in range(int(count))]
    return delays, [digests[at : at + 8] for at in range(0, len(digests), 8)]
