"""Tell which files in a repository draw figures, and which write the data for those."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from figmake.build.snakefile import SNAKEFILES
from figmake.capture.options import is_picture_name
from figmake.errors import FigmakeError
from figmake.project.discovery import is_notebook
from figmake.project.files import is_tools_folder
from figmake.project.git import Git
from figmake.starter.reading import Code, forget_files, read_code
from figmake.trace.spellings import quoted_in

MAX_FILES = 5_000

_PLOTTING_LIBRARIES = {"matplotlib", "mpl_toolkits", "pylab", "seaborn"}
_MAKES_A_PICTURE = {"show", "pause", "grab_frame", "FuncAnimation", "ArtistAnimation"}
# In a notebook, to draw is to show.
_DRAWS = re.compile(
    r"\w*plot\w*|figure|axes|gca|\w+show|hist\w*|scatter\w*|\w*barh?|contourf?|\w+map|pcolor\w*|"
    r"loglog|semilog[xy]|pie|hexbin|fill\w*|stem|step|stairs|quiver|polar|specgram|corner|draw\w*"
)
_OUTPUT_SECTION = re.compile(r"(?ms)^\s+output:(.*?)(?=^\s*\w+\s*:|^\S|\Z)")
_LISTERS = {"listdir", "scandir", "iterdir", "walk", "chdir"}
_NOT_SEARCHED = ("test", "tests", "site-packages")
_FILE_NAME = re.compile(r"(\w+/\*|[^/]*\w[^/]*)\.[A-Za-z]\w*$")


@dataclass
class Survey:
    scenes: list[Code] = field(default_factory=list)
    experiments: list[Code] = field(default_factory=list)
    needs: dict[Path, list[Path]] = field(default_factory=dict)
    rules: str | None = None  # a Snakefile that makes some of their data
    inputs: dict[Path, list[str]] = field(default_factory=dict)  # that data, for each
    plotting: set[Path] = field(default_factory=set)  # the others that import such a library
    left_alone: dict[Path, str] = field(default_factory=dict)  # the other files, with the reason


def survey(root: Path) -> Survey:
    """Sort a repository's scripts into scenes, experiments and others, without running any."""
    forget_files()
    found, others = Survey(), []
    paths = _candidates(root)
    texts = {
        one.with_suffix(""): one for one in paths if one.suffix != ".ipynb" and is_notebook(one)
    }
    for path in paths:
        pair = texts.get(path.with_suffix("")) if path.suffix == ".ipynb" else None
        if pair:
            found.left_alone[path] = f"is paired with {pair.name}"
        elif _is_exported(path):
            found.left_alone[path] = f"is exported from {path.stem}.ipynb"
        elif (code := read_code(path, root)) is None:
            found.left_alone[path] = "cannot be read as Python"
        elif not _draws(code):
            found.left_alone[path] = "does not itself show or save a figure"
            others += [] if code.obstacle else [code]
        elif code.obstacle:
            found.left_alone[path] = code.obstacle
        else:
            found.scenes.append(code)
    runners = {path: code.path for code in found.scenes for path in code.runs}
    found.left_alone |= {path: f"is run by {runner.name}" for path, runner in runners.items()}
    found.scenes = [code for code in found.scenes if code.path not in runners]
    others = [code for code in others if code.path not in runners]
    found.plotting = {code.path for code in others if code.libraries & _PLOTTING_LIBRARIES}
    _add_rules(found, root)
    _add_writers(found, others)
    return found


def _is_exported(path: Path) -> bool:
    is_twin = path.suffix == ".py" and path.with_suffix(".ipynb").exists() and not is_notebook(path)
    return is_twin and b"\n# In[" in path.read_bytes()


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


def _add_rules(found: Survey, root: Path) -> None:
    """Give each scene, as `inputs`, the outputs of a Snakefile that its code spells out."""
    for name in (name for name in SNAKEFILES if (root / name).is_file()):
        text = (root / name).read_text("utf-8", "replace")
        sections = _OUTPUT_SECTION.findall(text) if "figmake" not in text else []
        outputs = [path for one in sections for path in quoted_in(one) if "{" not in path]
        for code in found.scenes:
            wanted = _file_names(code.texts) - _file_names(code.written)
            paths = [
                path
                for path in outputs
                if not is_picture_name(path)
                and any(_may_be_one(os.path.basename(path), one) for one in wanted)
            ]
            if paths:
                found.rules, found.inputs[code.path] = name, paths
        return


def _add_writers(found: Survey, others: list[Code]) -> None:
    """Add as experiments the scripts that write a file which a step names and does not write."""
    writers = [
        (code, names) for code in [*found.scenes, *others] if (names := _file_names(code.written))
    ]
    readers = list(found.scenes)
    for reader in readers:
        wanted = _file_names(reader.texts) - _file_names(reader.written)
        ruled = [os.path.basename(path) for path in found.inputs.get(reader.path, ())]
        for name in sorted(
            one for one in wanted if not any(_may_be_one(one, path) for path in ruled)
        ):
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
    """The file names in the texts, each with its folder if only its suffix is known."""
    return {found[0] for text in texts if (found := _FILE_NAME.search(text))}


def _may_be_one(first: str, second: str) -> bool:
    if ("/" in first) != ("/" in second):
        first, second = os.path.basename(first), os.path.basename(second)
    return fnmatchcase(first, second) or fnmatchcase(second, first)


def working_folder(code: Code, root: Path) -> Path:
    """Guess a script's working folder: its own, unless more of its paths exist from one above."""

    # What is joined to a folder, such as that of `__file__`, says nothing of the working one.
    texts = {text for text in code.texts if f"*/{text}" not in code.texts and text.isprintable()}
    if not code.names & _LISTERS:  # a plain word such as "data" is more often a label
        texts = {text for text in texts if "/" in text or _FILE_NAME.search(text)}
    starts = (text.partition("*")[0].rpartition("/")[0] for text in texts)
    paths = [path for path in [*texts, *starts] if re.search(r"\w", path) and path[0] != "/"]

    def fit(folder: Path) -> int:
        return sum(os.path.exists(folder / path) for path in paths)

    folders = [up for up in code.path.parents if up.is_relative_to(root)]
    return folders[0] if code.is_notebook else max([folders[0], root, *folders], key=fit)
