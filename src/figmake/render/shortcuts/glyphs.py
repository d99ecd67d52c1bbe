"""Reuse the shaping of strings and the bitmaps of glyphs.

From 3.11 on, matplotlib renders each glyph anew at its fractional position. Moved by whole pixels,
it has the same bitmap.
"""

from typing import Any, NamedTuple

from matplotlib.backends.backend_agg import RendererAgg

from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.shortcuts.text import font_of
from figmake.render.swapping import swapped

_SUBPIXELS = 64
_MOST_PIXELS = 64  # Thousands of larger glyphs would take too much memory.


class _Bitmap(NamedTuple):
    buffer: Any
    left: int
    top: int


class _RememberingFont:
    """The part of a FreeType font that Agg's renderer uses to draw a glyph."""

    def __init__(self, font: Any, cache: DrawCache) -> None:
        self._font = font
        self._cache = cache

    def set_size(self, *size: float) -> None:
        self._size = size

    def _set_transform(self, matrix: Any, position: list[int]) -> None:
        self._matrix, self._position = matrix, position

    def _render_glyph(self, *glyph: Any) -> _Bitmap:
        (x, x_part), (y, y_part) = (divmod(at, _SUBPIXELS) for at in self._position)

        def render() -> _Bitmap:
            self._font.set_size(*self._size)
            self._font._set_transform(self._matrix, [x_part, y_part])
            bitmap = self._font._render_glyph(*glyph)
            return _Bitmap(bitmap.buffer.copy(), bitmap.left, bitmap.top)

        key = self._font, self._size, self._matrix.tobytes(), x_part, y_part, glyph
        points, dpi = self._size
        is_small = points * dpi / 72 <= _MOST_PIXELS
        buffer, left, top = self._cache.result(key, render) if is_small else render()
        return _Bitmap(buffer.copy(), left + x, top + y)


def _draw_text(
    recorder: Recorder,
    ordinary: Ordinary,
    renderer: Any,
    gc: Any,
    x: float,
    y: float,
    s: str,
    prop: Any,
    angle: float,
    ismath: bool = False,
    mtext: Any = None,
) -> None:
    cache = recorder.cache

    def shape() -> tuple[list[Any], list[Any]]:
        shaped: list[Any] = []
        rules: list[Any] = []

        def keep(gc: Any, x: float, y: float, angle: float, glyphs: Any, boxes: Any) -> None:
            shaped.extend((_RememberingFont(font, cache), *rest) for font, *rest in glyphs)
            rules.extend(boxes)

        with swapped(renderer, _draw_text_glyphs_and_boxes=keep):
            ordinary(renderer, gc, x, y, s, prop, angle, ismath, mtext)
        return shaped, rules

    script = mtext and (mtext.get_fontfeatures(), mtext.get_language())
    key = "shape", s, font_of(prop), ismath, script, gc.get_antialiased()
    renderer._draw_text_glyphs_and_boxes(gc, x, y, angle, *cache.result(key, shape))


if hasattr(RendererAgg, "_draw_text_glyphs_and_boxes"):
    shortcut(RendererAgg, "draw_text")(_draw_text)
