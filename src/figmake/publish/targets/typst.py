"""Typst: a module of functions to `#import`."""

import posixpath
import re
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError
from figmake.publish.catalogue import Catalogue
from figmake.publish.picture import Picture
from figmake.publish.targets.exporting import (
    HEADER,
    Export,
    Spellings,
    choices,
    definitions,
    for_print,
    uses_in_documents,
)
from figmake.typeset.formatting import TextTable
from figmake.typeset.text import Citation, Piece, Text

_FILES = ("svg", "pdf", "png", "webp", "jpg", "jpeg")
_USE = re.compile(
    r"""figmake-(?:value|number)\(\s*(?:"(?P<name>[^"]*)"|[^,()]*)(?:\s*,\s*"(?P<format>[^"]*)")?"""
)


def usage(picture: Picture) -> str:
    if not picture.for_print(_FILES):
        raise picture.lacks_for_print("Typst", "svg")
    return f"#figmake-figure({_literal(picture.name)})"


def export(catalogue: Catalogue, assets: str, root: Path) -> Export:
    spellings = Spellings(catalogue, *uses_in_documents(root, (".typ",), _USE))
    pictures = catalogue.pictures_by_every_name()
    sections: dict[str, dict[str, Any]] = {
        "values": {name: list(spellings.of(value)) for name, value in spellings.values.items()},
        "numbers": spellings.numbers(),
        "tables": {name: _table(catalogue.table(name)) for name in catalogue.tables},
        "figures": {name: _figure(picture, assets) for name, picture in pictures.items()},
    }
    offered = sections | {"values": catalogue.values}
    sections["choices"] = {
        f"{section}/{start}": listing
        for section, names in offered.items()
        for start, listing in choices(names).items()
    }
    lines = [f"// {HEADER}", f"#let _formats = {_literal(spellings.formats)}"]
    for section, entries in sections.items():
        lines.append(f"#let _{section} = (:")
        lines += [f"  {_literal(name)}: {_literal(entry)}," for name, entry in entries.items()]
        lines.append(")")
    usable = [picture for picture in pictures.values() if picture.for_print(_FILES)]
    return Export("\n".join([*lines, "", definitions("typst.typ")]), usable)


def _table(table: TextTable) -> dict[str, Any]:
    return table._asdict() | {"rows": [list(map(for_print, row)) for row in table.rows]}


def _figure(picture: Picture, assets: str) -> dict[str, Any]:
    texts = {"alt": picture.alt, "caption": for_print(picture.caption)}
    if not (still := picture.for_print(_FILES)):
        return {"lacking": str(picture.lacks_for_print("Typst", "svg")), **texts}
    return {"file": posixpath.normpath(f"{assets}/{still.file}"), "width": still.width, **texts}


def _literal(data: Any) -> str:
    """The data as Typst code. Plain text becomes a string, which Typst never reads as markup."""
    if isinstance(data, Text):
        return _literal(str(data)) if data.is_plain else f"[{''.join(map(_content, data))}]"
    if isinstance(data, str):
        line = re.sub(r"[\x00-\x1f]+", " ", data)
        return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(data, dict):
        return f"({', '.join(f'{key}: {_literal(value)}' for key, value in data.items())})"
    if isinstance(data, list):
        return f"({', '.join(map(_literal, data))}{',' if len(data) == 1 else ''})"
    # Typst's integers have 64 bits.
    return str(float(data) if type(data) is int and abs(data) >= 2**63 else data).lower()


def _content(piece: Piece) -> str:
    if isinstance(piece, str):
        return f"#{_literal(piece)};"
    if isinstance(piece, Citation):
        return "".join(f"#cite(label({_literal(key)}));" for key in piece.keys)
    from figmake.publish.targets.typst_math import as_typst

    try:
        return f"${as_typst(piece.tex)}$"
    except FigmakeError as error:  # only if a document shows it
        return f"#context panic({_literal(str(error))});"
