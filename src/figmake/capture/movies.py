"""A movie that the script writes, through `Animation.save` or a writer's `grab_frame`."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from matplotlib import animation, rc_context
from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext, put_in_place
from figmake.capture.endings import exception_would_be_caught
from figmake.capture.loops import LoopGuard
from figmake.capture.pictures import Picture, Rendition
from figmake.capture.playback import (
    animations_being_saved,
    frame_duration_ms,
    prepare_to_save,
    saving_for_notebook,
)
from figmake.capture.recording import Recording
from figmake.capture.screen import Screen
from figmake.capture.splitting import Split
from figmake.capture.suggesting import Unsplit
from figmake.capture.writer import FORMAT_BY_SUFFIX, FigmakeWriter
from figmake.patching import Patches
from figmake.project.files import absolute, sha256_of
from figmake.render.drawing import layout_held

_METHODS = ("setup", "grab_frame", "finish")
_NOT_VIDEO = ("", ".gif", ".webp", ".png", ".apng", ".html", ".htm")


class Movies:
    """Takes over the methods of matplotlib's writers."""

    def __init__(self, context: CaptureContext, screen: Screen) -> None:
        self.context = context
        self.screen = screen
        self.open: dict[Any, _Movie] = {}  # by writer

    def writer_method(self, stock: Callable[..., Any], writer: Any, name: str) -> Any:
        if name not in (*_METHODS, "saving") or name in vars(writer):
            return stock(writer, name)
        users = (cls for cls in type(writer).__mro__ if cls.__module__ != animation.__name__)
        overridden = {key for cls in users if cls is not FigmakeWriter for key in vars(cls)}
        # A subclass with methods of its own needs the insides of the writer that it extends.
        if overridden.isdisjoint(_METHODS):
            return partial(getattr(self, f"_{name}"), writer)
        return partial(self._saving_itself, writer) if name == "saving" else stock(writer, name)

    def finish(self) -> None:
        """Complete the movies that an endless loop or a forgetful script left open."""
        for writer in list(self.open):
            writer.finish()

    def abort(self) -> None:
        while self.open:
            self.open.popitem()[1].end(None)

    def _setup(
        self, writer: Any, fig: Figure, outfile: Any, dpi: Any = None, *rest: Any, **named: Any
    ) -> None:
        set_up = partial(type(writer).setup, writer, fig, outfile, dpi, *rest, **named)
        fig = fig.figure  # the root, should it be a subfigure
        writer.fig, writer.outfile, writer.dpi = fig, outfile or "shown.gif", dpi or fig.dpi
        self.open[writer] = _Movie(self, writer, outfile and os.fspath(outfile), set_up)

    def _grab_frame(self, writer: Any, **savefig_kwargs: Any) -> None:
        self.open[writer].grab(savefig_kwargs)

    def _finish(self, writer: Any) -> None:
        if movie := self.open.pop(writer, None):
            if movie.recording.drawn:
                movie.finish()
            else:
                movie.end(None)

    @contextmanager
    def _saving(self, writer: Any, *arguments: Any, **options: Any) -> Iterator[Any]:
        writer.setup(*arguments, **options)
        try:
            with rc_context({"savefig.bbox": None}):
                yield writer
        except (KeyboardInterrupt, SystemExit, StopIteration):  # how scripts end a recording
            writer.finish()
            raise
        except Exception:
            # matplotlib writes the frames so far. A script that fails keeps its old file.
            if writer in self.open and not exception_would_be_caught():
                self.open.pop(writer).end(None)
            writer.finish()
            raise
        writer.finish()

    @contextmanager
    def _saving_itself(self, writer: Any, fig: Figure, *rest: Any, **named: Any) -> Iterator[Any]:
        animations = animations_being_saved()
        self.screen.start_movie(animations, fig)
        with Patches() as patches:
            patches.callback(self.screen.end_movie, animations, fig, None)
            prepare_to_save(animations, self.context.options.max_frames, self.context.note, patches)
            with type(writer).saving(writer, fig, *rest, **named):
                yield writer


