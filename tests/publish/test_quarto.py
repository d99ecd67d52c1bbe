import subprocess

import pytest

from support.browser import broken_images, chromium, visit
from support.publishing import HOSTILE

pytestmark = pytest.mark.tools

ARTICLE = """\
<!-- value ess.ratio .0f --><!-- / --> is *big*, unlike
<!-- value ess.text --><!-- / --> in @fig-still.

Variables: {{< var ess.ratio >}} {{< var ess.text >}}

- Item

    <!-- figure still -->
    <!-- / -->

<!-- figure roll -->
<!-- / -->

> <!-- figure é {a}, 5% #1 & b_c -->
> <!-- / -->

<!-- table ess.words -->
<!-- / -->

It is <!-- value k.K --><!-- / -->, <!-- value ess.big --><!-- / -->, {{< var k.skew >}}
and <!-- math x = {k.xs[1]} --><!-- / -->2.

<!-- math y = {k.K} -->
<!-- / -->
"""
SITE = "project: {type: website}\nformat: {html: {html-math-method: mathml, "
SITE += "theme: {light: default, dark: default}}}"
VISIBLE = """[...document.images].filter(image => image.checkVisibility())
    .map(image => image.src.split('/').pop()).slice(0, 2)"""


def render(science, output):
    science.config["exports"] = {"quarto": "site/_variables.yml"}
    science.write("site/_quarto.yml", SITE)
    science.fill(ARTICLE, "site/posts/a.qmd")
    command = ["quarto", "render", "posts/a.qmd", "--to", output, "-M", "keep-typ:true"]
    subprocess.run(command, cwd=science.root / "site", check=True)
    return science.root / "site/_site/posts"


def test_a_website(science):
    file = render(science, "html") / "a.html"
    with chromium() as browser, visit(browser, file) as page:
        assert not broken_images(page)
        paragraphs = page.locator("main > p").all_inner_texts()
        assert f"168 is big, unlike {HOSTILE} in Figure\xa01." in paragraphs
        assert f"Variables: 168.4 {HOSTILE}" in paragraphs
        assert page.locator("li figcaption").inner_text() == f"Figure\xa01: {HOSTILE}"
        assert page.locator("img").first.get_attribute("alt") == HOSTILE
        assert page.locator("td").all_inner_texts() == [HOSTILE, "[first]"]
        assert page.locator("math").count() == 3
        assert page.evaluate(VISIBLE) == ["still@2x.png", "roll.gif"]
        page.emulate_media(reduced_motion="reduce")
        assert page.evaluate(VISIBLE) == ["still@2x.png", "roll.poster@2x.png"]
        page.evaluate("document.body.classList.replace('quarto-light', 'quarto-dark')")
        assert page.evaluate(VISIBLE) == ["still.dark@2x.png", "roll.poster.dark@2x.png"]


def test_a_pdf_through_typst_has_vector_stills_and_posters(science):
    pdf = render(science, "typst") / "a.pdf"
    text = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8")
    assert [word for word in text.split() if "drawn" in word] == ["drawn.svg", "drawn.poster.svg"]
    assert "168 is big" in text
    assert "3.2 ± 0.4 km/s" in text


def test_latex_gets_pdf_files(science):
    source = (render(science, "latex") / "a.tex").read_text(encoding="utf-8")
    assert source.count("]{../figmake-assets/") == 3
    assert "/still.pdf}" in source
    assert "/roll.poster.pdf}" in source
    assert r"10\textsuperscript{22}" in source
    assert r"\({}^{+0.031}_{-0.020}\)" in source
    assert r"\(x = {-2.25}\)" in source
