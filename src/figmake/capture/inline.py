"""`figmake.show`: an animation in a live notebook, through figmake's drawing and encoding."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt

from figmake.capture import backend
from figmake.capture.playback import figure_of, play_rate
from figmake.capture.writer import FigmakeWriter


def show_inline(animation: Any) -> None:
    ipython, figure = sys.modules.get("IPython"), figure_of(animation)
    if backend.screen:
        backend.screen.play(figure)
    elif ipython and hasattr(ipython.get_ipython(), "kernel"):
        from IPython.display import Image, display

        with TemporaryDirectory() as folder:
            animation.save(path := Path(folder, "shown.gif"), FigmakeWriter(play_rate(animation)))
            display(Image(path.read_bytes(), format="gif"))  # type: ignore[no-untyped-call]
    else:
        plt.show()
    plt.close(figure)  # or else the cell would show its last frame too
