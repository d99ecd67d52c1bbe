"""LaTeX: a file of macros to `\\input` in the preamble."""

import posixpath
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from figmake.publish.catalogue import Catalogue
from figmake.publish.picture import Picture
from figmake.publish.targets.exporting import (
    HEADER,
    Export,
    Spellings,
    choices,
    definitions,
    for_print,
    label,
    uses_in_documents,
)
from figmake.typeset.formatting import TextTable
from figmake.typeset.tex import SCRIPTS, SYMBOLS
from figmake.typeset.text import Citation, Piece, Text

_FILES = ("pdf", "png", "jpg", "jpeg")
_TEXT = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # or a table's `\\` would take them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{THIN SPACE}": r"\,",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
}
_ESCAPES = str.maketrans(_TEXT | {sign: rf"\ensuremath{{{{{m}}}}}" for sign, m in SYMBOLS.items()})
_TYPOGRAPHY = [
    (re.compile(r"-(?=-)"), "-{}"),
    (re.compile(r'(?<![^\s(])"'), "“"),  # babel gives the straight quote other meanings
    (re.compile(r'"'), "”"),
]
_NUMBER = re.compile(r"−?\d[\d.]*")  # the same in text and in mathematics
_USE = re.compile(
    r"\\figmake(?:value|number)\s*(?:\[(?P<format>[^]#]*)\])?\s*\{(?P<name>(?:[^{}]|\{[^{}]*\})*)"
)


def usage(picture: Picture) -> str:
    if not picture.for_print(_FILES):
        raise picture.lacks_for_print("LaTeX", "pdf")
    return rf"\figmakefigure{{{_key(picture.name)}}}"


def export(catalogue: Catalogue, assets: str, root: Path) -> Export:
    uses = uses_in_documents(root, (".tex", ".sty"), _USE)
    spellings = Spellings(catalogue, *([one.replace("\\", "") for one in some] for some in uses))
    formats = "".join(f"{{{_key(spec)}}}" for spec in spellings.formats)
    lines = [f"% {HEADER}", definitions("latex.tex"), rf"\figmakeformats{{{formats}}}"]

    def define(kind: str, name: str, body: str) -> None:
        lines.append(rf"\figmakedefine{{{kind}}}{{{_key(name)}}}{{{body}}}")

    for name, value in spellings.values.items():
        texts = [
            r"\relax" if text is None else f"{{{_typeset(text) or '{}'}}}"
            for text in spellings.of(value)
        ]
        define("value", name, "".join(texts))
    for name, number in (numbers := spellings.numbers()).items():
        define("number", name, repr(number))
    for name in catalogue.tables:
        define("table", name, _tabular(catalogue.table(name)))
    pictures = catalogue.pictures_by_every_name()
    for name, picture in pictures.items():
        define("figure", name, _image(picture, assets))
        define("caption", name, _typeset(for_print(picture.caption)))
        define("label", name, f"fig:{label(name)}")
    offered: dict[str, Collection[str]] = {
        "value": catalogue.values,
        "number": numbers,
        "table": catalogue.tables,
    }
    for kind, names in (offered | {"figure": pictures, "caption": pictures}).items():
        for start, listing in choices(names).items():
            define(f"{kind}s", start, _key(listing))
    usable = [picture for picture in pictures.values() if picture.for_print(_FILES)]
    return Export("\n".join(lines) + "\n", usable)


def _typeset(text: Text) -> str:
    return "".join(map(_piece, text))


def _piece(piece: Piece) -> str:
    if isinstance(piece, Citation):
        return rf"\figmakecite{{{','.join(piece.keys)}}}"
    if not isinstance(piece, str):
        return rf"\ensuremath{{{piece.tex}}}"
    return escape(piece) if _NUMBER.fullmatch(piece) else rf"\figmaketext{{{escape(piece)}}}"


def escape(text: str) -> str:
    text = re.sub(r"[\x00-\x20]+", " ", text).translate(_ESCAPES)
    for pattern, replacement in _TYPOGRAPHY:
        text = pattern.sub(replacement, text)
    return SCRIPTS.sub(_script, text)


def _script(match: re.Match[str]) -> str:
    return rf"\text{match.lastgroup}script{{{escape(unicodedata.normalize('NFKC', match[0]))}}}"


def _key(name: str) -> str:
    """The name as an author must type it: only what TeX cannot read takes a backslash."""
    paired = not re.search("[{}]", re.sub(r"\{[^{}]*\}", "", name))
    return re.sub(r"[%#\\]" if paired else r"[%#\\{}]", r"\\\g<0>", name)


def _image(picture: Picture, assets: str) -> str:
    if not (still := picture.for_print(_FILES)):
        return rf"\figmakelacking{{{_key(str(picture.lacks_for_print('LaTeX', 'pdf')))}}}"
    path = posixpath.normpath(f"{assets}/{still.file}")
    path = re.sub(r"[%#{}~^&$\\]", lambda sign: rf"\figmakecharacter{{{ord(sign[0])}}}", path)
    return rf"\figmakeinclude{{{path}}}{{{still.width * 0.75:g}bp}}{{{escape(picture.alt)}}}"


def _tabular(table: TextTable) -> str:
    def row(cells: list[Text]) -> str:
        return " & ".join(_typeset(for_print(cell)) for cell in cells) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", row(table.headings), r"\midrule"]
    return "\n  ".join([*head, *map(row, table.rows), r"\bottomrule", r"\end{tabular}"])
