"""Say how far an animation has come."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from figmake.user_code import unobserved


class Progress:
    """A counter in a file that a build reads, or else on standard error."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._terminal = not file and sys.stderr.isatty()
        self._interval = 0.2 if file or self._terminal else 5
        self._due = time.monotonic() + max(self._interval, 0.5)
        self._width = 0

    def __call__(self, frames: int, total: int | None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._interval
        line = f"frame {frames:,}" + (f" of {total:,}" if total else "")
        self._width = max(self._width, len(line))
        with unobserved(), suppress(OSError, ValueError):
            if self._file:
                self._file.write_text(line)
            else:
                print(line, end="\r" if self._terminal else "\n", file=sys.__stderr__, flush=True)

    def clear(self) -> None:
        if self._terminal and self._width:
            print(" " * self._width, end="\r", file=sys.__stderr__, flush=True)
