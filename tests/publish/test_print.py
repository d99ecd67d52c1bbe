"""The exports for LaTeX and Typst, compiled by the real tools."""

import subprocess
import unicodedata

import pytest
import typst

from figmake import markup
from support.publishing import HOSTILE

pytestmark = pytest.mark.tools


@pytest.fixture
def exported(science):
    gallery = science
    gallery.config["exports"] = {"latex": "assets/figures.tex", "typst": "out/figures.typ"}
    gallery.values("é {a}", x_y="τ ≈ 2", count=4362).picture("bare", "gif")
    gallery.picture("saved", "pdf", scene="lone").embed()
    return gallery


def text_of(pdf):
    """Without spaces, and with one spelling for signs that fonts have several of."""
    text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], encoding="utf-8")
    return squeezed(text.translate(str.maketrans("“”ˆ˜", '""^~')))


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def latex(publication, body, engine="pdflatex"):
    preamble = r"\documentclass{article}\usepackage{siunitx,hyperref}\input{../assets/figures}"
    source = publication.write(
        "paper/a.tex", rf"{preamble}\begin{{document}}{body}\end{{document}}"
    )
    publication.embed()
    command = [engine, "-halt-on-error", "-interaction=nonstopmode", "-recorder", source.name]
    result = subprocess.run(command, cwd=source.parent, capture_output=True, encoding="latin-1")
    if result.returncode:
        raise RuntimeError(
            " ".join(result.stdout.replace("(figmake)", "").partition("\n!")[2].split())
        )
    return source.with_suffix(".pdf")


def compile_typst(publication, body):
    source = publication.write("paper/a.typ", f'#import "../out/figures.typ": *\n{body}')
    publication.embed()
    typst.compile(source, root=publication.root, output=source.with_suffix(".pdf"))
    return source.with_suffix(".pdf")


def test_latex(exported):
    body = r"""
        \section{By \figmakevalue[.0f]{ess.ratio}}
        \figmakevalue[.1\%]{ess.shift}; \figmakevalue{ess.big}; \figmakevalue{é {a}.x_y};
        $n = \figmakevalue[,.0f]{é {a}.count}$; \figmakevalue{ess.text}

        \figmaketable{ess.rates} \figmaketable{ess.words}
        \figmakefigure{still} \figmakefigure{orbit}
        \figmakeimage[width=2cm]{roll} \figmakeimage{lone}
        \figmakefigure{é {a}, 5\% \#1 & b_c}
    """
    pdf = latex(exported, body)
    text = text_of(pdf)
    assert squeezed("By 168 −25.0%; 3.2 × 1022; τ ≈ 2; n = 4,362;") in text
    assert squeezed("sampler rate walk 23% HMC 80%") in text
    assert squeezed("Figure 2: By 168") in text
    # The default font draws an underscore as a rule, and has no grave accent with a meaning.
    start, end = HOSTILE.split(" _b_ `c` ")
    assert text.count(squeezed(start)) == text.count(squeezed(end)) == 3
    assert r"\newlabel{fig:still}{{1}" in pdf.with_suffix(".aux").read_text(encoding="utf-8")
    read = pdf.with_suffix(".fls").read_text(encoding="utf-8")
    for file in ("still.pdf", "roll.poster.pdf", "saved.pdf", "é {a}, 5% #1 & b_c.png"):
        assert f"../assets/{file}\n" in read


def test_typst(exported):
    body = """
        = By #figmake-value("ess.ratio", ".0f")
        #figmake-value("ess.shift", ".1%")\\; #figmake-value("é {a}.x_y")\\;
        #figmake-value("ess.text") in @still
        #figmake-table("ess.rates") #figmake-table("ess.words")
        #figmake-figure("still") <still>
        #figmake-image("roll", width: 4cm) #figmake-image("lone")
        #figmake-figure("é {a}, 5% #1 & b_c")
    """
    text = text_of(compile_typst(exported, body))
    assert squeezed(f"By 168 −25.0%; τ ≈ 2; {HOSTILE} in Figure 1") in text
    assert squeezed(f"sampler rate walk 23% HMC 80% a | b {HOSTILE} [first]") in text
    assert squeezed(f"drawn.svg Figure 1: {HOSTILE} drawn.poster.svg Figure 2: By 168") in text


