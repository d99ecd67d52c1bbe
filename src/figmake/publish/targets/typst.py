"""Typst: a module of functions to `#import`."""

import posixpath
import re
from typing import Any

from figmake.publish.catalogue import Catalogue
from figmake.publish.formatting import TextTable, with_minus_signs
from figmake.publish.picture import Picture
from figmake.publish.targets.exporting import FORMATS, HEADER, Export, definitions, spellings

_FILES = ("svg", "pdf", "png", "webp", "jpg", "jpeg")


def usage(picture: Picture) -> str:
    return f"#figmake-figure({_literal(picture.name)})"


def export(catalogue: Catalogue, assets: str) -> Export:
    pictures = catalogue.pictures_by_every_name()
    sections: dict[str, dict[str, Any]] = {
        "values": {name: spellings(value) for name, value in catalogue.values.items()},
        "tables": {name: _table(catalogue.table(name)) for name in catalogue.tables},
        "figures": {name: _figure(picture, assets) for name, picture in pictures.items()},
    }
    lines = [f"// {HEADER}", f"#let _formats = {_literal(['', *FORMATS])}"]
    for section, entries in sections.items():
        lines.append(f"#let _{section} = (:")
        lines += [f"  {_literal(name)}: {_literal(entry)}," for name, entry in entries.items()]
        lines.append(")")
    usable = [picture for picture in pictures.values() if picture.for_print(_FILES)]
    return Export("\n".join([*lines, "", definitions("typst.typ")]), usable)


def _table(table: TextTable) -> dict[str, Any]:
    return table._asdict() | {"rows": [list(map(with_minus_signs, row)) for row in table.rows]}


def _figure(picture: Picture, assets: str) -> dict[str, Any]:
    texts = {"alt": picture.alt, "caption": with_minus_signs(picture.caption)}
    if not (still := picture.for_print(_FILES)):
        return {"lacking": str(picture.lacks_for_print("Typst", "svg")), **texts}
    return {"file": posixpath.normpath(f"{assets}/{still.file}"), "width": still.width, **texts}


def _literal(data: Any) -> str:
    """Typst shows a string as it is, never as markup."""
    if isinstance(data, str):
        line = re.sub(r"[\x00-\x1f]+", " ", data)
        return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(data, dict):
        return f"({', '.join(f'{key}: {_literal(value)}' for key, value in data.items())})"
    if isinstance(data, list):
        return f"({', '.join(map(_literal, data))}{',' if len(data) == 1 else ''})"
    return str(data).lower()
