"""`savefig`: matplotlib's own, into a file that appears whole and holds no date or random id."""

import gzip
import io
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext, put_in_place
from figmake.capture.loops import LoopGuard
from figmake.capture.pictures import Picture, Rendition
from figmake.capture.renditions import draw_still
from figmake.capture.screen import Screen
from figmake.capture.sizing import fitted
from figmake.patching import Patches
from figmake.project.files import absolute, sha256_of
from figmake.render.redrawing import redrawing
from figmake.render.stills import NO_DATE, problems_in, problems_of
from figmake.render.svg import with_own_ids
from figmake.user_code import unobserved

# Only the format that the script saves in may understand these.
_PARTICULAR = ("format", "metadata", "pil_kwargs", "backend", "papertype", "orientation")
Savefig = Callable[..., None]


class StillSaver:
    def __init__(self, context: CaptureContext, screen: Screen) -> None:
        self._context = context
        self._screen = screen
        self.forget()

    def forget(self) -> None:
        self._lock = threading.RLock()
        self._guard = LoopGuard(self._context, only_endless=True)
        self._saves = 0

    def savefig(self, stock: Savefig, figure: Figure, /, fname: Any, **options: Any) -> None:
        with self._lock:
            if self._context.activity != "script":
                return stock(figure, fname, **options)
            if isinstance(fname, str | os.PathLike):
                with fitted(self._context, figure, options) as options:
                    return self._save_file(stock, figure, os.fsdecode(fname), options)
            format = options.get("format") or figure.canvas.get_default_filetype()
            with (
                fitted(self._context, figure, options) as options,
                self._context.doing("drawing"),
                redrawing(figure),
                _fixed_ids(format, "figmake"),
            ):
                stock(figure, fname, **options)
            if not isinstance(fname, io.BytesIO | io.StringIO):
                self._screen.saved(figure)
            return None

    def _save_file(
        self, stock: Savefig, figure: Figure, path: str, options: dict[str, Any]
    ) -> None:
        context = self._context
        format = options.get("format") or os.path.splitext(path)[1][1:]
        if not format:
            format = figure.canvas.get_default_filetype()
            path = f"{path.rstrip('.')}.{format}"
        format = format.lower()
        # Under its own name, which EPS quotes, and after which PGF names its images.
        draft = context.draft("folder") / os.path.basename(path)
        draft.parent.mkdir()
        problems = self._draw(stock, figure, draft, {**options, "format": format})
        _clean(draft, format, os.path.dirname(path))

        own = Rendition("still", format)
        width, height = (round(96 * inches) for inches in figure.get_size_inches())
        picture = Picture({own: draft}, Path(absolute(path)), own, sha256_of(draft))
        picture.problems, picture.nominal_size = problems, (width, height)
        picture.includes = sorted(set(draft.parent.iterdir()) - {draft})
        picture.in_animation = self._screen.is_recorded(figure)
        if format == "svg" and context.options.folder:
            picture.files[own] = context.draft(format)
            picture.files[own].write_bytes(with_own_ids(draft.read_text("utf-8"), figure).encode())
        if context.make_folder_for(path):
            beside = Path(absolute(path)).with_name
            for file in [*picture.includes, draft]:
                put_in_place(file, os.path.join(os.path.dirname(path), file.name))
            picture.includes = [beside(file.name) for file in picture.includes]
            picture.files = {v: file for v, file in picture.files.items() if file != draft}
        else:
            picture.sha256 = None
        portable = {key: value for key, value in options.items() if key not in _PARTICULAR}
        context.log("saved", draw_still(context, figure, picture, portable))
        self._screen.saved(figure, as_still=True)
        self._saves += 1
        context.report_progress(self._saves)
        self._guard.count_frame()

    def _draw(self, stock: Savefig, figure: Figure, draft: Path, options: Any) -> list[str]:
        format = options["format"]
        backend = options.get("backend") or type(figure.canvas).__module__
        is_undated = os.environ.get("SOURCE_DATE_EPOCH") == "0"
        if format in NO_DATE and is_undated and "cairo" not in backend:
            options["metadata"] = NO_DATE[format] | dict(options.get("metadata") or {})
        with self._context.doing("drawing"):
            with redrawing(figure) as recordings, _fixed_ids(format, draft.name):
                stock(figure, draft, **options)
            if recordings:
                return problems_in(recordings[-1])
            # TeX sets that text in other sizes than Agg would measure.
            return [] if "pgf" in f"{format} {backend}" else problems_of(figure, options)


def _fixed_ids(format: str, salt: str) -> Patches:
    patches = Patches()
    if format.lower().startswith("svg") and mpl.rcParams["svg.hashsalt"] is None:
        mpl.rcParams["svg.hashsalt"] = salt
        patches.callback(mpl.rcParams.__setitem__, "svg.hashsalt", None)
    return patches


def _clean(draft: Path, format: str, folder: str) -> None:
    """Take the draft's folder out of an SVG's links to its images, and the time out of gzip."""
    if format in ("svg", "svgz"):
        with unobserved():
            content = draft.read_bytes() if format == "svg" else gzip.decompress(draft.read_bytes())
            ours, theirs = (os.path.join(name, "").encode() for name in (str(draft.parent), folder))
            content = content.replace(ours, theirs)
            draft.write_bytes(content if format == "svg" else gzip.compress(content, mtime=0))
