"""Sphinx, Hugo and Jekyll, each under its default settings."""

import subprocess
import sys
from urllib.parse import unquote

import pytest

from figmake.errors import FigmakeError
from support.publishing import HOSTILE, Document

ODD = "é {a}, 5% #1 & b_c"
FIGURES = ["still", "roll", "fit", ODD, "bare", "plain"]
BLOCKS = [
    *(f"figure {name}" for name in FIGURES),
    "table ess.words",
    "table k.fits",
    "math y = {k.K}",
]
MARKDOWN = """\
<!-- value ess.ratio .0f --><!-- / -->

It is <!-- value k.K --><!-- / -->, <!-- value k.skew --><!-- / -->
and <!-- value k.tau --><!-- / -->.

Text: <!-- value ess.text --><!-- / -->

""" + "".join(f"<!-- {marker} -->\n<!-- / -->\n\n" for marker in BLOCKS)
RST = """\
Title
=====

|ess.ratio .0f|

It is |k.K|, |k.skew| and |k.tau|.

Text: |ess.text|

An example, with ``|ess.nothing|``::

   .. <!-- figure nonsense -->

.. <!-- values -->
.. <!-- / -->

""" + "".join(f".. <!-- {marker} -->\n.. <!-- / -->\n\n" for marker in BLOCKS)


@pytest.fixture
def work(science):
    science.picture("bare", "gif", alt="Bare").picture("plain", "gif", "poster.png", alt="Plain")
    return science.values("k", tau="τ ≈ 2")


def run(work, *command):
    result = subprocess.run(command, cwd=work.root, capture_output=True, encoding="latin-1")
    assert result.returncode == 0, (result.stdout + result.stderr)[-3000:]


def check_page(file, top, prefix=""):

    page = Document(file.read_text(encoding="utf-8"))
    straight = str.maketrans({"“": '"', "”": '"', "–": "--"})  # the site's own typography
    paragraphs = [text.translate(straight) for text in page.texts("p")]
    assert "168" in paragraphs
    assert any(text.startswith("It is 3.2 ± 0.4 km/s, (1.234") for text in paragraphs)
    assert f"Text: {HOSTILE}" in paragraphs
    assert [text.translate(straight) for text in page.texts("td")[:2]] == [HOSTILE, "[first]"]
    images = page.find("img")
    assert images[0].attributes["alt"] == HOSTILE
    assert page.text.translate(straight).count(HOSTILE) == 3
    assert all(image.attributes["src"].startswith(prefix) for image in images)
    files = [top / unquote(image.attributes["src"]).removeprefix(prefix) for image in images]
    assert all(file.is_file() for file in files)
    assert [file.suffix for file in files] == [".png", ".gif", ".png", ".png", ".gif", ".gif"]


def sphinx(work, suffix, builder):
    work.write("docs/conf.py", "extensions = ['myst_parser']\nproject = 'a'\nnumfig = True")
    if suffix == "md":
        work.fill(f"# Title\n\n{MARKDOWN}See {{numref}}`fig-still`.\n", "docs/index.md")
    else:
        work.fill(f"{RST}See :numref:`fig-still`.\n", "docs/index.rst")
    run(work, sys.executable, "-m", "sphinx", "-W", "-b", builder, "docs", "site")
    return work.root / "site"


@pytest.mark.parametrize("suffix", ["md", "rst"])
def test_sphinx_html(work, suffix):
    site = sphinx(work, suffix, "html")
    check_page(site / "index.html", site)


@pytest.mark.tools
@pytest.mark.parametrize("suffix", ["md", "rst"])
def test_sphinx_latex(work, suffix):
    site = sphinx(work, suffix, "latex")
    assert {"still.pdf", "roll.pdf", "plain.poster.png"} < {
        path.name.replace("@2x", "") for path in site.iterdir()
    }
    run(work, "latexmk", "-cd", "-pdf", "-halt-on-error", "-interaction=nonstopmode", "site/a.tex")
    text = subprocess.check_output(["pdftotext", site / "a.pdf", "-"], encoding="utf-8")
    assert "168" in text.split("\n")
    assert "3.2 ± 0.4 km/s" in text
    assert "See Fig. 1" in text


def test_values_in_restructured_text_need_their_block(publication):
    with pytest.raises(FigmakeError, match=r"a\.rst:2: to define \|ess.ratio\|, add"):
        publication.fill("\nIs |ess.ratio| and |mine|.\n", "a.rst")
    text = "Is |ess.ratio| or |ess.ratoi|.\n\n.. <!-- values -->\n.. <!-- / -->\n"
    with pytest.raises(FigmakeError, match=r"a\.rst:1: unknown value 'ess.ratoi'"):
        publication.fill(text, "a.rst")
    assert "168.4" in publication.read("a.rst")


def test_a_marker_in_a_myst_admonition_is_filled(publication):
    publication.write("myst.yml", "")
    text = "```{note}\nIs X\n```\n\n:::{tip}\nIs X\n:::\n"
    assert (
        publication.fill(text.replace("X", "<!-- value ess.ratio --><!-- / -->")).count("168") == 2
    )


@pytest.mark.tools
def test_hugo(work):
    work.write("site/hugo.toml", 'baseURL = "https://example.org/blog/"')
    work.write("site/layouts/_default/single.html", "{{ .Content }}")
    work.fill(f"---\ntitle: A\n---\n{MARKDOWN}", "site/content/posts/a.md")
    run(work, "hugo", "--source", "site")
    check_page(work.root / "site/public/posts/a/index.html", work.root / "site/public", "/blog/")


@pytest.mark.tools
@pytest.mark.parametrize("top", [".", "site"])
def test_jekyll(work, top):
    work.write(f"{top}/_config.yml", "baseurl: /blog")
    work.fill(f"---\ntitle: A\n---\n{MARKDOWN}", f"{top}/_posts/2020-01-02-a.md")
    run(work, "jekyll", "build", "--source", top, "--destination", "_site")
    check_page(work.root / "_site/2020/01/02/a.html", work.root / "_site", "/blog/")


def test_any_site_by_its_folder_address_and_markup(publication):
    entry = {"path": "src/a.md", "target": "markdown", "copy_to": "public/img", "url": "/img"}
    publication.config["articles"] = [entry]
    mine = publication.write("public/img/logo.png", "mine")
    publication.write("src/a.md", "<!-- figure orbit -->\n<!-- / -->")
    publication.embed()
    assert "![An orbit](/img/orbit.png)" in publication.read("src/a.md")
    copy = mine.with_name("orbit.png")
    assert copy.read_bytes() == (publication.root / "assets/orbit.png").read_bytes()
    publication.write("src/a.md", "")
    publication.embed()
    assert (copy.exists(), mine.read_text()) == (False, "mine")
