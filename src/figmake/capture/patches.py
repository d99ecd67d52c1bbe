"""Every change that a capture makes to matplotlib and to Python."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib import animation
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.registry import backend_registry

from figmake.capture import backend, sizing, waiting
from figmake.capture.context import CaptureContext
from figmake.capture.fonts import missing_glyph_listeners
from figmake.capture.journal import Journal
from figmake.capture.movies import Movies
from figmake.capture.options import is_picture_name
from figmake.capture.playback import open_figures
from figmake.capture.screen import FILE_BACKENDS, Screen
from figmake.capture.stills import StillSaver
from figmake.errors import FigmakeError, did_you_mean
from figmake.patching import Patches, Wrapper
from figmake.render import theme_rc
from figmake.user_code import as_prefixes, callers, unobserved

Stock = Callable[..., Any]
_NOT_THE_CAUSE = ("matplotlib", "mpl_toolkits", "figmake", "contextlib")


class FigureCapture:
    def __init__(self, context: CaptureContext) -> None:
        self._context = context
        self.screen = Screen(context)
        self._stills = StillSaver(context, self.screen)
        self._movies = Movies(context, self.screen)

    def table(self) -> dict[str, Wrapper]:
        screen, movies = self.screen, self._movies
        return {
            # Whichever backend a script asks for, no window opens.
            "matplotlib.backends.registry:backend_registry.load_backend_module": _load_backend,
            "matplotlib.pyplot:pause": lambda _, interval: screen.pause(open_figures(), interval),
            "matplotlib.pyplot:ioff": self._leave_interactive_mode,
            "matplotlib.pyplot:savefig": self._save_current,
            "matplotlib.figure:Figure.savefig": self._stills.savefig,
            "matplotlib.animation:Animation.__init__": self._create_animation,
            "matplotlib.animation:AbstractMovieWriter.__getattribute__": movies.writer_method,
            "matplotlib.animation:MovieWriterRegistry.__getitem__": _find_writer,
            "matplotlib._api:warn_external": _warn_at_the_scripts_line,
            "matplotlib.font_manager:_log.warning": partial(_log_once, set()),
            **missing_glyph_listeners(self._lacks_glyph),
            "time:sleep": partial(waiting.sleep, screen),
            "builtins:input": partial(waiting.ask, screen),
        }

    def install(self, patches: Patches, *, keep_backend: bool) -> None:
        options = self._context.options
        with unobserved():
            self._context.ignored += as_prefixes(matplotlib.get_cachedir())
        if options.theme:
            patches.enter_context(matplotlib.rc_context(theme_rc(options.colors)))
        _use_styles(options.root, options.variant.style)
        if options.variant.width or options.variant.height:
            patches.apply(sizing.Sizer(self._context).table())
        patches.set(backend, "screen", self.screen)
        patches.apply(self.table())
        chosen = matplotlib.rcParams._get_backend_or_none()  # type: ignore[attr-defined]
        is_kept = chosen and (keep_backend or chosen.lower() in FILE_BACKENDS)
        patches.callback(plt.switch_backend, "agg")
        patches.callback(Gcf.destroy_all)
        patches.callback(self.abort)
        plt.switch_backend(chosen if is_kept else f"module://{backend.__name__}")

    def after_fork(self) -> None:
        self.screen.forget()
        self._stills.forget()
        self._movies.open.clear()

    def finish(self) -> None:
        self._movies.finish()
        self.screen.finish()

    def show_what_is_left(self) -> None:
        """Show the open figures if the script showed and saved none, and log what went unused."""
        if open_figures() and not self._context.options.outputs:
            with unobserved():
                journal = Journal.read(self._context.folder)
            wrote = any(map(is_picture_name, journal.written))
            if not (wrote or journal.saved or journal.shown):
                self.screen.show(open_figures(), blocking=True)
        if self._context.options.split > 1 and not self._context.splits:
            self._context.note(
                "Nothing was split. That takes a FuncAnimation or an ArtistAnimation, in a format "
                "that figmake encodes."
            )
        if self.screen.unplayed:
            self._context.log("unplayed", len(self.screen.unplayed))

    def abort(self) -> None:
        self._movies.abort()
        self.screen.abort()

    def _lacks_glyph(self, character: str) -> None:
        is_left_to_the_browser = matplotlib.rcParams["svg.fonttype"] == "none"
        self._context.log("glyph", character, is_left_to_the_browser)

    def _leave_interactive_mode(self, stock: Stock) -> object:
        if plt.isinteractive():
            self.screen.show_all()
        return stock()

    def _save_current(self, stock: Stock, *arguments: Any, **options: Any) -> None:
        if self.screen.closed_by_show and not Gcf.figs:  # as it would work with no display
            self.screen.closed_by_show[-1].savefig(*arguments, **options)
        else:
            stock(*arguments, **options)

    def _create_animation(self, stock: Stock, created: Any, /, *rest: Any, **named: Any) -> None:
        stock(created, *rest, **named)
        self.screen.add_animation(created)


def _use_styles(root: Path, styles: tuple[str, ...]) -> None:
    for style in styles:
        try:
            plt.style.use(root / style if (root / style).is_file() else style)
        except OSError as error:
            hint = did_you_mean(
                style, [*plt.style.available, *(file.name for file in root.glob("*.mplstyle"))]
            )
            raise FigmakeError(
                f"A variant's style '{style}' is neither a file nor one of matplotlib's.{hint}"
            ) from error


def _load_backend(stock: Stock, name: str) -> Any:
    if name.lower() in FILE_BACKENDS:
        return SimpleNamespace(**{**vars(stock(name)), "show": backend.FigureManager.pyplot_show})
    if name.lower() not in backend_registry.list_builtin():  # type: ignore[no-untyped-call]
        with suppress(ImportError):  # another package's, which may draw in a way of its own
            if not stock(name).FigureCanvas.required_interactive_framework:
                return stock(name)
    return backend


def _find_writer(stock: Stock, registry: Any, name: str) -> Any:
    """Look up a writer even if its program is not installed, since figmake encodes for it."""
    return registry._registered.get(name, animation.FFMpegWriter)


def _log_once(said: set[str], stock: Stock, *message: Any, **options: Any) -> None:
    """Log each message only once. A missing font is reported anew for each text in each frame."""
    if repr(message) not in said:
        said.add(repr(message))
        stock(*message, **options)


def _warn_at_the_scripts_line(stock: Stock, message: Any, category: Any = None) -> None:
    level = 2
    for frame in callers():
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_CAUSE:
            break
        level += 1
    warnings.warn(message, category, level)
