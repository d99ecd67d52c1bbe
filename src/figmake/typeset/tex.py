"""A value as TeX's mathematics, in terms that LaTeX, MathJax and KaTeX share."""

import re
import unicodedata

from figmake.typeset.text import Errors, Math, Text

SCRIPTS = re.compile(r"(?P<super>[⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹ⁿⁱ]+)|(?P<sub>[₀-₎ₐ-ₜᵢⱼ]+)")
# pdfLaTeX knows accented letters, but few of these.
SYMBOLS = dict(
    pair.split(":")
    for pair in r"""
    −:- ′:{}' ″:{}'' ×:\times ·:\cdot ∞:\infty ≈:\approx ∼:\sim ≤:\leq ≥:\geq ≠:\neq ∝:\propto
    ∈:\in √:\surd ∇:\nabla ∂:\partial ∑:\sum ∫:\int ℓ:\ell ⟨:\langle ⟩:\rangle ‖:\Vert ∓:\mp
    ☉:{}_\odot ⊙:\odot ⊕:\oplus ħ:\hbar ℏ:\hbar ϵ:\epsilon ϕ:\phi
    α:\alpha β:\beta γ:\gamma δ:\delta ε:\varepsilon ζ:\zeta η:\eta θ:\theta ι:\iota κ:\kappa
    λ:\lambda μ:\mu ν:\nu ξ:\xi π:\pi ρ:\rho σ:\sigma τ:\tau υ:\upsilon φ:\varphi χ:\chi ψ:\psi
    ω:\omega Γ:\Gamma Δ:\Delta Θ:\Theta Λ:\Lambda Ξ:\Xi Π:\Pi Σ:\Sigma Φ:\Phi Ψ:\Psi Ω:\Omega
    """.split()  # noqa: SIM905
)
_SIGNS = {
    **SYMBOLS,
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "<>,"},
    "±": r"\pm",
    "°": r"{}^\circ",
    "µ": r"\mu",
    "|": r"\vert",
    "\\": r"\backslash",
    "~": r"\sim",
    "^": r"\hat{}",
    "`": r"\grave{}",
}
_TOKEN = re.compile(rf"(?P<scripts>{SCRIPTS.pattern})|\s*(?P<operator>[±×])\s*|(?P<space>\s+)|.")


def as_math(text: Text) -> str:
    return "".join(
        piece.tex if isinstance(piece, Math | Errors) else _converted(str(piece)) for piece in text
    )


def _converted(text: str) -> str:
    tex = "".join(map(_token, _TOKEN.finditer(text)))
    return tex.replace("\0\1", "").replace("\1", r"\text{").replace("\0", "}").strip()


def _token(found: re.Match[str]) -> str:
    """The TeX for one token. A letter is put between marks, so that a run becomes one `\\text`."""
    sign = found["operator"] or found[0]
    if found["scripts"]:
        inner = _converted(unicodedata.normalize("NFKC", sign))
        return f"{{}}{'^' if found['super'] else '_'}{{{inner}}}"
    if found["space"] or sign < " ":
        return r"\,"
    if sign in _SIGNS:
        return _SIGNS[sign] + " " * _SIGNS[sign][-1].isalpha()
    return sign if sign.isascii() and not sign.isalpha() else f"\1{sign}\0"
