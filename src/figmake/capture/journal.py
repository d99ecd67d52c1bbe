"""What the processes of one run did, written as they go and read once they have ended."""

import os
import pickle
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from figmake.capture.pictures import Picture
from figmake.project.files import signature_of
from figmake.project.manifest import NO_GLYPH
from figmake.user_code import unobserved

_GLYPHS_NAMED = 12


def append_entry(folder: Path, *entry: Any) -> None:
    path = folder / f"{os.getpid()}.log"
    # A process that the script leaves running may outlive the folder.
    with unobserved(), suppress(FileNotFoundError), open(path, "ab") as log:
        log.write(pickle.dumps((time.time_ns(), *entry)))


def read_entries(folder: Path) -> list[tuple[Any, ...]]:
    entries = []
    for path in folder.glob("*.log"):
        with open(path, "rb") as log, suppress(EOFError, pickle.UnpicklingError):  # if killed
            while True:
                entries.append(pickle.load(log))
    return [entry[1:] for entry in sorted(entries, key=lambda entry: entry[0])]


@dataclass
class Journal:
    """What a run did to files and pictures, merged from the logs of its processes.

    `before` has every path that was touched. `new` and `temporary` are among them.
    """

    main_process: int = 0
    started_ns: int = 0  # by the clock of the file system
    before: dict[str, object] = field(default_factory=dict)  # its signature; None if it was absent
    new: set[str] = field(default_factory=set)  # those that were absent
    written: dict[str, None] = field(default_factory=dict)  # in the order of their last writing
    temporary: set[str] = field(default_factory=set)
    folders_made: list[str] = field(default_factory=list)  # by figmake, for pictures
    saved: list[Picture] = field(default_factory=list)
    shown: dict[Path, Picture] = field(default_factory=dict)  # by their first file
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unplayed: list[int] = field(default_factory=list)  # how many animations never ran

    @classmethod
    def read(cls, folder: Path) -> "Journal":
        journal, mentioned, stood = cls(), set(), set()
        glyphs: dict[str, bool] = {}  # missing since the last picture; whether an SVG would have it
        for entry in read_entries(folder):
            if entry[0] in ("saved", "shown") and glyphs:
                _note_missing(entry[1], glyphs)
            match entry:
                case ("glyph", character, is_left_to_the_browser):
                    glyphs[character] = is_left_to_the_browser
                case ("file", event, signature):
                    journal.before.setdefault(event.path, signature)
                    if event.access == "mention":
                        mentioned.add(event.path)
                    elif event.source:
                        journal._renamed(event.source, event.path, mentioned)
                    elif event.access in ("write", "append"):
                        journal._wrote(event.path)
                case ("stood", paths):
                    stood |= set(paths) - journal.before.keys()
                case ("started", process, started_ns):
                    journal.main_process = journal.main_process or process
                    journal.started_ns = journal.started_ns or started_ns
                case ("resumed", process, started_ns, signatures):
                    for picture in journal.shown.values():
                        if picture.process == journal.main_process:
                            picture.process = process
                    journal.main_process, journal.started_ns = process, started_ns
                    journal.before = {path: signatures[path] for path in journal.before}
                case ("temporary", path):
                    journal.temporary.add(path)
                case ("shown", picture):
                    journal.shown[next(iter(picture.files.values()))] = picture
                case ("withdrawn", picture):
                    journal.shown.pop(next(iter(picture.files.values())), None)
                case (kind, value):
                    getattr(journal, kind).append(value)
        journal.new = {path for path, signature in journal.before.items() if not signature} - stood
        for path in sorted(mentioned):
            if signature_of(path) not in (None, journal.before[path]):
                journal.written.setdefault(path)
        return journal

    def _wrote(self, path: str) -> None:
        self.written.pop(path, None)
        self.written[path] = None

    def _renamed(self, source: str, target: str, mentioned: set[str]) -> None:
        """Count a rename's target as written, unless the script only found the source there."""
        if os.path.isdir(target):
            for old in [old for old in self.written if old.startswith(os.path.join(source, ""))]:
                self._wrote(target + old.removeprefix(source))
        # A source that was never heard of is one of figmake's drafts.
        elif source in self.written or source in mentioned or source not in self.before:
            self._wrote(target)


def _note_missing(picture: Picture, glyphs: dict[str, bool]) -> None:
    is_svg = all(rendition.format == "svg" for rendition in picture.files)
    missing = sorted(character for character, in_svg in glyphs.items() if not (in_svg and is_svg))
    if missing:
        names = [c if c.isprintable() else f"U+{ord(c):04X}" for c in missing[:_GLYPHS_NAMED]]
        more = " …" * (len(missing) > _GLYPHS_NAMED)
        picture.problems = [*picture.problems, f"{NO_GLYPH} {' '.join(names)}{more}"]
    glyphs.clear()
