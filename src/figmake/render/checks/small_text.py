"""Find text that is set smaller than a journal allows. Subscripts go by their text's size."""

from collections.abc import Iterator

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from figmake.project.manifest import SMALL_TEXT


def small_text(figure: Artist, least: float) -> list[str]:
    """A message about the smallest text if it is under `least` points, or else an empty list."""
    texts = sorted((float(text.get_fontsize()), text.get_text()) for text in _texts(figure))
    if not texts or texts[0][0] > least - 0.005:
        return []
    size, words = texts[0]
    return [f'{SMALL_TEXT} {least:g} pt: "{words[:40]}" has {size:.3g} pt']


def _texts(artist: Artist) -> Iterator[Text]:
    if isinstance(artist, Text) and artist.get_text().strip() and artist.get_alpha() != 0:
        yield artist
    has_no_axis = isinstance(artist, Axes) and not artist.axison
    for child in artist.get_children():
        if child.get_visible() and not (has_no_axis and isinstance(child, Axis)):
            yield from _texts(child)
