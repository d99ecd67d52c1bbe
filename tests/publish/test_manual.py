"""The examples in docs/articles.md, through the real command."""

import re
import shutil

import pytest
import typst

from figmake import quantity
from figmake.run.values import to_value
from figmake.typeset.formatting import format_value
from support.projects import REPOSITORY, Sandbox
from support.publishing import Document, github_html

MANUAL = (REPOSITORY / "docs/articles.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`([\w/]+\.\w+)`[^\n]*\n\n```\w+\n(.*?)^```", MANUAL, re.S | re.M))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("manual"), FILES)
    project.figmake("build")
    return project


def test_the_article(built):
    page = Document(github_html(built.read("post.md").decode()))
    assert f'it reads "{page.texts("p")[0]}"' in MANUAL
    assert page.texts("figcaption") == ["Half is gone after 8.0 days."]
    assert page.texts("td") == ["7", "55%", "28", "9%"]
    [image] = page.find("img")
    assert (image.attributes["src"], image.attributes["width"]) == ("assets/decay.png", "640")


def test_a_build_that_runs_no_script_fills_it_too(built, tmp_path):
    project = Sandbox(shutil.copytree(built.root, tmp_path / "copy"))
    project.write("post.md", "Is <!-- value decay.half_life .2f --><!-- / -->")
    assert "1 up to date" in project.figmake("build")
    assert project.read("post.md") == b"Is <!-- value decay.half_life .2f -->8.04<!-- / -->"
    project.write("post.md", "Is <!-- value decay.halflife --><!-- / -->")
    assert "post.md:1: unknown value 'decay.halflife'" in project.figmake("build", status=1)


def test_the_tables_of_formats():
    page = (REPOSITORY / "docs/values.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([-\d\[q].*?)` \|(?: `(.*?)`)? \| (.*) \|$", page, re.M)
    assert len(rows) == 17
    for code, spec, shown in rows:
        value = to_value("x", eval(code, {"quantity": quantity}))
        assert str(format_value(value, spec)).split() == shown.split()


@pytest.mark.tools
@pytest.mark.parametrize("tool", ["latex", "typst"])
def test_the_papers(built, tool):
    if tool == "latex":
        built.run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
    else:
        typst.compile(built.root / "paper.typ", output=built.root / "paper.pdf")
    text = " ".join(built.run("pdftotext", "paper.pdf", "-").split())
    assert "Figure 1: Half is gone after 8.0 days." in text
    assert "55%" in text
