import re
from dataclasses import replace
from urllib.parse import unquote

import pytest

from figmake.errors import FigmakeError
from figmake.publish import EmbeddingPlan, figure_markup, pictures
from support.publishing import HOSTILE, WIDTH, Document, github_html


def shown(publication, name, path="article.md"):
    return Document(github_html(publication.fill(f"<!-- figure {name} -->\n<!-- / -->", path)))


def files(page):
    links = (e.attributes.get("src") or e.attributes.get("srcset") for e in page.elements)
    return [unquote(link).rpartition("/")[2] for link in links if link]


@pytest.mark.parametrize("path", ["README.md", "a b/c/post.md", "assets/notes.md", "../out.md"])
def test_addresses_lead_to_the_file_from_wherever_the_article_is(gallery, path):
    [image] = shown(gallery, "é {a}, 5% #1 & b_c", path).find("img")
    address = image.attributes["src"]
    assert address.isascii()
    assert not set(address) & set(" ,#{")
    target = (gallery.root / path).parent / unquote(address)
    assert target.samefile(gallery.root / "assets/é {a}, 5% #1 & b_c.png")


def test_alt_text_captions_and_cells_stay_text(gallery):
    page = shown(gallery, "still")
    [image] = page.find("img")
    assert image.attributes["alt"] == HOSTILE
    assert image.attributes["width"] == str(WIDTH)
    assert page.texts("figcaption") == [HOSTILE]
    table = Document(github_html(gallery.fill("<!-- table ess.words -->\n<!-- / -->")))
    assert (table.texts("th"), table.texts("td")) == (["a | b"], [HOSTILE, "[first]"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("still.svg", ["still.dark.svg", "still.svg"]),
        ("assets/still.dark.png", ["still.dark@2x.png", "still.dark.png"]),
        ("roll.poster.svg", ["roll.poster.dark.svg", "roll.poster.svg"]),
        ("lone", ["saved.png"]),
        ("left", ["left.png"]),
    ],
)
def test_a_marker_names_a_file_a_picture_or_a_scene(gallery, name, expected):
    gallery.picture("saved", scene="lone").picture("left", scene="two").picture("up", scene="two")
    assert files(shown(gallery, name)) == expected


def test_a_scene_with_several_pictures_needs_a_choice(publication):
    publication.picture("left", scene="two").picture("up", scene="two", alt={"up": "Upper"})
    assert shown(publication, "up").find("img")[0].attributes["alt"] == "Upper"
    with pytest.raises(FigmakeError, match=r"several pictures\. Name one: left, up"):
        shown(publication, "two")
    publication.config["scenes"]["two"]["alt"] = {"lef": "Left"}
    with pytest.raises(FigmakeError, match=r"scenes\.two\.alt: .* Did you mean 'left'"):
        shown(publication, "up")


@pytest.mark.parametrize(("kind", "advice"), [("pdf", "add png to"), ("mp4", "add gif to")])
def test_a_picture_that_github_cannot_show_says_what_to_add(publication, kind, advice):
    with pytest.raises(FigmakeError, match=f"article.md:1: .*{advice} the formats of 'only'"):
        shown(publication.picture("only", kind), "only")


def test_a_film_is_a_linked_poster_on_github_and_a_video_elsewhere(publication):
    publication.picture("film", "mp4", "poster.png")
    page = shown(publication, "film")
    assert page.find("a")[0].attributes["href"] == "assets/film.mp4"
    assert page.find("a/img")[0].attributes["src"] == "assets/film.poster.png"
    [video] = shown(publication, "film", "page.html").find("video")
    assert video.attributes["src"] == "assets/film.mp4"
    assert video.attributes["poster"] == "assets/film.poster.png"


@pytest.mark.parametrize("path", ["a.md", "a.html", "a.qmd", "docs/a.md"])
@pytest.mark.parametrize("caption", ["", "Many words. " * 20])
def test_every_kind_of_figure_can_be_filled_again(publication, path, caption):
    publication.write("mkdocs.yml", "site_name: Test")
    kinds = [["png"], ["svg"], ["gif"], ["gif", "poster.png", "poster.pdf"], ["mp4", "poster.png"]]
    places = ["FIGURE", "> - FIGURE", "Inline FIGURE", "<div>\n    FIGURE\n</div>"]
    text = ""
    for index, formats in enumerate(kinds):
        publication.picture(f"p{index}", *formats, alt=f"Before. {caption}", caption=caption)
        marker = f"<!-- figure p{index} --><!-- / -->"
        text += "".join(place.replace("FIGURE", marker) + "\n\n" for place in places)
    before = publication.fill(text, path)
    for scene in publication.config["scenes"].values():
        scene["alt"] = f"After. {caption}"
    assert before.count("Before.") >= len(kinds) * len(places)
    after, expected = publication.fill(before, path), before.replace("Before.", "After.")
    assert re.sub("figmake \\w{8}", "", after) == re.sub("figmake \\w{8}", "", expected)


def test_quarto_shrinks_a_wide_picture_for_print(publication):
    assets = publication.manifest.assets
    assets["orbit.png"] = replace(assets["orbit.png"], width=900)
    filled = publication.fill("<!-- figure orbit -->\n<!-- / -->", "a.qmd")
    widths = re.findall(r'width="(.*?)".*content-(\w+) when-format="html"', filled)
    assert widths == [("900", "visible"), ("100%", "hidden")]


def test_embedded_pictures_and_markup_to_copy(gallery):
    filled = gallery.fill("<!-- figure roll -->\n<!-- / -->", "posts/a.md")
    project, manifest = gallery.project, gallery.manifest
    assert list(EmbeddingPlan(project, manifest).embedded) == ["roll"]
    roll = pictures(project, manifest)["roll"]
    assert figure_markup(project, roll, "github", gallery.root / "posts") in filled
    gallery.config["exports"] = {"latex": "a.tex", "typst": "a.typ"}
    project = gallery.project
    assert figure_markup(project, roll, "latex", gallery.root) == r"\figmakefigure{roll}"
    assert figure_markup(project, roll, "typst", gallery.root) == '#figmake-figure("roll")'
    assert "(assets/roll.gif)" in figure_markup(project, roll, "quarto", gallery.root)
