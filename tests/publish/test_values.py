import random
import unicodedata

import pytest

from figmake.errors import FigmakeError
from figmake.publish import pictures
from figmake.typeset.formatting import format_value
from support.publishing import HOSTILE, Document, github_html


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (168.4321, "", "168.4"),
        (0.1 + 0.2, "", "0.3"),
        (43620.7, "", "43621"),
        (1_000_000, "", "1000000"),
        (-0.0, "", "0"),
        (3e22, "", "3 × 10²²"),
        (-1.23456e-7, "", "-1.235 × 10⁻⁷"),
        (168.5001, ".0f", "169"),
        (1e6, ",d", "1,000,000"),
        (0.234, ".1%", "23.4%"),
        (2.5, "8.2f", "2.50"),
        (3.2e22, ".1e", "3.2e+22"),
        (3.2e22, ".0sci", "3 × 10²²"),
        (9.96e22, ".1sci", "1.0 × 10²³"),
        (0, ".1sci", "0.0"),
        (4362, ",.2sig", "4,400"),
        (0.00099996, ".3sig", "0.00100"),
        ("nan", ".2f", "NaN"),
        ("-inf", ".1sci", "-∞"),
        (None, ".2f", "—"),
        (True, "", "true"),
        ([1.04, "inf", [2, 3]], ".1f", "1.0, ∞, (2.0, 3.0)"),
    ],
)
def test_formats(value, spec, text):
    assert str(format_value(value, spec)).replace("\N{NO-BREAK SPACE}", " ") == text


def test_a_number_reads_back_to_the_digits_shown():
    generator = random.Random(1)
    for _ in range(500):
        number = generator.uniform(-10, 10) * 10.0 ** generator.randint(-30, 30)
        for spec, error in [("", 5e-4), (".2sci", 5e-3), (".3sig", 5e-3)]:
            text = unicodedata.normalize("NFKC", str(format_value(number, spec)))
            assert float(text.replace(" × 10", "e").replace("−", "-")) == pytest.approx(
                number, rel=error, abs=0
            )


@pytest.mark.parametrize(
    ("value", "spec", "problem"),
    [(1.5, ".2q", "Try .2f"), ("a", ".2f", "Leave it out"), (1.5, ".9999999999f", "limit of 99")],
)
def test_a_format_that_does_not_fit_is_refused(value, spec, problem):
    with pytest.raises(FigmakeError, match=problem):
        format_value(value, spec)


def test_names_with_spaces_braces_accents_and_indices(publication):
    publication.values("é {a} b", **{"mean x": 2.25, "mean": 7, "ends": [1, [2.5, 3]]})
    decomposed = unicodedata.normalize("NFD", "é {a} b")
    names = ["mean x", "mean x\t.1f", "mean", "ends[0]", "ends[-1][0] .2f"]
    text = " ".join(f"is <!--value {decomposed}.{name}--><!--/-->" for name in names)
    assert Document(publication.fill(text)).text == "is 2.25 is 2.2 is 7 is 1 is 2.50"


@pytest.mark.parametrize(
    "place",
    [
        "VALUE is *big*\nand more",
        "VALUE\nis *big*",
        "> VALUE\r\n> is *big*",
        "A factor of\n    VALUE is *big*",
        "A factor of\n\tVALUE is *big*",
        "- A factor of\n      VALUE is *big*",
        "> A factor of\n>     VALUE is *big*",
        "# VALUE is *big*",
        "VALUE is *big*\n===",
        "- VALUE is *big*\n- next",
        "10. > VALUE is *big*\n    > still",
        ">- VALUE is *big*",
        "-\tVALUE is *big*",
        "> VALUE is *big*",
        "| a | b |\n|---|---|\n| VALUE | *big* |",
        "[VALUE](page.md) and **VALUE** and <code>VALUE</code>",
        "Note[^n]\n\n[^n]: VALUE is *big*\n\n    Again VALUE.",
        "<div>\nVALUE is raw\n</div>",
        "It costs $VALUE or $VALUE, in all $VALUE-$VALUE, at $x=$VALUE ($y$).",
    ],
)
@pytest.mark.parametrize("value", [168, -3, HOSTILE, "1. a", "- a", "+", "===", "a\n\nb", ": a"])
def test_a_value_reads_like_a_word_in_its_place(publication, place, value):
    publication.values("step", x=value)
    filled = publication.fill(place.replace("VALUE", "<!-- value step.x -->old<!-- / -->"))
    word = " ".join(str(value).split())
    expected = Document(github_html(place)).outline
    assert Document(github_html(filled)).outline == [
        (path, text.replace("VALUE", word)) for path, text in expected
    ]
    assert not publication.warnings


def test_an_empty_value_that_starts_a_line_keeps_its_paragraph(publication):
    filled = publication.values("step", x="").fill("<!-- value step.x --><!-- / --> *big*")
    assert Document(github_html(filled)).texts("p/em") == ["big"]


def test_a_value_that_splits_a_paragraph_still_renders_and_gets_a_warning(publication):
    filled = publication.fill("A factor of\n<!-- value ess.ratio .0f --><!-- / --> is *big*.")
    assert Document(github_html(filled)).text == "A factor of 168 is big."
    [warning] = publication.warnings
    assert warning.startswith("article.md:2: ")
    assert "move a word" in warning


@pytest.mark.parametrize("above", ["A\n   ", "- A\n    ", "> A\n>    ", "10. A\n       "])
def test_too_little_indent_still_gets_the_warning(publication, above):
    filled = publication.fill(f"{above}<!-- value ess.ratio .0f --><!-- / --> is *big*.")
    assert "A 168 is big." not in Document(github_html(filled)).texts("p")
    assert ["four more spaces" in warning for warning in publication.warnings] == [True]


def test_a_value_that_ends_a_table_gets_a_warning(publication):
    publication.fill("a | b\n--|--\n<!-- value ess.ratio --><!-- / --> | 2")
    assert [warning.split()[0] for warning in publication.warnings] == ["article.md:3:"]


def test_a_marker_survives_rewrapping_and_pasting(publication):
    publication.values("a b c", x=2)
    filled = publication.fill("> Is <!-- value a\xa0b\n> c.x\n> .1f --><!--\n> / -->")
    assert ".1f -->2.0<!--" in filled


@pytest.mark.parametrize(
    ("caption", "text"),
    [
        ("By {ess.ratio:.0f}, or {ess.ratio}", "By 168, or 168.4"),
        ("{a {b}.c d:.1f}", "2.0"),
        ("{1, 2} x_{i} {0.5} {x: x > 0.5} { {}", "{1, 2} x_{i} {0.5} {x: x > 0.5} { {}"),
        (r"\frac{{a}}{b}", r"\frac{{a}}{b}"),
        ("{{ess.ratio}} and {{data.csv}}", "{ess.ratio} and {data.csv}"),
        ("{0, {ess.shift}}", "{0, -0.25}"),
    ],
)
def test_captions_and_alt_text_quote_values(publication, caption, text):
    publication.values("a {b}", **{"c d": 2}).picture("orbit", alt=caption, caption=caption)
    orbit = pictures(publication.project, publication.manifest)["orbit"]
    assert (orbit.alt, str(orbit.caption)) == (text, text)


@pytest.mark.parametrize("field", ["{ess.ratoi}", "{es.ratio}", "{ratio:.0f}"])
def test_a_misspelt_value_in_a_caption_is_an_error(publication, field):
    with pytest.raises(FigmakeError, match=r"scenes\.orbit\.caption: .* mean 'ess\.ratio'"):
        publication.picture("orbit", caption=field).embed()
