"""Find a project's root, its config file, and the scripts that are steps by where they lie."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from figmake.errors import FigmakeError

SCENES = "scenes"
EXPERIMENTS = "scripts/experiments"
# The first is for a repository whose config.yaml is something else's.
CONFIG_FILES = ("figmake.yaml", "config.yaml")
_TEXT_NOTEBOOKS = (".py", ".md", ".qmd", ".Rmd", ".myst")
_JUPYTEXT_HEADER = re.compile(
    rb"\A(?:\xef\xbb\xbf)?(?:#[^\n]*\n)*?(?:# )?---\s*\n"
    rb"(?:(?!(?:# )?---).*\n)*?(?:#)? *(?:jupytext|kernelspec):"
)
_HEADER_BYTES = 8192
_OUR_KEYS = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(scenes|experiments):(?s:.*)\b(script|command):")


def config_file(root: Path) -> Path:
    """The path of the project's config file, which need not exist."""
    return root / CONFIG_FILES[0 if (root / CONFIG_FILES[0]).exists() else 1]


def is_root(folder: Path) -> bool:
    if any((folder / part).is_dir() for part in (SCENES, EXPERIMENTS, "assets/.records")):
        return True
    with suppress(OSError):
        config = config_file(folder)
        return config.name == CONFIG_FILES[0] or bool(_OUR_KEYS.search(config.read_bytes()))
    return False


def find_root(start: Path | None = None) -> Path:
    """The project that this folder, or the working folder, is in."""
    start = start or Path.cwd()
    if root := next(filter(is_root, (start, *start.parents)), None):
        return root
    raise FigmakeError(
        f"there is no {SCENES}/ folder, and no config that names a script, in {start} or above it. "
        "`figmake init` starts a project, and `figmake render SCRIPT` needs none."
    )


def step_name(file_name: str) -> str:
    # macOS may store an accent apart from its letter.
    return unicodedata.normalize("NFC", file_name.rpartition(".")[0])


def is_notebook(path: Path) -> bool:
    """Whether it is an .ipynb file, or text with a jupytext header. `# %%` alone is not enough."""
    if path.suffix in _TEXT_NOTEBOOKS:
        with suppress(OSError), open(path, "rb") as file:
            return bool(_JUPYTEXT_HEADER.match(file.read(_HEADER_BYTES)))
    return path.suffix == ".ipynb"


def scripts_in(root: Path, folder: str) -> dict[str, str]:
    """The scripts in a folder by step name. Of a jupytext pair, the text file counts."""
    scripts: dict[str, str] = {}
    for file in sorted(os.listdir(root / folder)) if (root / folder).is_dir() else ():
        path, name = f"{folder}/{file}", step_name(file)
        if file.startswith(("_", ".")) or not (file.endswith(".py") or is_notebook(root / path)):
            continue
        if other := scripts.get(name):
            if not (is_notebook(root / other) and is_notebook(root / path)):
                raise same_name(other, path)
            path = other if file.endswith(".ipynb") else path
        scripts[name] = path
    return scripts


def same_name(first: str, second: str) -> FigmakeError:
    return FigmakeError(f"{first} and {second} have the same name. Rename one of them.")