@pytest.mark.parametrize(
    ("in_latex", "in_typst", "message"),
    [
        (r"\figmakevalue{ess.ratoi}", '#figmake-value("ess.ratoi")', "nknown value 'ess.ratoi'"),
        (
            r"\figmakefigure{orbti}",
            '#figmake-figure("orbti")',
            "'orbti'. Choose from: orbit, still",
        ),
        (r"\figmaketable{ess.x}", '#figmake-table("ess.x")', "nknown table 'ess.x'"),
        (r"\figmakevalue[.9q]{ess.big}", '#figmake-value("ess.big", ".9q")', r"'.9q'.*\.2sig"),
        (r"\figmakenumber{ess.text}", '#figmake-number("ess.text")', "from: ess.ratio, ess.big"),
        (r"\figmakevalue{k.xs[2]}", '#figmake-value("k.xs[2]")', "from: k.K, k.skew, k.law"),
        (
            r"\figmakevalue[.1f]{ess.text}",
            '#figmake-value("ess.text", ".1f")',
            "nknown format '.1f'",
        ),
        (r"\figmakeimage{bare}", '#figmake-image("bare")', "add poster and (pdf|svg) to the"),
    ],
)
def test_a_mistake_stops_the_compiler(exported, in_latex, in_typst, message):
    with pytest.raises(RuntimeError, match=message):
        latex(exported, in_latex)
    with pytest.raises(typst.TypstError, match=message):
        compile_typst(exported, in_typst)


def test_quantities_formulas_members_and_any_format(exported):
    exported.values("long", xs=list(range(500)))
    in_latex = r"""
        \section{\figmakevalue{k.K}}
        $K = \figmakevalue{k.K}$; \figmakevalue[.7f]{ess.ratio}; \figmakevalue[+.1f]{k.xs[0]};
        \figmakevalue{long.xs[-2]}; \figmakevalue{k.K.error}; \num{\figmakenumber{k.K}};
        \figmakevalue{k.skew}; \figmakevalue{k.law} \figmaketable{k.fits} \figmakefigure{fit}
    """
    in_typst = """
        $K = #figmake-value("k.K")$; #figmake-value("ess.ratio", ".7f")\\;
        #figmake-value("k.xs[0]", "+.1f")\\; #figmake-value("long.xs[-2]")\\;
        #figmake-value("k.K.error")\\; #figmake-number("k.K")\\;
        #figmake-value("k.skew")\\; #figmake-value("k.law")
        #figmake-table("k.fits") #figmake-figure("fit")
    """
    for compile, body in [(latex, in_latex), (compile_typst, in_typst)]:
        text = text_of(compile(exported, body))
        assert squeezed("K = 3.2 ± 0.4 km/s; 168.4321000; +1.5; 498; 0.4123; 3.2149;") in text
        assert squeezed("(1.234 +0.031 −0.020) × 10−7 m2; σ =") in text
        assert squeezed("εd1/4 K 1.36 5.0 +2.0 −1.0") in text
        assert squeezed("With K = 3.2 ± 0.4 km/s, for $5 *flat*") in text


def test_citations(exported):
    exported.values("k", source=markup("see [@neal; @duane87]")).embed()
    bibliography = (
        r"\begin{thebibliography}{9}\bibitem{duane87}D\bibitem{neal}N\end{thebibliography}"
    )
    latex(exported, bibliography)
    assert "see[2,1]" in text_of(latex(exported, r"\figmakevalue{k.source}" + bibliography))
    exported.write("paper/r.bib", "@book{neal, title={N}} @book{duane87, title={D}}")
    body = '#figmake-value("k.source") #bibliography("r.bib")'
    assert "see[1],[2]" in text_of(compile_typst(exported, body))


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex", "lualatex"])
def test_each_character_is_the_same_in_text_and_in_a_formula_or_stops_the_compiler(
    exported, engine
):
    signs = "± ÷ ° µ é ß Å § ½ € – — … ‰ τ ≤ ∞ ² ₁ % & # < > | ~ { } a b"
    exported.values("k", signs=signs, rare="a 中 b")
    pdf = latex(exported, r"A\figmakevalue{k.signs}Z \par A$\figmakevalue{k.signs}$Z", engine)
    in_text, in_formula = text_of(pdf).split("Z")[:2]
    assert in_text == in_formula
    assert {*"±÷°ß§–≤∞%&#<>|"} < {*in_text}
    for body in (r"\figmakevalue{k.rare}", r"$\figmakevalue{k.rare}$"):
        with pytest.raises(RuntimeError, match=r"Unicode character|Missing character"):
            latex(exported, body, engine)
