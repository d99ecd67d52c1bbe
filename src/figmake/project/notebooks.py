"""The code cells of a notebook, in Jupyter's format or one of jupytext's."""

import json
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from figmake.errors import FigmakeError

EXTRA_ADVICE = "needs figmake's `notebook` extra. Add it: pip install ipython jupytext"
_OPTION = re.compile(r"(?m)^# ?\|[ \t]*(label|eval|error)[ \t]*:[ \t]*(.*?)[ \t]*$")
_NAMING_TAG = re.compile(r"(?:label|name|fig|figure)[:=] *(.+)")
# Those of Jupyter Book, nbconvert, papermill and others.
_TOOLS_TAG = re.compile(
    r"(?i)(hide|remove|skip|keep|scroll|output|active|nb[a-z]+|thebe|raises|injected|full|no)[-_].*"
    r"|hide|hidden|remove|skip|keep|parameters|margin|popout|slow|tests?|solutions?|exercises?|setup"
)


class Cell(NamedTuple):
    number: int  # among the code cells, from 1
    source: str
    label: str | None
    id: str
    may_fail: bool


def read_cells(path: Path, content: bytes) -> list[Cell]:
    """The code cells that are to run, without the empty and the skipped ones."""
    try:
        notebook = _parse(path, content.decode("utf-8-sig"))
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language") or "python"
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        tags = Counter(tag for cell in cells for tag in _tags(cell))
        found = [_cell(number, cell, tags) for number, cell in enumerate(cells, 1)]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = (
            "it has a merge conflict"
            if b"\n<<<<<<< " in content
            else "it is damaged, or older than format 4"
        )
        raise FigmakeError(f"{path.name} cannot be read as a notebook: {cause}.") from error
    if not language.lower().startswith("python"):
        raise FigmakeError(
            f"{path.name} is in {language}. Only Python notebooks can be steps; use `command:`."
        )
    running = [cell for cell in found if cell]
    _check_labels(path, running)
    return running


def _parse(path: Path, text: str) -> Any:
    if path.suffix == ".ipynb":
        return json.loads(text)
    try:
        import jupytext
    except ImportError as error:
        raise FigmakeError(f"{path.name} {EXTRA_ADVICE}") from error
    text = text.replace("\r\n", "\n")
    try:
        notebook = jupytext.reads(text, fmt={"extension": path.suffix})
    except Exception as error:  # of YAML, of nbformat and of its own
        cause = str(error).partition("\n")[0]
        raise FigmakeError(f"jupytext cannot read {path.name}: {cause}") from error
    for cell in notebook["cells"]:
        cell.pop("id", None)  # made up anew each time
    return notebook


def _tags(cell: Any) -> list[str]:
    return list(map(str, cell.get("metadata", {}).get("tags") or ()))


def _cell(number: int, cell: Any, tag_counts: Counter[str]) -> Cell | None:
    source, tags = "".join(cell["source"]).replace("\r\n", "\n"), _tags(cell)
    options = {name: value.strip("\"'") for name, value in _OPTION.findall(source)}
    if not source.strip() or "skip-execution" in tags or options.get("eval", "").lower() == "false":
        return None
    names = [
        *filter(None, [options.get("label")]),
        *(found[1] for found in map(_NAMING_TAG.fullmatch, tags) if found),
        *(tag for tag in tags if tag_counts[tag] == 1 and not _TOOLS_TAG.fullmatch(tag)),
    ]
    label = (
        re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", names[0])).strip(".-")
        if names
        else ""
    )
    may_fail = "raises-exception" in tags or options.get("error", "").lower() == "true"
    return Cell(number, source, label[:100] or None, str(cell.get("id", "")), may_fail)


def _check_labels(path: Path, cells: list[Cell]) -> None:
    first: dict[str, int] = {}
    for cell in cells:
        if cell.label and first.setdefault(cell.label.casefold(), cell.number) != cell.number:
            raise FigmakeError(
                f"{path.name}: cells {first[cell.label.casefold()]} and {cell.number} both have "
                f"the label '{cell.label}'. Change one of them."
            )
