"""What a script's text suggests that it may do. A needless yes only costs time."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.notebooks import read_cells
from figmake.run.task import Task

_IMPORTS = re.compile(r"(?m)(?:^|[;:])\s*(?:from\s+(\S+)\s+)?import\s+\(?([\w., ]+)")
_SCRIPTS = re.compile(r"""["']([^"'\n]+\.py)["']""")
_READ_ON_IMPORT = re.compile(r"\bMPL[A-Z]+|MATPLOTLIBRC|_THREADS\b|chdir|%cd")
_OUT_OF_SIGHT = re.compile(
    r"(?m)^\s*(!|%%)|subprocess|ctypes|\b(system|popen|spawn[lv]\w*|exec[lv]\w*)\("
)
# These write files only through Python, where figmake sees it.
_TRANSPARENT = {"figmake", "matplotlib", "mpl_toolkits", "numpy", "PIL", "scipy", "seaborn"}


@dataclass(frozen=True)
class Guesses:
    sets_import_variables: bool  # so NumPy and matplotlib must not be imported before it runs
    writes_out_of_sight: bool  # through a program or compiled code

    @classmethod
    def about(cls, task: Task) -> "Guesses":
        if task.kind == "command":
            return cls(sets_import_variables=True, writes_out_of_sight=True)
        files, texts, libraries = [task.folder / task.argv[0]], [], set()
        for file in files:
            texts.append(text := _code_in(file))
            folders = [file.parent, files[0].parent, *task.import_path, task.root]
            named = [folder / name for name in _SCRIPTS.findall(text) for folder in folders]
            for package, names in _IMPORTS.findall(text):
                members = [name.split()[0] for name in names.split(",") if name.strip()]
                modules = [f"{package}.{name}" for name in members] if package else members
                for module in modules:
                    own = [path for folder in folders for path in _files_of(module, folder)]
                    libraries |= set() if own else {module.partition(".")[0]}
                    named += own
            files += [path for path in dict.fromkeys(named) if path not in files and path.is_file()]
        source = "\n".join(texts)
        unknown = libraries - _TRANSPARENT - sys.stdlib_module_names
        return cls(
            bool(_READ_ON_IMPORT.search(source)), bool(unknown or _OUT_OF_SIGHT.search(source))
        )


def _code_in(file: Path) -> str:
    if file.suffix == ".ipynb":
        with suppress(FigmakeError):  # the run reports it
            return "\n".join(cell.source for cell in read_cells(file, file.read_bytes()))
    return file.read_text("utf-8", "replace")


def _files_of(module: str, folder: Path) -> list[Path]:
    """The files in `folder` of a dotted name's module and of its parent packages."""
    parts = module.strip(".").split(".")
    stems = [folder.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    paths = [path for stem in stems for path in (Path(f"{stem}.py"), stem / "__init__.py")]
    return [path for path in paths if path.is_file()]
