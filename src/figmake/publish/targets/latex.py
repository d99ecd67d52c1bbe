"""LaTeX: a file of macros to `\\input` in the preamble."""

import posixpath
import re
import unicodedata

from figmake.publish.catalogue import Catalogue
from figmake.publish.formatting import SUPERSCRIPTS, TextTable, with_minus_signs
from figmake.publish.picture import Picture
from figmake.publish.targets.exporting import FORMATS, HEADER, Export, definitions, label, spellings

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
# pdfLaTeX knows accented letters, but none of these.
_MATH = dict(
    pair.split(":")
    for pair in r"""
    −:- ′:{}' ×:\times ·:\cdot ∞:\infty ≈:\approx ∼:\sim ≤:\leq ≥:\geq ≠:\neq ∝:\propto ∈:\in
    √:\surd ∇:\nabla ∂:\partial ∑:\sum ∫:\int ℓ:\ell ⟨:\langle ⟩:\rangle ‖:\| ϵ:\epsilon ϕ:\phi
    α:\alpha β:\beta γ:\gamma δ:\delta ε:\varepsilon ζ:\zeta η:\eta θ:\theta ι:\iota κ:\kappa
    λ:\lambda μ:\mu ν:\nu ξ:\xi π:\pi ρ:\rho σ:\sigma τ:\tau υ:\upsilon φ:\varphi χ:\chi ψ:\psi
    ω:\omega Γ:\Gamma Δ:\Delta Θ:\Theta Λ:\Lambda Ξ:\Xi Π:\Pi Σ:\Sigma Φ:\Phi Ψ:\Psi Ω:\Omega
    """.split()  # noqa: SIM905
)
_ESCAPES = str.maketrans(_TEXT | {sign: rf"\ensuremath{{{{{m}}}}}" for sign, m in _MATH.items()})
_TYPOGRAPHY = [
    (re.compile(r"-(?=-)"), "-{}"),
    (re.compile(r"(?<=\d),(?=\d)"), "{,}"),  # no gap after it in math mode
    (re.compile(r'(?<![^\s(])"'), "“"),  # babel gives the straight quote other meanings
    (re.compile(r'"'), "”"),
]
_SCRIPTS = re.compile(f"(?P<super>[{SUPERSCRIPTS}⁺ⁿⁱ]+)|(?P<sub>[₀-₎ₐ-ₜᵢⱼ]+)")


def usage(picture: Picture) -> str:
    return rf"\figmakefigure{{{_key(picture.name)}}}"


def export(catalogue: Catalogue, assets: str) -> Export:
    formats = "".join(f"{{{_key(spec)}}}" for spec in ("", *FORMATS))
    lines = [f"% {HEADER}", definitions("latex.tex"), rf"\figmakeformats{{{formats}}}"]

    def define(kind: str, name: str, body: str) -> None:
        lines.append(rf"\figmakedefine{{{kind}}}{{{_key(name)}}}{{{body}}}")

    for name, value in catalogue.values.items():
        define("value", name, "".join(f"{{{escape(text)}}}" for text in spellings(value)))
    for name in catalogue.tables:
        define("table", name, _tabular(catalogue.table(name)))
    pictures = catalogue.pictures_by_every_name()
    for name, picture in pictures.items():
        define("figure", name, _image(picture, assets))
        define("caption", name, escape(with_minus_signs(picture.caption)))
        define("label", name, f"fig:{label(name)}")
    usable = [picture for picture in pictures.values() if picture.for_print(_FILES)]
    return Export("\n".join(lines) + "\n", usable)


def escape(text: str) -> str:
    text = re.sub(r"[\x00-\x20]+", " ", text).translate(_ESCAPES)
    for pattern, replacement in _TYPOGRAPHY:
        text = pattern.sub(replacement, text)
    return _SCRIPTS.sub(_script, text)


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
    def row(cells: list[str]) -> str:
        return " & ".join(escape(with_minus_signs(cell)) for cell in cells) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", row(table.headings), r"\midrule"]
    return "\n  ".join([*head, *map(row, table.rows), r"\bottomrule", r"\end{tabular}"])
