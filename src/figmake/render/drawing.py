"""Record what `savefig` would draw of a figure, under the options that it would be given."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

import figmake.render.shortcuts  # noqa: F401
from figmake.errors import FigmakeError
from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.swapping import swapped

# matplotlib's own, whatever is patched over it later.
savefig = Figure.savefig

MAX_PIXELS = 400_000_000

# The options of `savefig` that bear on the pixels.
_OPTIONS = {"dpi", "facecolor", "edgecolor", "transparent"}
_CROP_OPTIONS = {"bbox_inches", "pad_inches", "bbox_extra_artists"}


def has_layout_engine(figure: Figure) -> bool:
    engine = figure.get_layout_engine()
    return bool(figure.axes) and engine is not None and type(engine) is not PlaceHolderLayoutEngine


@contextmanager
def layout_held(figure: Figure) -> Iterator[None]:
    with swapped(figure, _layout_engine=None):
        yield


class Drawing:
    """A figure and the options of a `savefig`. The layout engine runs only when asked to."""

    def __init__(self, figure: Figure, options: Mapping[str, Any], cache: DrawCache) -> None:
        self.figure = figure
        self.options = {name: options[name] for name in _OPTIONS & options.keys()}
        self._crop_options = {name: options.get(name) for name in _CROP_OPTIONS}
        self._cache = cache

    @property
    def dpi(self) -> float:
        dpi = self.options.get("dpi") or mpl.rcParams["savefig.dpi"]
        return getattr(self.figure, "_original_dpi", self.figure.dpi) if dpi == "figure" else dpi

    def size(self, crop: Bbox | None) -> tuple[int, int]:
        width, height = (crop or self.figure.bbox_inches).size
        return int(width * self.dpi), int(height * self.dpi)

    def canvas_size(self, crop: Bbox | None) -> tuple[int, int]:
        """As `size`, but rounded as this version of matplotlib rounds it."""
        return self._run(lambda renderer: None, crop).size

    def record(self, crop: Bbox | None) -> Recorder:
        figure = self.figure
        # With any engine, even a spent one, `savefig` draws twice. Most figures cannot tell.
        rehearses = figure.get_layout_engine() is not None
        if rehearses:
            for axes in figure.axes:
                axes._unstale_viewLim()  # type: ignore[attr-defined]
        recorder = self._run(figure.draw, crop)
        # `Animation.save` too draws each frame once before it grabs it.
        lags = recorder.lagging and (rehearses or figure.canvas.is_saving())
        if lags or (rehearses and (recorder.foreign or _has_draw_handlers(figure))):
            recorder = self._run(figure.draw, crop)
        return recorder

    def lay_out(self) -> None:
        """Run the layout engine once, as a draw does."""
        figure: Any = self.figure
        engine = figure.get_layout_engine()

        def execute(renderer: RendererAgg) -> None:
            figure._get_draw_artists(renderer)  # Applies the aspect ratios.
            with swapped(figure, _layout_engine=engine), suppress(ValueError):
                engine.execute(figure)

        self._run(execute, None)

    def find_crop(self) -> Bbox | None:
        """The part of the figure to show, in inches, if `bbox_inches` asks for one."""
        crop, padding = self._crop_options["bbox_inches"], self._crop_options["pad_inches"]
        if crop is None:
            crop = mpl.rcParams["savefig.bbox"]
        if crop != "tight":
            return crop or None
        figure, boxes = self.figure, []
        engine = figure.get_layout_engine()

        def measure(renderer: RendererAgg) -> None:
            figure.draw(renderer)
            extra = self._crop_options["bbox_extra_artists"]
            boxes.append(figure.get_tightbbox(renderer, bbox_extra_artists=extra))

        self._run(measure, None)
        if padding == "layout" and isinstance(engine, ConstrainedLayoutEngine):
            return boxes[0].padded(engine.get()["w_pad"], engine.get()["h_pad"])
        if padding in (None, "layout"):
            padding = mpl.rcParams["savefig.pad_inches"]
        return boxes[0].padded(padding)

    def _run(self, draw: Callable[[RendererAgg], object], crop: Bbox | None) -> Recorder:
        """Have `savefig` set the figure up, and call `draw` where it would call a file's writer."""
        figure = self.figure
        width, height = self.size(crop)
        if not 0 < width * height <= MAX_PIXELS:
            raise FigmakeError(
                f"A picture of {width:,} x {height:,} pixels is outside the limit of 1 to "
                f"{MAX_PIXELS:,} pixels in all. Change the figure's size or dpi."
            )

        def write(*arguments: Any, **keywords: Any) -> None:
            renderer = canvas.get_renderer()
            self._cache.check_settings(renderer.width, renderer.height, renderer.dpi)
            recorders.append(Recorder(renderer, self._cache))
            with layout_held(figure), recorders[0].listening():
                draw(renderer)

        recorders: list[Recorder] = []
        with (
            _agg_canvas(figure) as canvas,
            swapped(canvas, print_figmake=write),
            layout_held(figure),
        ):
            savefig(figure, "", format="figmake", bbox_inches=crop or False, **self.options)
        return recorders[0]


@contextmanager
def _agg_canvas(figure: Figure) -> Iterator[Any]:
    original = figure.canvas
    try:
        yield original if isinstance(original, FigureCanvasAgg) else FigureCanvasAgg(figure)
    finally:
        figure.canvas = original


def _has_draw_handlers(figure: Figure) -> bool:
    """Whether the figure has `draw_event` handlers, apart from an animation's own.

    That one does nothing while the figure is being saved.
    """
    handlers = (held() for held in figure.canvas.callbacks.callbacks.get("draw_event", {}).values())
    return any(getattr(handler, "__qualname__", "") != "Animation._start" for handler in handlers)


@shortcut(RendererAgg, "buffer_rgba")
def _read_pixels(recorder: Recorder, ordinary: Ordinary, renderer: RendererAgg) -> Any:
    recorder.go_direct()
    return ordinary(renderer)
