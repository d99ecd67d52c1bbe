"""The capture of one process, which waits for the script to import matplotlib."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from figmake.capture.context import CaptureContext
from figmake.capture.file_events import FileEvent, watch_files
from figmake.errors import FigmakeError
from figmake.importing import when_imported
from figmake.patching import Patches
from figmake.supported import require_supported_matplotlib

if TYPE_CHECKING:
    from figmake.capture.patches import FigureCapture
    from figmake.project.notebooks import Cell


class Capture:
    def __init__(self, context: CaptureContext, patches: Patches) -> None:
        self.context = context
        self.figures: FigureCapture | None = None
        self._patches = patches
        self._is_used_later: Callable[[Any], bool] = lambda _: False

    def watch_files(self, others: Iterable[Callable[[FileEvent], object]] = ()) -> None:
        """Log each access to a file in the journal, after calling the listeners in `others`."""
        self.context.log("started", os.getpid(), self.context.folder.stat().st_ctime_ns)
        watch_files(self._patches, self.context.ignored, [*others, self.context.observe])
        self._patches.audit({"tempfile.mkstemp": lambda path: self.context.log("temporary", path)})

    def watch_figures(self) -> None:
        given_backend = os.environ.get("MPLBACKEND")
        # Building a figure makes thousands of objects, which the collector need not chase.
        self._patches.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(20_000)
        if "SOURCE_DATE_EPOCH" not in os.environ:  # the date in files such as `PdfPages`
            self._patches.set_variable("SOURCE_DATE_EPOCH", "0")

        def install(_: object) -> None:
            require_supported_matplotlib()
            from figmake.capture.patches import FigureCapture

            self.figures = FigureCapture(self.context)
            self.figures.screen.is_used_later = lambda animation: self._is_used_later(animation)
            by_script = os.environ.get("MPLBACKEND") != given_backend
            self.figures.install(self._patches, keep_backend=by_script)

        when_imported("matplotlib", install)

    def begin_cell(
        self, cell: Cell, options: dict[str, Any], is_used_later: Callable[[Any], bool]
    ) -> None:
        self.context.cell, self.context.shown_options = cell, options
        self._is_used_later = is_used_later
        if self.figures:
            self.figures.screen.begin_cell()

    def end_cell(self, options: dict[str, Any]) -> None:
        """Show the cell's figures with these `savefig` options, which the cell may have changed."""
        self.context.shown_options = options
        if self.figures:
            self.figures.screen.end_cell()

    def use_screen(self, settings: dict[str, Any]) -> None:
        """Go back to figmake's backend, with these rcParams."""
        import matplotlib

        matplotlib.use("module://figmake.capture.backend")
        matplotlib.rcParams.update(settings)  # type: ignore[arg-type]

    def display(self, figure: Any) -> None:
        if self.figures:
            self.figures.screen.show([figure], blocking=True)

    def clear_output(self, wait: bool) -> None:
        if self.figures:
            self.figures.screen.clear_output(wait)


def preload() -> None:
    """Do the slow first-time work of drawing, so that processes forked from this one need not."""
    try:
        require_supported_matplotlib()
    except FigmakeError:  # a script that draws is told so
        return
    from matplotlib.figure import Figure

    import figmake.capture.patches  # noqa: F401
    from figmake.render import FrameRenderer

    figure = Figure(figsize=(1, 1))
    figure.subplots().plot([0, 1])
    with FrameRenderer(figure) as renderer:
        renderer.draw()
