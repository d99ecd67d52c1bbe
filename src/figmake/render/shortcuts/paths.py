"""Remember the extents of small curved paths: a scatter plot measures its marker at each draw."""

from typing import Any

from matplotlib.path import Path

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.state import Reading, state_of

_MOST_VERTICES = 64


@shortcut(Path, "get_extents")
def _extents(
    recorder: Recorder, ordinary: Ordinary, path: Any, transform: Any = None, **named: Any
) -> Any:
    if named or transform is None or not transform.is_affine or len(path) > _MOST_VERTICES:
        return ordinary(path, transform, **named)
    key = "extents", state_of((path.vertices, path.codes, transform.get_matrix()), Reading())
    return recorder.cache.result(key, lambda: ordinary(path, transform)).frozen()
