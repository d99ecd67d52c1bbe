import pytest

from figmake import markup
from figmake.errors import FigmakeError
from figmake.review.watch.markdown import render_markdown
from support.publishing import HOSTILE, Document, github_html

ARTICLE = r"""We find <!-- math K = {k.K} --><!-- / -->, for $5, and <!-- value k.law --><!-- / -->.

<!-- math \frac{{k.xs[0]:.0%}}{10^{k.xs[1]}} -->
<!-- / -->

<!-- math x = {ess.big} --><!-- / --> is *big*, and <!-- value k.skew --><!-- / --> is not.

<!-- table k.fits -->
<!-- / -->

<!-- figure fit -->
<!-- / -->
"""


def test_github_gets_tex_that_markdown_leaves_alone(science):
    filled = science.fill(ARTICLE)
    page = Document(github_html(filled))
    assert page.texts("code") == [
        r"K = {3.2\pm 0.4\,\text{km}/\text{s}}",
        r"\sigma = \sqrt{\vert{}x\vert{}}",
        r"\frac{150\%}{10^{-2.25}}",
        r"x = {3.2\times 10{}^{22}}",
        r"\varepsilon d^{1/4}",
        r"K = {3.2\pm 0.4\,\text{km}/\text{s}}",
    ]
    assert page.texts("em") == ["big"]
    assert page.texts("sup") == ["+0.031", "+2.0"]
    assert page.texts("figcaption")[0].endswith(", for $5 *flat*")
    assert not science.warnings
    assert "1.5" in science.values("k", K=1.5).fill(filled).partition("<!-- / -->")[0]


@pytest.mark.parametrize("path", ["a.html", "docs/a.md"])
def test_other_pages_get_mathml(science, path):
    science.write("mkdocs.yml", "site_name: Test")
    filled = science.fill(ARTICLE, path)
    page = Document(filled if path == "a.html" else render_markdown(filled))
    formulas = ["".join(text.split()) for text in page.texts("math")]
    assert formulas[:3] == ["K=3.2±0.4km/s", "σ=|x|", "150%10−2.25"]
    assert len(formulas) == 8


def test_plain_markdown_gets_the_nearest_text(science):
    science.config["articles"] = [{"path": "article.md", "target": "markdown"}]
    page = Document(github_html(science.fill(ARTICLE)))
    assert page.texts("p")[0] == "We find K = 3.2 ± 0.4 km/s, for $5, and σ = √(|x|) at most."
    assert "x = 3.2 × 10²² is big, and (1.234 +0.031/−0.020) × 10⁻⁷ m² is not." in page.texts("p")
    assert page.texts("th") == ["εd^(1/4)", "K"]


def test_text_in_a_formula_stays_text(publication):
    filled = publication.fill("<p>Is <!-- math {ess.text} --><!-- / --></p>", "a.html")
    page = Document(filled)
    assert not page.find("b")
    assert [sign for sign in page.text if sign.isalnum()] == [
        sign for sign in f"Is{HOSTILE}" if sign.isalnum()
    ]


def test_unmarked_text_has_no_mathematics(publication):
    publication.picture("orbit", caption="$x$ [@a]")
    page = Document(github_html(publication.fill("<!-- figure orbit --><!-- / -->")))
    assert (page.texts("figcaption"), page.find("code")) == (["$x$ [@a]"], [])


@pytest.mark.parametrize("text", ["$5", "$x}$", "$5%$", "$$x$$", "$`$"])
def test_bad_markup_is_refused_where_it_is_made(text):
    with pytest.raises(FigmakeError, match="formula"):
        markup(text)
