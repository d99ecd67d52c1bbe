"""Tell a picture of nothing but empty axes."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.spines import Spine

from figmake.render.display_list.recorder import Recorder


def is_blank(recording: Recorder) -> bool:
    return not recording.direct and all(
        isinstance(artist, Axes | Axis | Spine | SubFigure) for artist, _ in recording.by_artist()
    )
