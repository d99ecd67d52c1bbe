"""All that the drawing of an axis depends on, as keys."""

from typing import Any

import numpy as np
from matplotlib.axis import XAxis, YAxis
from matplotlib.spines import Spine
from matplotlib.transforms import TransformNode

from figmake.render.display_list.cache import DrawCache
from figmake.render.state import Key, is_matplotlib_class

_NOT_GEOMETRY = {"_stale", "_projection_init", "ignore_existing_data_limits"}


def ticker_key(cache: DrawCache, axis: Any) -> Key | None:
    """A key for what decides the ticks' places and labels, unless that may have hidden state."""
    if not is_matplotlib_class(type(axis)):
        return None
    minor = cache.key(axis.minor)
    return minor and cache.key(axis.major, also=minor)


def axis_key(cache: DrawCache, axis: Any) -> Key | None:
    axes = axis.axes
    if not is_matplotlib_class(type(axes)):
        return None
    name = axis._get_axis_name()
    aligned = axes.figure._align_label_groups.get(name)
    group = aligned.get_siblings(axes) if aligned and axes in aligned else []
    # Aligned labels keep clear of each other's ticks.
    others = [other._axis_map[name] for other in group if other is not axes]
    # Asking for the ticks makes the first, the model for the rest, if there is none yet.
    views = [(len(a.majorTicks), len(a.minorTicks), a.get_view_interval()) for a in (axis, *others)]
    if type(axis) not in (XAxis, YAxis):
        return cache.key(axis, views, others, _geometry(axes), also=axis)
    spines = spines_of(axis)
    if any(type(spine) is not Spine or spine.axis is not axis for spine in spines):
        return None
    for spine in spines:
        spine._adjust_location()
    # The label and the offset text keep clear of these, visible or not.
    outlines = [
        (spine._path.vertices, spine._transform, spine._position, spine._patch_type)
        for spine in (*spines, *filter(None, [axes.spines.get("outline")]))
    ]
    return cache.key(axis, views, others, axes.bbox, outlines)


def spines_of(axis: Any) -> list[Any]:
    sides = ("bottom", "top") if axis.axis_name == "x" else ("left", "right")
    return [spine for side in sides if (spine := axis.axes.spines.get(side))]


def _geometry(axes: Any) -> list[Any]:
    """The projection of polar or 3D axes, whose axis objects read much of it."""
    kinds = TransformNode, np.ndarray, float, int, str, tuple
    return [
        value
        for name, value in vars(axes).items()
        if isinstance(value, kinds) and "dataLim" not in name and name not in _NOT_GEOMETRY
    ]
