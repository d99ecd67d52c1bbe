"""Tell which files in a repository draw figures, and which write the data for those."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.discovery import is_notebook
from figmake.project.files import is_tools_folder
from figmake.project.git import Git
from figmake.starter.reading import Code, forget_files, read_code

MAX_FILES = 5_000

_PLOTTING_LIBRARIES = {"matplotlib", "mpl_toolkits", "pylab", "seaborn"}
_MAKES_A_PICTURE = {"show", "pause", "grab_frame", "FuncAnimation", "ArtistAnimation"}
# In a notebook, to draw is to show.
_DRAWS = re.compile(
    r"\w*plot\w*|figure|subplots?|imshow|hist|scatter|bar|contourf?|heatmap|pcolor\w*"
)
_NOT_SEARCHED = ("test", "tests", "site-packages")
_FILE_NAME = re.compile(r"[^/]*\w[^/]*\.\w+|\*\.\w+")


@dataclass
class Survey:
    scenes: list[Code] = field(default_factory=list)
    experiments: list[Code] = field(default_factory=list)
    needs: dict[Path, list[Path]] = field(default_factory=dict)
    left_alone: dict[Path, str] = field(default_factory=dict)  # the other files, with the reason


def survey(root: Path) -> Survey:
    """Reads, and runs nothing."""
    forget_files()
    found, others = Survey(), []
    paths = _candidates(root)
    for path in paths:
        pair = (
            next(
                (
                    one
                    for one in paths
                    if one != path and one.with_suffix(".ipynb") == path and is_notebook(one)
                ),
                None,
            )
            if path.suffix == ".ipynb"
            else None
        )
        if pair:
            found.left_alone[path] = f"is paired with {pair.name}"
        elif (code := read_code(path, root)) is None:
            found.left_alone[path] = "cannot be read as Python"
        elif not _draws(code):
            found.left_alone[path] = "does not itself show or save a figure"
            others += [] if code.obstacle else [code]
        elif code.obstacle:
            found.left_alone[path] = code.obstacle
        else:
            found.scenes.append(code)
    _add_writers(found, others)
    return found


def _candidates(root: Path) -> list[Path]:
    paths = []
    for path in _files_below(root):
        paths.append(path)
        if len(paths) > MAX_FILES:
            raise FigmakeError(
                f"{root} holds more than {MAX_FILES:,} Python files and notebooks. "
                "Name the folder with the figure scripts, or a new one."
            )
    names = {path: path.relative_to(root).as_posix() for path in paths}
    ignored = Git(root).uncommitted(names.values()) if (root / ".gitignore").exists() else set()
    return sorted(
        (path for path in paths if names[path] not in ignored), key=lambda p: (len(p.parts), p)
    )


def _files_below(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        # An environment, or another repository.
        if folder != str(root) and (
            is_tools_folder(folder, [*inner, *names]) or ".git" in [*inner, *names]
        ):
            inner.clear()
            continue
        inner[:] = [name for name in inner if name[0] not in "._" and name not in _NOT_SEARCHED]
        for path in (Path(folder, name) for name in names if name[0] not in "._"):
            if not path.name.startswith("test_") and (path.suffix == ".py" or is_notebook(path)):
                yield path


def _draws(code: Code) -> bool:
    if (
        code.is_notebook
        and code.libraries & {*_PLOTTING_LIBRARIES, "pandas"}
        and any(map(_DRAWS.fullmatch, code.names))
    ):
        return True
    return "savefig" in code.names or bool(
        code.names & _MAKES_A_PICTURE and code.libraries & _PLOTTING_LIBRARIES
    )


def _add_writers(found: Survey, others: list[Code]) -> None:
    """Whatever writes a file whose name a step spells out, and does not write itself."""
    writers = [
        (code, names) for code in [*found.scenes, *others] if (names := _file_names(code.written))
    ]
    readers = list(found.scenes)
    for reader in readers:
        wanted = _file_names(reader.texts) - _file_names(reader.written)
        for name in sorted(wanted):
            makers = [
                writer
                for writer, names in writers
                if writer.path not in reader.helpers
                and any(_may_be_one(name, other) for other in names)
            ]
            # Two chapters may each have a data.csv. The nearest writer is then the one.
            nearness = {
                maker.path: len(os.path.commonpath([maker.path, reader.path])) for maker in makers
            }
            for maker in (one for one in makers if nearness[one.path] == max(nearness.values())):
                if maker not in readers:
                    readers.append(maker)
                    found.experiments.append(maker)
                    del found.left_alone[maker.path]
                if maker in found.experiments and reader.path not in _upstream(found, maker.path):
                    found.needs.setdefault(reader.path, []).append(maker.path)


def _upstream(found: Survey, path: Path) -> list[Path]:
    paths = [path]
    for one in paths:
        paths += (need for need in found.needs.get(one, ()) if need not in paths)
    return paths


def _file_names(texts: frozenset[str]) -> set[str]:
    return {
        name
        for text in texts
        if _FILE_NAME.fullmatch(name := text.rpartition("/")[2])
        and " " not in name.rpartition(".")[2]
        and name[0] != "."
        and not name.startswith("*.")
    } | {"/".join(text.split("/")[-2:]) for text in texts if re.search(r"\w/\*\.\w+$", text)}


def _may_be_one(first: str, second: str) -> bool:
    if ("/" in first and "/" not in second) or ("/" in second and "/" not in first):
        first, second = first.rpartition("/")[2], second.rpartition("/")[2]
    return fnmatchcase(first, second) or fnmatchcase(second, first)


def working_folder(code: Code, root: Path) -> Path:
    """Its own folder, unless more of the paths that it spells out fit one above it."""

    def fit(folder: Path) -> int:
        paths = (text for text in code.texts if re.fullmatch(r"[^*/\n\0][^\n\0]{0,200}", text))
        known = (
            path.partition("*")[0].rpartition("/")[0] for path in code.texts if "\0" not in path
        )
        starts = [start for start in known if re.search(r"\w", start) and start[0] != "/"]
        return sum(os.path.exists(folder / path) for path in [*paths, *starts] if path.strip("./"))

    folders = [up for up in code.path.parents if up.is_relative_to(root)]
    return folders[0] if code.is_notebook else max([folders[0], root, *folders], key=fit)