class _Movie:
    """One movie being written.

    figmake encodes the file if it knows the format. If not, the script's writer runs beside it.
    """

    def __init__(
        self, movies: Movies, writer: Any, path: str | None, set_up: Callable[[], None]
    ) -> None:
        self._context, self._screen, self._writer = movies.context, movies.screen, writer
        self._path = path and absolute(path)  # the script may change folder before the end
        self._shown = path is None or saving_for_notebook()
        self._duration_ms = frame_duration_ms(writer.fps)
        self._animations = animations_being_saved()
        self._guard = LoopGuard(self._context, only_endless=True)
        options, name = self._context.options, Path(path or "")
        has_folder = bool(path) and self._context.make_folder_for(str(path))
        self._format, self._by_writer = _plan(writer, name) if has_folder else (None, False)
        nearest = "gif" if self._shown else self._format or _nearest_format(name)
        if self._by_writer and not (options.folder or options.formats or self._shown):
            # The writer's own file is all that is asked for.
            nearest = self._format = name.suffix[1:].lower()
        wanted = options.animation_formats(nearest)
        if writer.fps > 50 and "gif" in wanted:
            self._context.note(
                f"A GIF shows at most 50 frames a second, so at {writer.fps:.4g} some are dropped "
                "to keep the speed. To see them all, lengthen the interval or use --format mp4."
            )
        if has_folder and not (self._format or self._by_writer or self._shown or options.formats):
            hint = " For MP4, install figmake[mp4]." if name.suffix.lower() == ".mp4" else ""
            self._context.note(f"{name.name} is written as {name.stem}.{nearest}.{hint}")
        self._is_wanted = self._format in wanted
        formats = [format for format in wanted if format != self._format]
        formats += [self._format] if self._format and not self._by_writer else []
        with Patches() as patches:
            playback = prepare_to_save(
                self._animations, options.max_frames, self._context.note, patches
            )
            self.recording = Recording(self._context, writer.fig, playback, formats, writer.dpi)
            patches.callback(self.recording.abort)
            if self._by_writer:
                self._run_writer(set_up)
            self.recording.start_encoder()
            animations = [] if self._by_writer else self._animations
            self._split = (
                Split(self._context, animations, self.recording, patches)
                if animations and options.split > 1
                else Unsplit(self._context, animations)
            )
            self._patches = patches.pop_all()
        self._screen.start_movie(self._animations, writer.fig)

    def grab(self, savefig_kwargs: dict[str, Any]) -> None:
        if self.recording.drawn != self._context.options.max_frames:
            frame = self._split.frame(
                partial(self.recording.draw, self._writer.fig, savefig_kwargs)
            )
            self.recording.add(frame.pixels, self._duration_ms, frame.changed)
            if self._by_writer:
                with layout_held(self._writer.fig):
                    self._run_writer(type(self._writer).grab_frame, self._writer, **savefig_kwargs)
        if not self._animations:
            self._guard.count_frame()

    def finish(self) -> None:
        picture = None
        try:
            self._split.finish()
            picture = self.recording.finish()
            if self._by_writer:
                self._run_writer(type(self._writer).finish, self._writer)
            if self._path:
                self._write(picture, self._path)
        finally:
            self.end(picture)

    def end(self, picture: Picture | None) -> None:
        self._patches.close()
        self._screen.end_movie(self._animations, self._writer.fig, picture if self._shown else None)

    def _run_writer(self, method: Callable[..., None], *arguments: Any, **options: Any) -> None:
        with self._context.doing("encoding"):
            method(*arguments, **options)

    def _write(self, picture: Picture, path: str) -> None:
        own = Rendition("animation", self._format) if self._format else None
        if own and not self._by_writer:
            draft = shutil.copyfile(picture.files[own], self._context.draft(own.format))
            put_in_place(draft, path)
            if not self._is_wanted:
                del picture.files[own]
        if self._shown:
            Path(path).touch()  # for `to_html5_video` to read, even where nothing encodes video
            return
        picture.path, picture.own = Path(path), own
        picture.sha256 = sha256_of(path) if own and os.path.isfile(path) else None
        self._context.log("saved", picture)


def _plan(writer: Any, path: Path) -> tuple[str | None, bool]:
    """The format of the file at the path if it can be an asset, and whether the writer makes it."""
    format = FORMAT_BY_SUFFIX.get(path.suffix.lower())
    if format in ("gif", "webp") or (format == "mp4" and find_spec("av")):
        return format, False
    by_writer = writer.isAvailable()
    return "mp4" if by_writer and format == "mp4" else None, by_writer


def _nearest_format(path: Path) -> str:
    if path.suffix.lower() not in _NOT_VIDEO and find_spec("av"):
        return "mp4"
    return "webp" if path.suffix.lower() == ".webp" else "gif"
