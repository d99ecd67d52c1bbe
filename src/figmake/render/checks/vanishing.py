"""Find ink that cannot be told from what is behind it."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgba
from matplotlib.legend import Legend
from matplotlib.spines import Spine

from figmake.render.checks.contrast import is_dark, luminance, stands_out
from figmake.render.checks.ink import Ink, covers_an_area, inks
from figmake.render.display_list.calls import Mark, pixel_box, union
from figmake.render.display_list.painter import Surface
from figmake.render.display_list.recorder import Recorder

# Ink of one colour is lost unless this share of it can be seen.
_LEAST_SHARE = 0.2
_MOST_SAMPLES = 4000
_SAME_COLOUR = 0.01


class InkCheck:
    """Paints each piece of ink alone, and compares it with what was painted before it.

    Of later frames it looks only at ink that has changed, and has either a new colour or one that
    would be lost on the bare figure or axes.
    """

    def __init__(self) -> None:
        self._before: set[Mark] = set()
        self._risky: dict[object, bool] = {}

    def inspect(self, recording: Recorder) -> dict[object, str]:
        """A message for each piece of ink that cannot be seen, under a key for dropping repeats."""
        suspects = [ink for ink in inks(recording) if self._is_suspect(ink)]
        self._before = set(recording.marks)
        if not suspects:
            return {}
        scene = _Scene(recording)
        messages: dict[object, str] = {}
        for ink in sorted(suspects, key=lambda ink: ink.start):
            if lost := scene.lost_colours(ink):
                # One message serves for all the labels of an axis or legend.
                several = isinstance(ink.owner, Axis | Legend)
                subject = (type(ink.owner), ink.is_words) if several else ink.name
                message = f"{ink.name} cannot be seen: it is {lost[0]} on {lost[1]}"
                messages.setdefault((subject, lost), message)
        return messages

    def _is_suspect(self, ink: Ink) -> bool:
        if self._before.issuperset(ink.marks):
            return False
        colours, panels = ink.colours, _panels(ink)
        key = type(ink.owner), colours, panels.tobytes()
        if key in self._risky:
            return self._risky[key] or not self._before
        self._risky[key] = not all(
            stands_out(np.array(c), panels, words=True).all() for c in colours
        )
        return True


class _Scene:
    """Paints a drawing bit by bit. Ink must be asked about in the order in which it was drawn."""

    def __init__(self, recording: Recorder) -> None:
        self._marks = recording.marks
        self._size = recording.size
        self._painted = 0
        self._alone, self._behind, self._areas = (
            Surface(*recording.size, recording.renderer.dpi) for _ in range(3)
        )
        for ground in (self._behind, self._areas):
            ground.pixels[:] = np.multiply(_page(), 255).round()

    def lost_colours(self, ink: Ink) -> tuple[str, str] | None:
        """The colours of the ink and its ground, if it is lost. Its opacity does not count."""
        earlier, self._painted = self._marks[self._painted : ink.start], ink.start
        self._behind.paint(earlier)
        self._areas.paint(filter(covers_an_area, earlier))
        colours, grounds, areas = self._samples(ink)
        if not len(colours):
            return None
        # Ink that goes over other ink of its own colour is not lost, nor a shape on its like.
        is_area = covers_an_area(ink.marks[0])
        seen = stands_out(colours, grounds, words=ink.is_words)
        seen |= stands_out(colours, _panels(ink)[-1] if is_area else areas, words=ink.is_words)
        # Of ink in several colours, such as a rim and a filling, one that shows is enough.
        mixed = np.ptp(colours, axis=0).max() > 0.1
        if seen.mean() >= _LEAST_SHARE or (seen.any() and (mixed or is_area)):
            return None
        colour, ground = (np.median(samples[~seen], axis=0) for samples in (colours, grounds))
        if _is_meant_to_be_faint(ink, colour, ground) or ink.is_halo(self._marks):
            return None
        return to_hex(tuple(colour)), to_hex(tuple(ground))

    def _samples(self, ink: Ink) -> list[Any]:
        """The colours of the three surfaces, at pixels that the ink covers well."""
        left, top, right, bottom = pixel_box(union(mark.area for mark in ink.marks), *self._size)
        layers = [
            s.pixels[top:bottom, left:right] for s in (self._alone, self._behind, self._areas)
        ]
        layers[0][:] = 0
        self._alone.paint(ink.marks)
        cover = layers[0][..., 3]
        rows, columns = np.nonzero((cover > cover.max(initial=0) // 2) & (layers[1][..., 3] > 127))
        some = slice(None, None, 1 + rows.size // _MOST_SAMPLES)
        return [layer[rows[some], columns[some], :3] / 255 for layer in layers]


def _page() -> tuple[float, float, float, float]:
    """What a transparent picture is taken to lie on: the background of the theme."""
    return to_rgba(mpl.rcParams["figure.facecolor"])


def _panels(ink: Ink) -> Any:
    """The background colours beneath the ink: its figure's and its axes', or else the page's."""
    panels = filter(None, [ink.owner.figure, ink.owner.axes])
    colours = [
        to_rgba(panel.patch.get_facecolor()) for panel in panels if panel.patch.get_visible()
    ]
    return np.array([colour[:3] for colour in colours if colour[3] > 0.5] or [_page()[:3]])


def _is_meant_to_be_faint(ink: Ink, colour: Any, ground: Any) -> bool:
    if ink.is_words:
        return False
    if isinstance(ink.owner, Axis | Spine):
        # A frame may merge with what it frames, or be hidden in the colour of the figure.
        outside = _panels(ink)[0]
        hidden = np.abs(colour - outside).max() < _SAME_COLOUR
        return bool(hidden or stands_out(colour, outside) or not is_dark(outside))
    if ink.filling is not None and stands_out(ink.filling, _panels(ink)[-1]):
        return True  # Only its rim shows, as with the empty bin of a histogram.
    # A shaded band lies between the ground and the ink; hard-coded ink lies beyond the ground.
    toward_ink = (luminance(colour) - luminance(ground)) * (1 if is_dark(ground) else -1)
    differs = np.abs(colour - ground).max() >= _SAME_COLOUR
    return bool(covers_an_area(ink.marks[0]) and toward_ink > 0 and differs)
