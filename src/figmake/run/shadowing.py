"""Keep a file beside a script, such as csv.py, from shadowing a module that a library imports."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from traceback import walk_stack

from figmake.user_code import is_users, unobserved


class NeighbourGuard:
    """A finder for `sys.meta_path`. The user's own imports resolve as in plain Python."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        with unobserved():
            self._neighbours = {name.removesuffix(".py") for name in os.listdir(folder)}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self._neighbours or name in sys.builtin_module_names:
            return None
        callers = (frame for frame, _ in walk_stack(sys._getframe(1)))
        importer = next(
            f for f in callers if not f.f_globals.get("__name__", "").startswith("importlib")
        )
        if is_users(importer.f_code.co_filename):
            return None
        return PathFinder.find_spec(name, [place for place in sys.path if place != self._folder])
