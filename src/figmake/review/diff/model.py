"""What a diff holds. The page and the summary both show it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from figmake.build.standing import Standing
from figmake.compare.pictures import grain_of
from figmake.compare.pixels import Grain
from figmake.compare.values import Change
from figmake.project.config import THEMES
from figmake.project.manifest import Asset
from figmake.review.diff.git import Commit

Status = Literal["changed", "added", "removed", "renamed", "noise", "same"]
_RUNS_LISTED = 12


@dataclass(frozen=True)
class Version:
    """A file on one side of the diff, or a whole folder of frames."""

    paths: list[Path]
    asset: Asset
    bytes: int
    frames: int  # drawn

    @property
    def moves(self) -> bool:
        return self.asset.role in ("animation", "frame")


@dataclass(frozen=True)
class FileChange:
    name: str
    status: Status
    before: Version | None
    after: Version | None

    @property
    def sides(self) -> list[Version]:
        return [side for side in (self.before, self.after) if side]

    @property
    def grain(self) -> Grain | None:
        return grain_of(self.sides[-1].paths[0], animated=self.sides[-1].moves)

    @property
    def background(self) -> str:
        """What to show behind it where it is transparent."""
        return THEMES[self.sides[-1].asset.theme or "light"]["background"]


class Shot(NamedTuple):
    start: int  # frames, the end exclusive
    end: int
    # For each side: the number of a patch, its left and its top; or None if nothing moved.
    before: tuple[int, int, int] | None
    after: tuple[int, int, int] | None


@dataclass(frozen=True)
class Film:
    """Two animations in step, as the page plays them."""

    frames: int
    frame_ms: float
    runs: list[range]  # the frames that changed
    patches: list[str]  # transparent where nothing moved since the shot before
    shots: list[Shot]
    complete: bool

    @property
    def changed_frames(self) -> str:
        """Such as `3 of 40 frames changed: 7, 11–12`. They count from 0, as matplotlib's do."""
        if not self.runs:
            return "no frame changed, only the timing"
        count = sum(map(len, self.runs))
        listed = [f"{run[0]}" if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in self.runs]
        rest = ", …" if len(listed) > _RUNS_LISTED else ""
        return (
            f"{count:,} of {self.frames:,} frames changed: {', '.join(listed[:_RUNS_LISTED])}{rest}"
        )


@dataclass(frozen=True)
class View:
    """One file to look at, which stands for the other formats and sizes of its drawing."""

    file: FileChange
    changed_frames: str = ""
    stills: list[str] = field(default_factory=list)  # an address for each side that exists
    film: Film | None = None
    absence: str = ""  # why there is nothing to look at

    @property
    def size(self) -> int:
        return sum(map(len, self.film.patches if self.film else self.stills))


@dataclass(frozen=True)
class PictureChange:
    name: str
    files: list[FileChange]
    old_name: str | None = None
    views: list[View] = field(default_factory=list)

    @property
    def status(self) -> Status:
        statuses = {file.status for file in self.files}
        if self.old_name and statuses <= {"noise", "same"}:
            return "renamed"
        if len(statuses) == 1:
            return statuses.pop()
        return "noise" if statuses == {"noise", "same"} else "changed"

    @property
    def remarks(self) -> str:
        frames = self.views[0].changed_frames if self.views else ""
        return "; ".join(filter(None, [self.old_name and f"was {self.old_name}", frames]))


@dataclass(frozen=True)
class Diff:
    project: str
    ref: str
    commit: Commit
    pictures: list[PictureChange]
    noise: list[str]  # pictures whose bytes changed, and nothing that can be seen
    values: list[Change]
    renamed_steps: dict[str, str]
    standings: dict[str, Standing]
    lacks_manifest: bool

    @property
    def failures(self) -> dict[str, str]:
        return {name: one.details for name, one in self.standings.items() if one.has_failed}

    @property
    def stale(self) -> list[str]:
        return [name for name, one in self.standings.items() if not one.has_failed]

    @property
    def headline(self) -> str:
        pictures = Counter(picture.status for picture in self.pictures)
        counts = [
            (pictures[status], f"picture {status}")
            for status in ("changed", "added", "removed", "renamed")
        ]
        counts.append((len({change.name for change in self.values}), "value changed"))
        counts.append((len(self.renamed_steps), "step renamed"))
        counts.append((len(self.failures), "step failed"))
        parts = [f"{n:,} {what if n == 1 else what.replace(' ', 's ')}" for n, what in counts if n]
        return f"{', '.join(parts)}." if parts else "No picture or value changed."
