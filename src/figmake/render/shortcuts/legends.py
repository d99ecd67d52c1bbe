"""Search for a legend's best place once in a draw, rather than twice."""

from functools import cache
from typing import Any

from matplotlib.legend import Legend

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.swapping import swapped


@shortcut(Legend, "draw")
def _draw(recorder: Recorder, ordinary: Ordinary, legend: Any, renderer: Any) -> None:
    with swapped(legend, _find_best_position=cache(legend._find_best_position)):
        ordinary(legend, renderer)
