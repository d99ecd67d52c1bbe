"""Stand in for Agg's rasteriser, and note its calls instead of painting."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partialmethod
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import Transform

from figmake.encode import Pixels
from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.calls import (
    Call,
    Mark,
    Words,
    calls_in,
    frozen,
    frozen_pen,
    paths_key,
    pen_settings,
    reach,
    union,
)
from figmake.render.display_list.clip_masks import ClipMasks
from figmake.render.display_list.painter import Surface
from figmake.render.state import Key, Reading, UnknownState, state_of

active: ContextVar["Recorder | None"] = ContextVar("recorder", default=None)


class Span(NamedTuple):
    """The marks `start` to `stop` were made by this child of a figure or axes."""

    artist: Artist
    start: int
    stop: int


class Recorder:
    """The marks of one draw, in order.

    Code that wants the pixels in the middle of a draw, such as a `draw_event` handler that blits,
    gets them: the marks so far are painted, and the rest of that draw is `direct`.
    """

    def __init__(self, renderer: Any, cache: DrawCache) -> None:
        self.renderer = renderer
        self.cache = cache
        self.marks: list[Mark] = []
        self.spans: list[Span] = []
        self.after_patch = 0
        self.templates: dict[object, list[Any]] = {}  # the calls of a tick's line, by its style
        self.direct = False
        # Whether something was drawn that is known to lag a draw behind, or else whose code may.
        self.lagging = False
        self.foreign = False
        self.size = int(renderer.width), int(renderer.height)
        self._agg = renderer._renderer

    @contextmanager
    def listening(self) -> Iterator[None]:
        token = active.set(self)
        self._connect(self)
        try:
            yield
        finally:
            self._connect(self._agg)
            active.reset(token)
        if not self.direct:
            self._pin_clip_masks()

    def is_recording(self, renderer: Any) -> bool:
        """Whether calls to `renderer` are recorded here: no filter is open and it is not muted."""
        return (
            renderer is self.renderer
            and renderer._renderer is self
            and "draw_path" not in vars(renderer)
        )

    def by_artist(self) -> Iterator[tuple[Any, list[int]]]:
        """Each artist, with the indices of the marks that it made itself and not by a child."""
        taken: set[int] = set()
        for artist, start, stop in self.spans:  # Children come before their parents.
            if own := [i for i in range(start, stop) if i not in taken]:
                yield artist, own
            taken.update(range(start, stop))

    def owner(self, index: int) -> Any:
        """The artist that made a mark, or None if it was drawn after the figure."""
        return next((span.artist for span in self.spans if span.start <= index < span.stop), None)

    def bind_words(self, string: str, start: int) -> None:
        """Merge the marks from index `start` on into one `Words` mark."""
        if calls := tuple(calls_in(self.marks[start:])):

            def words() -> Words:
                return Words(string, calls, union(call.area for call in calls))

            self.marks[start:] = [self.cache.intern((string, calls), words)]

    def go_direct(self) -> Any:
        if not self.direct:
            self._pin_clip_masks()
            self.paint()
            self.direct = True
            self._connect(self._agg)
        return self._agg

    def paint(self) -> Pixels:
        """Paint all the marks, on the figure's own canvas as `savefig` does."""
        pixels = np.asarray(self._agg)
        if not self.direct:
            surface = Surface(*self.size, self.renderer.dpi)
            surface.paint(self.marks)
            pixels[:] = surface.pixels
        return pixels

    def _pen(self, gc: Any) -> Any:
        """A frozen copy of a graphics context; equal ones are one object."""
        clip = None if gc._clippath is None else Key(state_of([gc._clippath], Reading()))
        return self.cache.intern((pen_settings(gc), clip), lambda: frozen_pen(gc, clip))

    def _pin_clip_masks(self) -> None:
        starts = {span.start for span in self.spans if isinstance(span.artist, Axes)}
        ClipMasks(self.cache).pin(self.marks, starts)

    def _connect(self, rasteriser: Any) -> None:
        self.renderer._renderer = rasteriser
        self.renderer._update_methods()

    def _note(self, method: str, gc: Any, *arguments: Any, **keywords: Any) -> None:
        values = tuple(
            [a.get_affine().get_matrix() if isinstance(a, Transform) else a for a in arguments]
        )
        try:
            pen = self._pen(gc)
            inputs, paths = [*values, *keywords.values()], None
            if method == "draw_path_collection":
                paths = paths_key(inputs.pop(1))
            value = method, pen, paths, state_of(inputs, Reading())
        except (UnknownState, TypeError, AttributeError):  # Agg may still know what to do.
            self._pass_on(method, gc, arguments, keywords)
            return

        def freeze() -> Call:
            copies = frozen(values)
            named = {name: frozen(each) for name, each in keywords.items()}
            area = reach(method, pen, copies, self.size[1], self.renderer.dpi)
            return Call(method, pen, copies, named, area)

        self.marks.append(self.cache.intern(value, freeze))

    def _pass_on(self, method: str, gc: Any, arguments: Any, keywords: Any) -> None:
        ordered = (*arguments, gc) if method == "draw_text_image" else (gc, *arguments)
        getattr(self.go_direct(), method)(*ordered, **keywords)

    # What follows is the interface of matplotlib's compiled rasteriser.

    draw_path = partialmethod(_note, "draw_path")
    draw_markers = partialmethod(_note, "draw_markers")
    draw_image = partialmethod(_note, "draw_image")
    draw_quad_mesh = partialmethod(_note, "draw_quad_mesh")
    draw_gouraud_triangles = partialmethod(_note, "draw_gouraud_triangles")

    def draw_path_collection(
        self, gc: Any, matrix: Any, paths: Any, *rest: Any, **named: Any
    ) -> None:
        if len(paths):
            self._note("draw_path_collection", gc, matrix, paths, *rest, **named)

    def draw_text_image(self, image: Any, x: int, y: int, angle: float, gc: Any) -> None:
        self._note("draw_text_image", gc, np.asarray(image), x, y, angle)

    def copy_from_bbox(self, bbox: Any) -> Any:
        return self.go_direct().copy_from_bbox(bbox)

    def restore_region(self, *arguments: Any) -> None:
        self.go_direct().restore_region(*arguments)

    def clear(self) -> None:
        self.go_direct().clear()

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(self.go_direct())
