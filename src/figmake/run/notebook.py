"""Run a notebook's cells through IPython, as Jupyter would with inline figures."""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from figmake.capture.session import Capture
from figmake.errors import FigmakeError, LoopStopped
from figmake.project.notebooks import Cell
from figmake.run.resuming.cells import CellPauses
from figmake.run.resuming.keeper import Keeper
from figmake.user_code import unobserved


class _Compiler(CachingCompiler):
    file = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """Name a cell's code `file`, only once: a magic may run code of its own within the cell."""
        file, self.file = self.file, ""
        return file or str(super().get_code_name(raw_code, transformed_code, number))


class _Publisher(DisplayPublisher):
    on_clear: Callable[[bool], object]

    def clear_output(self, wait: bool = False) -> None:
        self.on_clear(wait)


class _Display(DisplayHook):
    def write_output_prompt(self) -> None:
        pass


class _Shell(InteractiveShell):
    system = InteractiveShell.system_raw
    capture: Capture
    is_inline = True
    shown_error: BaseException | None = None
    # Given a cell's name and statements, and how many have run, it returns those to go on with.
    between: Callable[[str, list[ast.stmt], int], list[ast.stmt]] | None = None

    async def run_ast_nodes(
        self,
        nodelist: Any,
        cell_name: str,
        interactivity: str = "last_expr",
        *rest: Any,
        **named: Any,
    ) -> Any:
        """Run a cell's statements one by one, as IPython does, and call `between` after each."""
        run, done = super().run_ast_nodes, 0
        if not self.between:
            return await run(nodelist, cell_name, interactivity, *rest, **named)
        while done < len(nodelist):
            is_shown = interactivity == "all" or done == len(nodelist) - 1
            mode = interactivity if is_shown else "none"
            if await run(nodelist[done : done + 1], cell_name, mode, *rest, **named):
                return True
            done += 1
            nodelist = self.between(cell_name, nodelist, done)
        return False

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        """Whichever backend `%matplotlib` asks for, it gets figmake's."""
        self.is_inline = gui in (None, "auto", "inline")
        settings = _inline_settings(self).get("rc", {}) if self.is_inline else {"interactive": True}
        self.capture.use_screen(settings)
        return gui or "inline", gui or "inline"

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Keep the error for the runner to report. `%run` and others show theirs, not raise it."""
        self.shown_error = sys.exc_info()[1]

    showsyntaxerror = showindentationerror = showtraceback


def run_cells(
    file: str,
    cells: list[Cell],
    capture: Capture,
    note_source: Callable[[str], object],
    keeper: Keeper | None,
) -> None:
    shell, index = _start_shell(capture), 0
    pauses = keeper and CellPauses(keeper, shell, file, cells, capture.context)
    shell.between = pauses and pauses.within_cell

    def is_used_later(animation: object) -> bool:
        return _is_used_later(shell, [other.source for other in cells[index + 1 :]], animation)

    while index < len(cells):  # A resumed run edits the list.
        if pauses:
            pauses.before_cell(index)
        capture.begin_cell(cells[index], _inline_options(shell), is_used_later)
        shell.compile.file = f"{file}, cell {cells[index].number}"
        result = shell.run_cell(cells[index].source, store_history=True)
        cell = cells[index]
        is_as_run = getattr(result.info, "raw_cell", None) == cell.source
        transformed = is_as_run and getattr(result.info, "transformed_cell", None)
        note_source(transformed or shell.transform_cell(cell.source))
        error = result.error_before_exec or result.error_in_exec or shell.shown_error
        shell.shown_error = None
        if isinstance(error, UsageError):
            raise FigmakeError(f"{os.path.basename(file)}, cell {cell.number}: {error}")
        if error and not (
            isinstance(error, LoopStopped) or (cell.may_fail and isinstance(error, Exception))
        ):
            raise error
        closes = shell.is_inline and _inline_settings(shell).get("close_figures", True)
        if closes or cell is cells[-1]:
            capture.end_cell(_inline_options(shell))
        if cell.source.lstrip().startswith("%%capture") and not cell.label:
            capture.clear_output(wait=False)
        index += 1


def _start_shell(capture: Capture) -> Any:
    """Start IPython without the user's profile and history, which no co-author has."""
    config = Config({"HistoryManager": {"enabled": False}})
    classes = {
        "compiler_class": _Compiler,
        "display_pub_class": _Publisher,
        "displayhook_class": _Display,
    }
    with unobserved():
        profile = tempfile.mkdtemp(dir=capture.context.folder)
        shell: Any = _Shell.instance(
            config=config, ipython_dir=profile, colors="nocolor", **classes
        )
        shell.extension_manager.load_extension("storemagic")  # as a kernel does
    shell.capture = capture
    shell.display_pub.on_clear = capture.clear_output
    shell.display_formatter.format = partial(_format, capture)
    return shell


def _format(capture: Capture, value: Any, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Capture a displayed figure or animation. Any other value is not kept, so not formatted."""
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__}
    if "matplotlib.figure.Figure" in kinds:
        capture.display(value)
    elif "matplotlib.animation.Animation" in kinds:
        value._repr_html_()
    return {}, {}


def _inline_settings(shell: Any) -> dict[str, Any]:
    return dict(shell.config.get("InlineBackend", {}))


def _inline_options(shell: Any) -> dict[str, Any]:
    """The `savefig` options with which Jupyter shows a figure."""
    given = _inline_settings(shell).get("print_figure_kwargs", {"bbox_inches": "tight"})
    return {"dpi": "figure", "facecolor": "auto", "edgecolor": "auto", "bbox_inches": False} | {
        key: value for key, value in given.items() if value is not None
    }


def _is_used_later(shell: Any, later: list[str], animation: object) -> bool:
    """Whether a later cell uses the animation before its variable is given another value."""
    for name in (name for name, value in shell.user_ns.items() if value is animation):
        uses = (
            re.search(rf"(?m)^[^#\n]*?(?<![\w.]){re.escape(name)}\b(\s*=(?!=))?", code)
            for code in later
        )
        if (first := next(filter(None, uses), None)) and not first[1]:
            return True
    return False
