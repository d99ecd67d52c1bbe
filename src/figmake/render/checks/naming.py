"""Name an artist so that its author can find it."""

from typing import Any

from matplotlib.axis import Axis
from matplotlib.legend import Legend
from matplotlib.spines import Spine
from matplotlib.text import Annotation, Text

_KINDS = {"Line2D": "line", "Line3D": "line", "PathCollection": "scatter", "AxesImage": "image"}
FIGURE_LABELS = {"_suptitle": "title", "_supxlabel": "x label", "_supylabel": "y label"}


def is_title(artist: Any) -> bool:
    """Whether this is a title of an axes, or a title or label of a whole figure."""
    return isinstance(artist, Text) and _role(artist) not in ("text", "annotation")


def is_tick_label(owner: Any, string: str) -> bool:
    return isinstance(owner, Axis) and string != owner.label.get_text()


def name_words(owner: Any, string: str) -> str:
    """Describe a text, as in `the x label "time" of axes 2`.

    `owner` is the child of a figure or axes that drew it.
    """
    role = role_of_words(owner, string)
    line = " ".join(string.split())
    return f'the {role} "{line if len(line) <= 60 else line[:57] + "..."}"{where(owner)}'


def role_of_words(owner: Any, string: str) -> str:
    if isinstance(owner, Legend):
        return "legend entry"
    if not hasattr(owner, "axis_name"):
        return _role(owner)
    return f"{owner.axis_name} {'tick label' if is_tick_label(owner, string) else 'label'}"


def name_artist(artist: Any) -> str:
    """Such as `the line "sine" of axes 2`, or `line 3` if it has no label."""
    if isinstance(artist, Axis):
        return f"the {artist.axis_name} tick marks{where(artist)}"  # type: ignore[attr-defined]
    if isinstance(artist, Spine):
        return f"the {artist.spine_type} spine{where(artist)}"
    if isinstance(artist, Annotation):
        return f"the arrow of {name_words(artist, artist.get_text())}"
    kind = _KINDS.get(type(artist).__name__, type(artist).__name__)
    label = str(artist.get_label() or "_")
    if not label.startswith("_"):
        return f'the {kind} "{label}"{where(artist)}'
    parent = artist.axes or artist.figure
    siblings = parent.get_children() if parent else []
    alike = [sibling for sibling in siblings if type(sibling) is type(artist)]
    if len(alike) > 1 and artist in alike:
        return f"{kind} {alike.index(artist) + 1}{where(artist)}"
    return f"the {kind}{where(artist)}"


def _role(text: Any) -> str:
    if axes := text.axes:
        if text in (axes.title, axes._left_title, axes._right_title):
            return "title"
    else:
        for attribute, role in FIGURE_LABELS.items():
            if getattr(text.figure, attribute, None) is text:
                return f"figure {role}"
    return "annotation" if isinstance(text, Annotation) else "text"


def where(artist: Any) -> str:
    axes = artist.axes
    if axes is None or axes.figure is None:
        return ""
    every = axes.figure.figure.axes
    if axes not in every:
        return " of an inset"
    return f" of axes {every.index(axes) + 1}" if len(every) > 1 else ""
