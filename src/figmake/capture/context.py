"""What all parts of a capture share within one process. It needs no matplotlib."""

import os
import shutil
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from figmake.capture.file_events import FileEvent
from figmake.capture.journal import append_entry
from figmake.capture.options import CaptureOptions, is_picture_name
from figmake.capture.pictures import draft_path
from figmake.forking import end_fork
from figmake.project.files import absolute, move_atomically, signature_of
from figmake.project.notebooks import Cell
from figmake.user_code import unobserved

_FOLDERS_LISTED = 10  # of a tree that a program may remove, but most likely does not
ShowProgress = Callable[[int, int | None], None]  # frames drawn, and of how many


class _Clock(threading.local):
    """What each thread is doing: "script", "drawing" or "encoding"."""

    def __init__(self) -> None:
        self.activity, self.since = "script", time.perf_counter()


class CaptureContext:
    def __init__(
        self, options: CaptureOptions, folder: Path, progress: ShowProgress | None = None
    ) -> None:
        self.options = options
        self.folder = folder  # of the journal and the drafts
        self.ignored = [os.path.join(folder, ""), os.path.join(options.root, ".figmake", "")]
        self.seconds = {"script": 0.0, "drawing": 0.0, "encoding": 0.0}
        self.frames_drawn = self.splits = self.writes = 0
        self.pictures_begun = 0
        self.is_part = False  # of a split animation, whose own process says what there is to say
        self.is_repeating = False  # whether a part is running what the script runs too
        self.looked_ahead = False  # whether code that has not yet run has had a say
        self.cell: Cell | None = None  # the one that is running, in a notebook
        self.shown_options: dict[str, Any] = {}  # of `savefig`, for a figure that is shown
        self._progress = progress
        self._clock = _Clock()

    @property
    def activity(self) -> str:
        return self._clock.activity

    def draft(self, format: str) -> Path:
        return draft_path(self.folder, format)

    def log(self, *entry: Any) -> None:
        self.pictures_begun += entry[0] in ("saved", "shown")
        append_entry(self.folder, *entry)

    def note(self, message: str) -> None:
        if not self.is_part:
            self.log("notes", message)

    def fail(self, message: str) -> None:
        """Make the run an error, whatever the script goes on to do."""
        self.log("errors", message)

    def report_progress(self, frames: int, total: int | None = None) -> None:
        if self._progress and frames > 2:
            self._progress(frames, total)

    def observe(self, event: FileEvent) -> None:
        is_picture = is_picture_name(event.path)
        if self.is_repeating and event.access != "read":
            end_fork()  # before the file is changed a second time
        self.writes += event.access != "read"
        if event.access == "write" and is_picture:
            with suppress(OSError):  # the script's own call then raises it
                self.make_folder_for(event.path)
        if event.access in ("remove", "mention") and os.path.isdir(event.path):
            tree = islice(
                os.walk(event.path), _FOLDERS_LISTED if event.access == "mention" else None
            )
            self.log("stood", [os.path.join(at, name) for at, _, names in tree for name in names])
        if not is_picture and event.access in ("mkdir", "read"):
            return
        # What a movie writer puts aside, such as the frames of an HTML player, is no picture.
        if not is_picture or self.activity != "encoding":
            self.log("file", event, signature_of(event.path))

    def make_folder_for(self, path: str) -> bool:
        """Create the missing folders of a picture's path, and return whether its folder exists.

        If pictures are collected elsewhere, none is made outside the root, and failure is no error.
        """
        with unobserved():
            target = Path(absolute(path))
            missing = [folder for folder in target.parents if not os.path.isdir(folder)]
            if missing and self.options.folder and not target.is_relative_to(self.options.root):
                return False
            try:
                for folder in reversed(missing):
                    folder.mkdir(exist_ok=True)
                    self.log("folders_made", str(folder))
            except OSError:
                if not self.options.folder:
                    raise
                return False
        return True

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        before = self._switch(activity)
        try:
            yield
        finally:
            self._switch(before)

    def _switch(self, activity: str) -> str:
        now, clock = time.perf_counter(), self._clock
        self.seconds[clock.activity] += now - clock.since
        before, clock.activity, clock.since = clock.activity, activity, now
        return before


def put_in_place(draft: Path, path: str) -> None:
    """Put the draft at `path` by a rename, so that it appears whole.

    Where a rename would show, as with a link or an open file, the content is copied instead.
    """
    with unobserved():
        can_rename = _is_plain(path)
    if can_rename:
        with suppress(PermissionError):  # the folder is read-only, or Windows has the file open
            with unobserved(), suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            return move_atomically(draft, Path(path))
    with open(draft, "rb") as content, open(path, "wb") as file:
        return shutil.copyfileobj(content, file)


def _is_plain(path: str) -> bool:
    """Whether the path is absent, or a writable file that is no link and is not held open."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return True
    for descriptor in os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else ():
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(descriptor)), status):
                return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1 and os.access(path, os.W_OK)
