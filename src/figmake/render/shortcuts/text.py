"""Reuse the layout and the marks of text."""

from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Annotation, Text

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, reuse, shortcut, units_of
from figmake.render.state import Key

_LAYOUT_INPUTS = (
    *("_text", "_horizontalalignment", "_verticalalignment", "_multialignment", "_linespacing"),
    *("_rotation_mode", "_usetex", "_parse_math", "_features", "_language"),
)


def font_of(properties: Any) -> object:
    """A font's description by value. Its own equality compares only hashes."""
    return tuple([tuple(v) if type(v) is list else v for v in vars(properties).values()])


@shortcut(Text, "_get_layout")
def _layout(recorder: Recorder, ordinary: Ordinary, text: Any, renderer: Any) -> Any:
    if type(text) not in (Text, Annotation) or text._wrap or "get_text" in vars(text):
        return ordinary(text, renderer)
    inputs = map(vars(text).get, _LAYOUT_INPUTS)
    key = "layout", font_of(text._fontproperties), text.get_rotation(), text.figure.dpi, *inputs
    return recorder.cache.result(key, lambda: ordinary(text, renderer))


def draw_words(recorder: Recorder, text: Any, renderer: Any) -> None:
    """Draw a text without looking in the cache, since it has most likely moved."""
    recorder.cache.expect_change(id(text))
    text.draw(renderer)


@shortcut(Text, "draw")
def _draw(recorder: Recorder, ordinary: Ordinary, text: Any, renderer: Any) -> None:
    def draw() -> None:
        start = len(recorder.marks)
        ordinary(text, renderer)
        recorder.bind_words(text.get_text(), max(start, recorder.after_patch))

    def find_key() -> Key | None:
        room = text.figure.bbox if text._wrap else None
        owner = text._bbox_patch and text  # Its draw also places its box.
        return recorder.cache.key(text, room, units_of(text), also=owner)

    is_plain = type(text) is Text
    if not is_plain:
        draw()
    elif text._visible and text._text:
        text._renderer = renderer
        reuse(recorder, id(text), find_key, draw)
    else:
        ordinary(text, renderer)


@shortcut(RendererAgg, "close_group")
def _close_group(recorder: Recorder, ordinary: Ordinary, renderer: Any, name: str) -> None:
    if name == "patch":  # Such as the box behind a text, which is no part of its words.
        recorder.after_patch = len(recorder.marks)
