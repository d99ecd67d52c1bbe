"""The matplotlib backend that stands in for every screen: Agg, with windows that are recorded."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

if TYPE_CHECKING:
    from figmake.capture.screen import Screen

screen: Screen = None  # type: ignore[assignment]  # set for the length of a capture


class _NoWindow:
    """Takes whatever a script says to its window or toolbar, such as `window.showMaximized()`."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **options: object) -> Self:
        return self

    def __bool__(self) -> bool:
        return False


class FigureManager(FigureManagerBase):
    window = frame = _NoWindow()

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None, **_: object) -> None:
        screen.show_all(block)

    def show(self) -> None:
        screen.show([self.canvas.figure], blocking=False)

    def destroy(self) -> None:
        screen.close(self.canvas.figure)


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
    get_tk_widget = window = _NoWindow()

    def draw(self) -> None:
        with screen.drawing(self.figure):
            super().draw()  # type: ignore[no-untyped-call]

    def blit(self, bbox: object = None) -> None:
        screen.redrawn.add(self.figure)

    def flush_events(self) -> None:
        screen.refresh(self.figure)

    def start_event_loop(self, timeout: float = 0) -> None:
        screen.pause([self.figure], max(timeout, 0) or 1)
