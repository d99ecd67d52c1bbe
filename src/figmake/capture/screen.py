"""What a reader would have seen on screen, had there been one."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakKeyDictionary, WeakSet

from matplotlib import get_backend, is_interactive
from matplotlib._pylab_helpers import Gcf
from matplotlib.animation import Animation
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext
from figmake.capture.endings import running_loop
from figmake.capture.later_save import is_about_to_be_saved
from figmake.capture.loops import LoopGuard
from figmake.capture.pictures import Picture
from figmake.capture.playback import figure_of, open_figures, play
from figmake.capture.renditions import draw_still
from figmake.capture.sizing import fitted
from figmake.capture.source import animates_by_drawing, in_loop
from figmake.capture.window import Window
from figmake.project.notebooks import Cell
from figmake.render.drawing import layout_held
from figmake.render.redrawing import redrawing

FILE_BACKENDS = ("cairo", "pdf", "pgf", "ps", "svg")


class Screen:
    """Turns the script's shows, pauses and draws into pictures.

    An artist is `_covered` once a picture has it, so that no figure comes out twice.
    """

    def __init__(self, context: CaptureContext) -> None:
        self._context = context
        self.is_used_later: Callable[[Animation], bool] = lambda _: False  # by another cell
        self.forget()

    def forget(self) -> None:
        """Start anew, as a forked process must: what is being recorded is its parent's."""
        self.unplayed: list[Animation] = []
        self.redrawn: WeakSet[Figure] = WeakSet()  # by the script, since their last frame
        self.closed_by_show: list[Figure] = []  # the current one last
        self._windows: dict[object, Window] = {}  # by figure number
        self._in_movie: list[Figure] = []
        self._awaiting_save: list[Figure] = []  # shown, with an animation that was not played
        self._played: dict[Animation, Picture] = {}
        self._advanced: WeakSet[Animation] = WeakSet()  # by being played on screen
        self._just_saved: WeakSet[Figure] = WeakSet()  # as stills, and not `stale` until changed
        self._covered = WeakSet(part for figure in open_figures() for part in _contents(figure))
        self._stills: WeakKeyDictionary[Figure, tuple[Picture, WeakSet[Artist]]]
        self._stills = WeakKeyDictionary()
        self._guard = LoopGuard(self._context, only_endless=False)
        self._made_in: WeakKeyDictionary[Animation, Cell | None] = WeakKeyDictionary()
        self._cell_output: list[Picture] = []
        self._clears_output = False  # as soon as there is more

    def add_animation(self, animation: Animation) -> None:
        self.unplayed.append(animation)
        self._context.pictures_begun += 1
        self._made_in[animation] = self._context.cell

    def end_cell(self) -> None:
        """As Jupyter does, show the figures that have axes or lines, and close all."""
        if _has_no_windows():
            return
        figures = [figure for figure in open_figures() if figure not in self._in_movie]
        self.show([figure for figure in figures if figure.axes or figure.lines], blocking=True)
        for figure in figures:
            Gcf.destroy_fig(figure)
        for window in list(self._windows.values()):
            self._finish(window)
        self.closed_by_show = figures or self.closed_by_show
        for memory in (self._covered, self._stills, self._just_saved):
            memory.clear()

    def begin_cell(self) -> None:
        self._cell_output.clear()
        self._clears_output = False

    def clear_output(self, wait: bool) -> None:
        self._covered.clear()
        self._clears_output = wait
        while self._cell_output and not wait:
            self._context.log("withdrawn", self._cell_output.pop())

    def show_all(self, block: bool | None = None) -> None:
        blocking = not is_interactive() if block is None else block
        figures = [figure for figure in open_figures() if figure not in self._in_movie]
        by_use = [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]
        self.show(figures, blocking=blocking)
        # On a screen the call returns once the windows are closed. Under Agg there are none.
        if blocking and figures and not _has_no_windows():
            self.closed_by_show = [figure for figure in by_use if figure in figures]
            for figure in figures:
                Gcf.destroy_fig(figure)

    def show(self, figures: list[Figure], *, blocking: bool) -> None:
        for figure in figures:
            if (window := self._open(figure)) and blocking:
                if window.moved and self._has_changed(figure):
                    self._display(window, None)
                self._finish(window)
        if blocking and figures:
            self._guard.count_frame()

    def pause(self, figures: list[Figure], seconds: float) -> None:
        seconds = max(seconds, 0)
        end = time.monotonic() + seconds
        for figure in figures:
            if window := self._open(figure):
                self._display(window, seconds, pause=True)
        if not self._in_movie:
            self._guard.count_frame()
        if (loop := running_loop()) and loop.reads_clock:  # or it would make far more frames
            time.sleep(max(end - time.monotonic(), 0))

    def refresh(self, figure: Figure) -> None:
        if (window := self._open(figure)) and self._display(window, 0):
            self._guard.count_frame()

    def sleep(self, seconds: float) -> bool:
        """Add the seconds to what each open window shows. False if no window is open."""
        if self._context.activity != "script" or self._in_movie:
            return False
        self._show_interactive()
        windows = [window for window in self._windows.values() if not window.closed]
        frames = sum(self._display(window, seconds) for window in windows)
        if frames or (windows and (loop := running_loop()) and loop.endless):
            self._guard.count_frame()
        return bool(windows)

    @contextmanager
    def drawing(self, figure: Figure) -> Iterator[None]:
        """Wrap a draw that the script asks for, to speed it up and note it as a possible frame."""
        if self._context.activity != "script":
            yield
            return
        self._note_change(figure)
        with ExitStack() as stack:
            if self.is_recorded(figure):
                stack.enter_context(layout_held(figure))
            if not figure.canvas.callbacks.callbacks.get("draw_event"):  # these run the script
                stack.enter_context(self._context.doing("drawing"))
                stack.enter_context(redrawing(figure))
            yield
        self.redrawn.add(figure)
        if is_interactive() and figure.axes and in_loop():
            self._context.looked_ahead = True
            if animates_by_drawing():
                self.refresh(figure)

    def close(self, figure: Figure) -> None:
        window = self._windows.get(_number(figure))
        if window and window.figure is figure:
            window.closed = True
            if window.frames != 1:
                self._finish(window)

    def saved(self, figure: Figure, *, as_still: bool = False) -> None:
        """Note that the figure is in a file now, so that showing it unchanged adds no picture."""
        if as_still and self._context.cell and self._context.cell.label:
            return  # the label asks for a picture of that name
        contents = _contents(figure)
        self._covered.update(contents)
        self._just_saved.discard(figure)
        if figure in self._stills and set(self._stills[figure][1]) <= set(contents):
            self._context.log("withdrawn", self._stills.pop(figure)[0])
        if as_still and _number(figure) not in self._windows:
            figure.stale = False
            self._just_saved.add(figure)

    def is_recorded(self, figure: Figure) -> bool:
        window = self._windows.get(_number(figure))
        return figure in self._in_movie or bool(window and window.moved and not window.closed)

    def start_movie(self, animations: list[Animation], figure: Figure) -> None:
        self._in_movie.append(figure)
        self.unplayed = [other for other in self.unplayed if other not in animations]
        if any(animation in self._advanced for animation in animations):
            self._context.note(
                "An animation was played for show() and then again to be saved, so any state in "
                "its update function had moved on. To start afresh, save it before showing it."
            )
        manager = figure.canvas.manager
        if manager and figure in self.closed_by_show and not Gcf.has_fignum(manager.num):  # type: ignore[arg-type]
            Gcf.set_active(manager)  # for updates that draw with pyplot

    def end_movie(self, animations: list[Animation], figure: Figure, shown: Picture | None) -> None:
        """Note that a movie has ended, with its frames in a file or else in the picture `shown`."""
        self._in_movie.remove(figure)
        self.saved(figure)
        for animation in animations:
            if animation in self._played:
                self._context.log("withdrawn", self._played.pop(animation))
            if shown:
                self._played[animation] = shown
        if shown:
            cells = [self._context.cell, *map(self._made_in.get, animations)]
            shown.cell = next(
                (cell for cell in cells if cell and cell.label), cells[-1] or cells[0]
            )
            self._context.log("shown", shown)

    def finish(self) -> None:
        self._show_interactive()
        for figure in self._awaiting_save:
            self.play(figure)
        for window in list(self._windows.values()):
            self._finish(window)

    def abort(self) -> None:
        for window in self._windows.values():
            if window.recording:
                window.recording.abort()
        self.forget()

    def _has_changed(self, figure: Figure) -> bool:
        return figure.stale or figure in self.redrawn

    def _display(self, window: Window, seconds: float | None, *, pause: bool = False) -> bool:
        changed = self._has_changed(window.figure)
        self.redrawn.discard(window.figure)
        return window.display(seconds, changed=changed, pause=pause)

    def _show_interactive(self) -> None:
        if is_interactive():
            self.show(open_figures(), blocking=False)

    def _note_change(self, figure: Figure) -> None:
        if figure in self._just_saved and figure.stale:
            self._covered.difference_update(_contents(figure))
            self._just_saved.discard(figure)

    def _waiting(self, figure: Figure) -> list[Animation]:
        return [animation for animation in self.unplayed if figure_of(animation) is figure]

    def play(self, figure: Figure) -> None:
        if animations := self._waiting(figure):
            play(animations, self._context.note)
            self._advanced.update(animations)

    def _open(self, figure: Figure) -> Window | None:
        """The figure's window; None if what it shows is an `Animation`, or is being recorded."""
        if figure in self._in_movie or self._context.activity != "script":
            return None
        if animations := self._waiting(figure):
            # Playing it now would advance the state that its `save` starts from.
            self._context.looked_ahead = True
            if any(is_about_to_be_saved(one) or self.is_used_later(one) for one in animations):
                self._awaiting_save.append(figure)
            else:
                self.play(figure)
            return None
        self._note_change(figure)
        self._just_saved.discard(figure)
        window = self._windows.get(_number(figure))
        if window and (window.closed or window.figure is not figure):
            if window.can_go_on_with(figure):
                window.go_on_with(figure)
            else:
                self._finish(window)
        return self._windows.setdefault(_number(figure), Window(self._context, figure))

    def _finish(self, window: Window) -> None:
        figure, contents = window.figure, _contents(window.figure)
        if window.recording and window.moved:
            window.flush(window.recording)
            self._log_shown(window.recording.finish())
            self._guard.forget_finite_loops()
        else:
            if window.recording:
                window.recording.abort()
            if not self._waiting(figure) and not all(part in self._covered for part in contents):
                with fitted(self._context, figure, self._context.shown_options) as options:
                    self._log_shown(picture := draw_still(self._context, figure, None, options))
                self._stills[figure] = picture, WeakSet(contents)
        self._covered.update(contents)
        del self._windows[_number(figure)]

    def _log_shown(self, picture: Picture) -> None:
        if self._clears_output:
            self.clear_output(wait=False)
        if (cell := self._context.cell) is not None:
            picture.cell = cell
            self._cell_output.append(picture)
        self._context.log("shown", picture)


def _has_no_windows() -> bool:
    return get_backend().lower() in ("agg", *FILE_BACKENDS)


def _number(figure: Figure) -> object:
    return getattr(figure, "number", figure)


def _contents(figure: Figure) -> list[Artist]:
    """The artists that tell one picture on this figure from another."""
    parts = [part for part in figure.get_children() if part is not figure.patch]
    return [*parts, *(child for axes in figure.axes for child in axes.get_children())]
