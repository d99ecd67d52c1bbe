"""Pause a notebook between its cells and their statements, and go on with the edited one."""

import ast
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from figmake.capture.context import CaptureContext
from figmake.capture.endings import forget_source
from figmake.capture.source import user_trees
from figmake.project.notebooks import Cell, read_cells
from figmake.run.resuming.clocks import is_timing
from figmake.run.resuming.keeper import Keeper
from figmake.user_code import holding_warnings


class CellPauses:
    """Offers pauses between and within cells. On resuming, it changes `cells` in place."""

    def __init__(
        self, keeper: Keeper, shell: Any, file: str, cells: list[Cell], context: CaptureContext
    ) -> None:
        self._keeper, self._shell, self._context = keeper, shell, context
        self._file, self._cells = file, cells
        self._index = self._pictures_before = 0

    def before_cell(self, index: int) -> None:
        self._index, self._pictures_before = index, self._context.pictures_begun
        if index:
            place = f"cell {self._cells[index].number}"
            self._keeper.pause(
                self._file, place, lambda source, _: self._read(source), partial(self._is_timing, 0)
            )

    def within_cell(self, name: str, statements: list[ast.stmt], done: int) -> list[ast.stmt]:
        """Offer a pause after `done` statements, and return the statements, edited if resumed.

        There is none after a picture, whose name may depend on the cell's whole code.
        """
        cell, shell, revised = self._cells[self._index], self._shell, statements

        def revise(source: bytes, log: bytes) -> bool:
            nonlocal revised
            if not self._read(source):
                return False
            new = self._cells[self._index]
            (_, old_start), (revised, start) = (self._parse(one, name, done) for one in (cell, new))
            self._show_ipython(new, name)
            return start == old_start and len(revised) > done and new.number == cell.number

        is_plain = name == f"{self._file}, cell {cell.number}" and not shell.ast_transformers
        if (
            is_plain
            and done < len(statements)
            and self._context.pictures_begun == self._pictures_before
        ):
            place = f"cell {cell.number}, line {statements[done].lineno}"
            self._keeper.pause(self._file, place, revise, partial(self._is_timing, done))
        return revised

    def _is_timing(self, done: int) -> bool:
        """`done` counts the statements of the present cell that have run."""
        ran, to_run = list[ast.stmt](), list[ast.stmt]()
        for index, cell in enumerate(self._cells):
            with suppress(SyntaxError), holding_warnings():
                body = ast.parse(self._shell.transform_cell(cell.source)).body
                at = len(body) if index < self._index else done if index == self._index else 0
                ran += body[:at]
                to_run += body[at:]
        return is_timing(ran, to_run, user_trees(apart_from=self._file))

    def _read(self, source: bytes) -> bool:
        cells, index = read_cells(Path(self._file), source), self._index
        is_same = cells[:index] == self._cells[:index] and len(cells) > index
        self._cells[:] = cells
        return is_same

    def _parse(self, cell: Cell, name: str, done: int) -> tuple[list[ast.stmt], object]:
        """The cell's statements, and a summary of what has taken effect once `done` have run."""
        code = self._shell.transform_cell(cell.source)
        with holding_warnings() as warned:
            statements = self._shell.compile.ast_parse(code, filename=name).body
        lines, ran = code.split("\n"), statements[:done]
        said = [(words, line, lines[line - 1 : line]) for words, line in warned]
        return statements, (lines[: ran[-1].end_lineno], [*map(ast.dump, ran)], said, cell.label)

    def _show_ipython(self, cell: Cell, name: str) -> None:
        """Give IPython the edited cell, for tracebacks and for its check for a last semicolon."""
        shell, code = self._shell, self._shell.transform_cell(cell.source)
        forget_source(name)
        shell.compile.file = name
        shell.compile.cache(code, shell.execution_count, raw_code=cell.source)
        shell.history_manager.input_hist_parsed[-1] = code.rstrip("\n")
        shell.history_manager.input_hist_raw[-1] = cell.source.rstrip("\n")
        self._context.cell = cell
