"""Once a script has succeeded, gather its pictures, name them and describe them."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from figmake.capture.finding import why_no_picture, written_pictures
from figmake.capture.journal import Journal
from figmake.capture.naming import Namer
from figmake.capture.options import CaptureOptions
from figmake.capture.pictures import Picture, Rendition, draft_path
from figmake.errors import FigmakeError
from figmake.project.facts import FileFacts, read_facts
from figmake.project.files import move_atomically, sha256_of
from figmake.project.manifest import Asset, Role, asset_name

# Whether a file may be put at the first path; the second holds its content.
MayWrite = Callable[[Path, Path], bool]


class _File(NamedTuple):
    source: Path
    target: Path
    rendition: Rendition
    name: str  # of the picture in the manifest


@dataclass
class Collection:
    """The pictures of a run, with `assets` and `drafts` keyed by each file's final path.

    `drafts` lacks the files that are at that path already.
    """

    folder: Path  # of the drafts
    assets: dict[Path, Asset] = field(default_factory=dict)
    drafts: dict[Path, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    written: set[Path] = field(default_factory=set)  # by the script itself
    new_figures: list[Path] = field(default_factory=list)  # which move
    anchors: dict[str, str] = field(default_factory=dict)
    new_folders: list[str] = field(default_factory=list)

    @contextmanager
    def moving(self) -> Iterator[None]:
        """Move `new_figures` away for the delivery of the drafts, and back if the block fails."""
        with ExitStack() as undo:
            for figure in self.new_figures:
                move_atomically(figure, aside := draft_path(self.folder, "moved"))
                undo.callback(move_atomically, aside, figure)
            for folder in reversed(self.new_folders):
                with suppress(OSError):
                    os.rmdir(folder)
            yield
            undo.pop_all()


def collect(
    options: CaptureOptions, folder: Path, journal: Journal, may_write: MayWrite | None = None
) -> Collection:
    """Gather and name the pictures in the journal, and make a draft of each file in `folder`."""
    if journal.errors:
        raise FigmakeError(journal.errors[0])
    written = written_pictures(options, journal)
    pictures = _converted(options, folder, written, _shown(journal))
    if not pictures:
        reason = why_no_picture(options, journal)
        raise FigmakeError(f"{options.name} produced no picture: {reason}")

    def is_free(picture: Picture, base: Path) -> bool:
        return not may_write or all(
            file.source == file.target or may_write(file.target, file.source)
            for file in _files(options, picture, base)
        )

    collection = Collection(folder, notes=journal.notes, written={*map(Path, journal.written)})
    names = (namer := Namer(options, is_free, collection.notes)).name(pictures)
    collection.anchors = namer.anchors
    files = [(one, file) for one, base in names.items() for file in _files(options, one, base)]
    # Where a picture was saved in several formats, what the script wrote for a format wins.
    files.sort(key=lambda pair: pair[1].rendition == pair[0].own)
    by_target = {file.target: (picture, file) for picture, file in files}
    for picture, (source, target, rendition, name) in by_target.values():
        if source != target or options.folder:
            draft = draft_path(folder, rendition.format if rendition.role != "frame" else "png")
            source = collection.drafts[target] = shutil.copyfile(source, draft)
        if (
            rendition == picture.own
            and picture.includes
            and options.folder
            and not _is_left_alone(options, picture)
        ):
            _rename_includes(options, picture, _in_variant(options, names[picture]), source)
        collection.assets[target] = _describe(options, picture, rendition, name, source, target)
    if options.folder:
        collection.new_figures = _new_figures(
            [one for one in written if not options.stays(one)], journal
        )
        collection.new_folders = journal.folders_made
    collection.assets = dict(sorted(collection.assets.items()))
    return collection


def _shown(journal: Journal) -> list[Picture]:
    """The shown pictures: the main process's, then the workers' in an order free of timing."""
    main = {file: one for file, one in journal.shown.items() if one.process == journal.main_process}
    others = {
        sha256_of(file) if file.is_file() else file.name: journal.shown[file]
        for file in journal.shown.keys() - main.keys()
    }
    return [*main.values(), *(others[digest] for digest in sorted(others))]


def _converted(
    options: CaptureOptions, folder: Path, written: list[Picture], shown: list[Picture]
) -> list[Picture]:
    foreign = [picture for picture in written if not picture.is_figure]
    if not (options.joins_series and len(written) > 1) and not (options.formats and foreign):
        return [*written, *shown]
    from figmake.capture.conversion import convert, join, numbered_series  # NumPy is slow to import

    all_series = numbered_series(written) if options.joins_series else []
    joined = {still for series in all_series for still in series}
    for picture in set(foreign) - joined:
        convert(options, folder, picture)
    kept = [picture for picture in written if picture not in joined or options.stays(picture)]
    return [*kept, *shown, *(join(options, folder, series) for series in all_series)]


def _files(options: CaptureOptions, picture: Picture, base: Path) -> Iterator[_File]:
    def target(name: str, role: Role, format: str, scale: int = 1) -> Path:
        suffix = "" if format == "frames" else f".{format}"
        return base.with_name(asset_name(name, role, suffix, options.theme, scale))

    named, base = (
        _in_variant(options, one) for one in (base.with_name(base.name + picture.name_suffix), base)
    )
    # Two chapters may each have a fig1, so a picture in place is known by its path.
    is_by_path = options.folder and options.stays(picture) and base.parent != options.folder
    name = named.relative_to(options.root).as_posix() if is_by_path else named.name
    for rendition, file in picture.files.items():
        path = target(base.name, *rendition)
        if rendition.format == "frames":
            for frame in file.iterdir():
                yield _File(frame, path / frame.name, Rendition("frame", "png"), name)
        elif rendition != picture.own:
            yield _File(file, path, rendition, name)
        elif _is_left_alone(options, picture):
            saved = picture.path or file
            yield _File(saved, saved, rendition, name)
        elif _is_wanted(options, picture, rendition):
            yield _File(file, path, rendition, name)
            for image in picture.includes:
                own = _included_name(picture, base, image)
                yield _File(
                    image,
                    target(own, "still", "png"),
                    Rendition("still", "png"),
                    name.removesuffix(base.name) + own,
                )


def _in_variant(options: CaptureOptions, base: Path) -> Path:
    return base.with_name(f"{base.name}.{options.variant_name}") if options.variant_name else base


def _is_left_alone(options: CaptureOptions, picture: Picture) -> bool:
    """Whether the very file that the script wrote is the asset."""
    is_main_run = options.theme != "dark" and not options.variant_name
    return options.stays(picture) and is_main_run and bool(picture.path and picture.path.is_file())


def _is_wanted(options: CaptureOptions, picture: Picture, own: Rendition) -> bool:
    formats = options.still_formats if own.role == "still" else options.animation_formats
    return own.format in formats(own.format) or len(picture.files) == 1


def _included_name(picture: Picture, base: Path, image: Path) -> str:
    return base.name + image.stem.removeprefix(picture.path.stem if picture.path else "")


def _rename_includes(options: CaptureOptions, picture: Picture, base: Path, draft: Path) -> None:
    """Make a PGF or SVG file refer to its images as they are called beside it."""
    text = draft.read_text("utf-8")
    for image in picture.includes:
        name = asset_name(_included_name(picture, base, image), "still", ".png", options.theme)
        text = re.sub(rf'(?<=["{{])([^"{{]*/)?{re.escape(image.name)}', lambda _: name, text)  # noqa: B023
    draft.write_bytes(text.encode())


def _describe(
    options: CaptureOptions,
    picture: Picture,
    rendition: Rendition,
    name: str,
    file: Path,
    target: Path,
) -> Asset:
    try:
        facts = read_facts(file)
    except FigmakeError:
        if rendition != picture.own:
            raise
        facts = FileFacts(*picture.nominal_size)
    return Asset(
        scene=options.name,
        picture=name,
        role=rendition.role,
        bytes=file.stat().st_size,
        sha256=sha256_of(file),
        width=facts.width,
        height=facts.height,
        theme=options.theme,
        scale=rendition.scale,
        frames_drawn=picture.frames_drawn if rendition.role == "animation" else 1,
        frames_stored=facts.frames_stored,
        duration_ms=facts.duration_ms,
        timeline=picture.timeline if rendition.role == "animation" else "",
        problems=[] if rendition.role == "frame" and int(target.stem) else picture.problems,
    )


def _new_figures(written: list[Picture], journal: Journal) -> list[Path]:
    """The files that matplotlib saved at new paths, if unchanged since and no link's target."""
    linked = {os.path.realpath(path) for path in journal.written if os.path.islink(path)}
    groups = ([one.path, *one.includes] for one in written if one.path and one.is_as_saved)
    return [
        file
        for files in groups
        if all(str(f) in journal.new and os.path.realpath(f) not in linked for f in files)
        for file in files
    ]
