"""One animation on its way from figure to files, with its poster."""

from collections.abc import Mapping
from typing import Any

from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext
from figmake.capture.pictures import Picture, Rendition, poster_index
from figmake.capture.playback import Playback
from figmake.capture.renditions import draw_renditions, report_vanishing_ink
from figmake.encode import AnimationEncoder, Box, Pixels, check_limits, write_still
from figmake.encode.limits import beyond_players
from figmake.errors import FigmakeError
from figmake.render import Frame, FrameRenderer
from figmake.render.drawing import layout_held


class Recording:
    """Draws and encodes the frames of one animation.

    `draw` and `add` are apart because a frame's duration may be known only later.
    """

    def __init__(
        self,
        context: CaptureContext,
        figure: Figure,
        playback: Playback,
        formats: list[str] | None = None,
        dpi: Any = None,
    ) -> None:
        options, dpi = (
            context.options,
            context.options.variant.dpi or dpi or rcParams["savefig.dpi"],
        )
        self.figure = figure
        self.drawn = 0
        self.length = playback.length
        self._context = context
        self._playback = playback
        self._formats = options.animation_formats() if formats is None else formats
        self._picture = Picture(frames_drawn=0)
        self._savefig_kwargs = {"dpi": float(figure.dpi if dpi == "figure" else dpi)}
        self._renderer: FrameRenderer | None = None
        self._encoder: AnimationEncoder | None = None
        self._posters = [
            Rendition("poster", format, scale)
            for format in options.poster_formats()
            for scale in options.scales(format)
        ]
        self.poster_frame = self._find_poster_frame() if self._posters else None
        width, height = figure.get_size_inches() * self._savefig_kwargs["dpi"]
        check_limits(width=int(width), height=int(height), frames=playback.length or 1)

    def start_encoder(self) -> AnimationEncoder:
        if self._encoder is None:
            outputs = {format: self._context.draft(format) for format in self._formats}
            self._picture.files |= {Rendition("animation", name): outputs[name] for name in outputs}
            with self._context.doing("encoding"):
                self._encoder = AnimationEncoder(
                    outputs,
                    loop=self._playback.loop,
                    repeat_delay_ms=self._playback.repeat_delay_ms,
                )
        return self._encoder

    def draw(self, figure: Figure, savefig_kwargs: Mapping[str, Any] | None = None) -> Frame:
        self.figure, options = figure, self._context.options
        if self._renderer is None:
            self._savefig_kwargs.update(savefig_kwargs or {})
            self._renderer = FrameRenderer(
                figure,
                savefig_kwargs={**self._savefig_kwargs, "bbox_inches": False},
                verify=options.verify,
                check_ink=options.theme is not None,
            )
        frame = self._draw(self._renderer)
        if self.drawn == self.poster_frame:
            self._draw_poster(frame.pixels)
        return self.take(frame)

    def draw_apart(self, number: int) -> tuple[Frame, bool, bool]:
        """Draw a later frame in a fork.

        Returns the frame, whether it showed new problems, and whether it changed the layout.
        """
        renderer = self._renderer
        assert renderer
        problems, layout = renderer.cut_off + renderer.vanishing, renderer.layout
        frame = renderer.draw(self.figure, number)
        return frame, problems != renderer.cut_off + renderer.vanishing, layout != renderer.layout

    def take(self, frame: Frame) -> Frame:
        self._latest = frame
        self.drawn += 1
        self._context.frames_drawn += 1
        self._context.report_progress(self.drawn, self.length)
        return self._latest

    def add(self, pixels: Pixels, duration_ms: float, changed: Box | None) -> None:
        encoder, (height, width) = self.start_encoder(), pixels.shape[:2]
        is_film = not encoder.frames and "mp4" in self._formats
        if is_film and (warning := beyond_players(width, height, duration_ms)):
            self._context.note(warning)
        with self._context.doing("encoding"):
            encoder.add(pixels, duration_ms, changed)
        self._picture.frames_drawn += 1

    def finish(self) -> Picture:
        try:
            if self._renderer is not None:
                self._finish_poster(self._renderer)
                self._picture.problems = list(self._renderer.cut_off)
                report_vanishing_ink(self._context, self._renderer.vanishing)
            with self._context.doing("encoding"):
                self.start_encoder().close()
            self._picture.timeline = str(self.start_encoder().timeline)
        finally:
            self.abort()
        return self._picture

    def abort(self) -> None:
        if self._encoder is not None:
            self._encoder.abort()
        if self._renderer is not None:
            self._renderer.close()

    def _draw(self, renderer: FrameRenderer) -> Frame:
        with self._context.doing("drawing"):
            return renderer.draw(self.figure, self.drawn)

    def _find_poster_frame(self) -> int | None:
        """The index of the poster's frame, counted from the start. None if not known yet."""
        index, max_frames = self._context.options.poster_frame, self._context.options.max_frames
        if self.length:
            return poster_index(index, self.length)
        if index < -1:
            raise FigmakeError(
                f"The poster cannot be frame {index}, because the animation's length is not known "
                "in advance. Count from the start, or use -1 for the last frame."
            )
        return index if index >= 0 else max_frames and max_frames - 1

    def _draw_poster(self, pixels: Pixels) -> None:
        posters, self._posters = self._posters, []
        if len(posters) == 1:
            draft = self._picture.files[posters[0]] = self._context.draft("png")
            with self._context.doing("encoding"):
                write_still(pixels, draft)
            return
        with rc_context({"savefig.bbox": None}), layout_held(self.figure):
            options = {"savefig_kwargs": self._savefig_kwargs}
            draw_renditions(self._context, self._picture, self.figure, posters, **options)

    def _finish_poster(self, renderer: FrameRenderer) -> None:
        if not self._posters:
            return
        poster_index(self._context.options.poster_frame, self.drawn)
        pixels = self._latest.pixels.copy()
        if len(self._posters) > 1 and (self._draw(renderer).pixels != pixels).any():
            raise FigmakeError(
                "The script changes the figure after the last frame, before its poster can be "
                f"drawn. Name that frame by its number: poster_frame: {self.drawn - 1}."
            )
        self._draw_poster(pixels)
