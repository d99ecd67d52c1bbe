"""The pictures among the files that a run has left."""

import glob
import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from figmake.capture.journal import Journal
from figmake.capture.options import CaptureOptions, is_picture_name
from figmake.capture.pictures import Picture, Rendition
from figmake.errors import FigmakeError
from figmake.project.facts import read_facts
from figmake.project.files import is_tools_folder, sha256_of, signature_of

_FOLDERS_SEARCHED = 2000
_FILES_NAMED = 8


def declared_paths(options: CaptureOptions) -> dict[str, str]:
    """Map each path that `outputs` matches now to its pattern. An unmatched one maps to itself."""
    return {
        os.path.normpath(options.root / match): pattern
        for pattern in options.outputs
        for match in sorted(glob.glob(pattern, root_dir=options.root, recursive=True)) or [pattern]
    }


def declared_outputs(options: CaptureOptions, journal: Journal) -> list[str]:
    """The matches of `outputs` that this run has written. An earlier run's would be stale."""
    paths = declared_paths(options)
    written = [path for path in paths if signature_of(path) not in (None, journal.before.get(path))]
    if unmet := {*paths.values()} - {paths[path] for path in written}:
        raise FigmakeError(f"'{min(unmet)}' is under `outputs:`, but the script did not write it.")
    return written


def written_pictures(options: CaptureOptions, journal: Journal) -> list[Picture]:
    """The pictures that the run wrote, each at its `path` unless it had no folder or encoder."""
    saved = {str(picture.path): picture for picture in journal.saved}
    by_content = {picture.sha256: picture for picture in saved.values() if not picture.includes}
    skipped = journal.temporary | {str(file) for one in saved.values() for file in one.includes}
    named = dict.fromkeys([*saved, *declared_outputs(options, journal)])
    pictures = []
    for path in journal.written | named:
        figure, is_there = saved.get(path), os.path.isfile(path) and os.path.getsize(path) > 0
        if path in skipped:
            continue
        if figure and not figure.sha256:
            pictures += [figure] if is_there or path not in journal.before else []
        elif is_there and (figure or is_picture_name(path)):
            digest = sha256_of(path)
            figure = figure if figure and figure.sha256 == digest else by_content.get(digest)
            if figure and figure.own:
                files = {figure.own: Path(path)} | figure.files
                as_saved = figure.path == Path(path)
                pictures.append(replace(figure, files=files, path=Path(path), is_as_saved=as_saved))
            elif path in named or _is_foreign_picture(options, journal, path, digest):
                pictures.append(_as_it_is(Path(path)))
    return pictures


def _is_foreign_picture(options: CaptureOptions, journal: Journal, path: str, digest: str) -> bool:
    """Whether an image that matplotlib did not save counts as a picture of the step.

    A library's cached tile does not, nor does a copy of a picture that the user keeps among ours.
    """
    below = [part for part in Path(path).parts if part not in options.root.parts]
    if any(part.startswith(".") for part in below[:-1]):
        return False
    original = options.folder and str(options.folder / os.path.basename(path))
    is_data = original in journal.before and original not in journal.written
    return not (is_data and os.path.isfile(str(original)) and sha256_of(str(original)) == digest)


def _as_it_is(file: Path) -> Picture:
    frames = 1
    with suppress(FigmakeError):  # such as an SVG file that states no size
        frames = read_facts(file).frames_stored
    own = Rendition("animation" if frames > 1 else "still", file.suffix[1:].lower())
    return Picture({own: file}, file, own, frames_drawn=frames, is_figure=False)


def why_no_picture(options: CaptureOptions, journal: Journal) -> str:
    appeared = _files_changed_since(options.root, journal.started_ns)
    names = ", ".join(appeared[:_FILES_NAMED]) + ", ..." * (len(appeared) > _FILES_NAMED)
    if any(map(is_picture_name, appeared)):
        return (
            f"figmake saw none being written, but these files appeared: {names}. "
            "In a project, list its pictures under the scene's `outputs:`."
        )
    if journal.saved:
        reason = "it removed every file that it saved, or saved only temporary ones. Keep one."
    elif journal.unplayed:
        reason = "it makes an animation on a figure that it closes, and does not save it."
    else:
        reason = (
            "it showed and saved nothing, and left no figure open. Check that it calls its "
            "plotting function, with the arguments that it needs."
        )
    return f"{reason} These files appeared: {names}." if appeared else reason


def _files_changed_since(root: Path, since_ns: int) -> list[str]:
    changed = []
    for folder, inner, names in islice(os.walk(root), _FOLDERS_SEARCHED):
        is_environment = is_tools_folder(folder, [*inner, *names])
        inner[:] = [name for name in inner if name[0] not in "._" and not is_environment]
        for path in (Path(folder, name) for name in names):
            with suppress(OSError):
                if path.stat().st_ctime_ns > since_ns:
                    changed.append(path.relative_to(root).as_posix())
    return sorted(changed, key=lambda name: (not is_picture_name(name), name))
