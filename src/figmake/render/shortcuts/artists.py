"""Reuse the marks of the children of a figure or axes, where all that they read is known."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib import collections, contour, image, legend, lines, patches, spines, text
from matplotlib.axes._secondary_axes import SecondaryAxis
from matplotlib.colorbar import _ColorbarSpine
from matplotlib.offsetbox import AnnotationBbox
from matplotlib.table import Table
from matplotlib.transforms import Transform

from figmake.render.display_list.recorder import Recorder, Span
from figmake.render.shortcuts.shortcut import Ordinary, reuse, shortcut, units_of
from figmake.render.state import Key, is_matplotlib_class

# An artist whose draw leaves something behind, such as its own position or colours, has itself in
# its key: it is then reused only once it has been drawn in that state. Others share their marks.


def _line(recorder: Recorder, line: Any) -> Key | None:
    if line._invalidx or line._invalidy:
        return None
    projected = line._transformed_path
    # A long line draws only the part that is in view; `markevery` may measure the axes.
    view = line.axes and (line.axes.get_xbound() if line._subslice else None, line.axes.bbox)
    return recorder.cache.key(line, view, also=projected is None or bool(projected._invalid))


def _patch(recorder: Recorder, patch: Any) -> Key | None:
    return recorder.cache.key(patch, units_of(patch))


def _spine(recorder: Recorder, spine: Any) -> Key | None:
    spine._adjust_location()
    return recorder.cache.key(spine)


def _collection(recorder: Recorder, collection: Any) -> Key | None:
    if _will_autoscale(collection):
        return None
    return recorder.cache.key(collection, units_of(collection), also=collection)


def _image(recorder: Recorder, image: Any) -> Key | None:
    if _will_autoscale(image):
        return None
    return recorder.cache.key(image, image.get_transform(), image.axes.bbox, also=image)


def _will_autoscale(mappable: Any) -> bool:
    values = mappable.get_array()
    return values is not None and values.ndim < 3 and not mappable.norm.scaled()


def _legend(recorder: Recorder, legend: Any) -> Key | None:
    place = legend.get_bbox_to_anchor()
    if legend._loc == 0:  # "best" depends on everything else in the axes.
        place = legend._legend_box.get_window_extent(recorder.renderer)
    return recorder.cache.key(legend, place, also=legend)


def _annotation(recorder: Recorder, note: Any) -> Key | None:
    if note.axes is None or note.axes.name != "rectilinear" or _follows_another(note):
        return None
    axes = note.axes
    frames = axes.transData, axes.bbox, axes.patch, axes.figure.bbox
    return recorder.cache.key(note, frames, units_of(note), also=note)


def _follows_another(note: Any) -> bool:
    """Whether an annotation is placed by an artist or a function."""
    systems = note.xycoords, note.anncoords
    parts = [part for one in systems for part in (one if isinstance(one, tuple) else [one])]
    return not all(isinstance(part, str | Transform) for part in parts)


def _has_old_scale(secondary: Any) -> bool:
    """Whether a secondary axis has yet to take its parent's new scale.

    It does so only as it is drawn, after the title has been placed above it.
    """
    parent = secondary._parent._axis_map[secondary._orientation]
    return bool(parent.get_scale() != secondary._parentscale)


# Whether an artist, about to be drawn, may look different in a second draw.
_LAGS: dict[type, Callable[[Any], bool]] = {
    text.Annotation: _follows_another,
    AnnotationBbox: _follows_another,
    SecondaryAxis: _has_old_scale,
    Table: lambda table: True,  # It sizes its columns, and only then shrinks its text.
}

_PATCHES = (
    *(patches.Rectangle, patches.Circle, patches.Ellipse, patches.Wedge, patches.Polygon),
    *(patches.RegularPolygon, patches.PathPatch, patches.StepPatch, patches.FancyArrow),
    *(patches.FancyBboxPatch, patches.FancyArrowPatch),
)
_COLLECTIONS = (
    *(collections.PathCollection, collections.LineCollection, collections.PolyCollection),
    *(collections.PatchCollection, collections.QuadMesh, contour.QuadContourSet),
)

# By exact class: a subclass may draw anything. Text and axis objects have their own shortcuts.
_KEYS: dict[type, Callable[[Recorder, Any], Key | None]] = {
    lines.Line2D: _line,
    spines.Spine: _spine,
    _ColorbarSpine: _patch,
    image.AxesImage: _image,
    legend.Legend: _legend,
    text.Annotation: _annotation,
    **dict.fromkeys(_PATCHES, _patch),
    **dict.fromkeys(_COLLECTIONS, _collection),
}


@shortcut(image, "_draw_list_compositing_images")
def _draw_children(
    recorder: Recorder, ordinary: Ordinary, renderer: Any, parent: Any, artists: Any, *rest: Any
) -> None:
    if rest and rest[0] is False:  # Images are to be merged before they are drawn.
        ordinary(renderer, parent, artists, *rest)
        return
    for artist in artists:
        kind = type(artist)
        recorder.foreign |= not is_matplotlib_class(kind)
        if kind in _LAGS and artist._visible:
            recorder.lagging |= _LAGS[kind](artist)
        start = len(recorder.marks)
        if kind in _KEYS and artist._visible and recorder.is_recording(renderer):
            place = len(recorder.spans), kind, artist is parent.patch
            find_key = partial(_KEYS[kind], recorder, artist)
            reuse(recorder, place, find_key, partial(artist.draw, renderer))
        else:
            artist.draw(renderer)
        if artist is not parent.patch:  # The background counts as its parent's own.
            recorder.spans.append(Span(artist, start, len(recorder.marks)))


@shortcut(patches.Patch, "draw")
def _draw_patch(recorder: Recorder, ordinary: Ordinary, patch: Any, renderer: Any) -> None:
    """Reuse the marks of a figure's background, which it draws apart from its children."""
    is_plain = type(patch) is patches.Rectangle
    if is_plain and patch.figure is not None and patch is patch.figure.patch:
        find_key = partial(_patch, recorder, patch)
        reuse(recorder, id(patch), find_key, partial(ordinary, patch, renderer))
    else:
        ordinary(patch, renderer)
