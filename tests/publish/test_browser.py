"""Which file a reader gets, in real Chromium."""

import re
from itertools import product

import pytest

from support.browser import broken_images, chromium, visit
from support.publishing import HEIGHT, WIDTH, github_html

pytestmark = pytest.mark.tools

ARTICLE = "\n\n".join(
    f"<!-- figure {name} -->\n<!-- / -->" for name in ("still", "roll", "é {a}, 5% #1 & b_c")
)
SHOWN = "[...document.images].map(image => image.currentSrc.split('/').pop())"
SIZES = "[...document.images].map(image => [image.width, image.height])"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def as_on_github(html):
    """Without the tags and attributes that GitHub's sanitiser may drop, and with its own style."""
    html = re.sub(r'</?(figure|figcaption|video)\b[^>]*>| (style|class)="[^"]*"', "", html)
    return f"<style>img {{max-width: 100%}}</style>{html}"


@pytest.mark.parametrize("target", ["github", "html"])
def test_theme_density_and_motion_pick_the_file(gallery, browser, target):
    html = gallery.fill(ARTICLE, "posts/a.md" if target == "github" else "posts/a.html")
    html = as_on_github(github_html(html)) if target == "github" else html
    file = gallery.write("posts/page.html", html)
    for scheme, scale, motion in product(["light", "dark"], [1, 2], ["no-preference", "reduce"]):
        reader = {"color_scheme": scheme, "device_scale_factor": scale, "reduced_motion": motion}
        with visit(browser, file, **reader) as page:
            shade, density = ".dark" * (scheme == "dark"), "@2x" * (scale == 2)
            roll = f"roll.poster{shade}{density}.png" if motion == "reduce" else f"roll{shade}.gif"
            assert not broken_images(page)
            assert page.evaluate(SHOWN)[:2] == [f"still{shade}{density}.png", roll]
            assert page.evaluate(SIZES) == [[WIDTH, HEIGHT]] * 3


def test_a_reader_who_chose_githubs_dark_theme_still_sees_the_animation(gallery, browser):
    # GitHub's script then makes each query that holds this phrase true.
    html = github_html(gallery.fill(ARTICLE))
    html = re.sub(r'media="[^"]*prefers-color-scheme: dark[^"]*"', 'media="all"', html)
    with visit(browser, gallery.write("page.html", as_on_github(html))) as page:
        assert page.evaluate(SHOWN)[:2] == ["still.dark@2x.png", "roll.dark.gif"]
        assert page.evaluate(SIZES) == [[WIDTH, HEIGHT]] * 3


@pytest.mark.parametrize("target", ["github", "html"])
def test_a_narrow_screen_keeps_the_proportions(gallery, browser, target):
    html = gallery.fill(ARTICLE, "a.md" if target == "github" else "a.html")
    file = gallery.write(
        "page.html", as_on_github(github_html(html)) if target == "github" else html
    )
    with visit(browser, file, viewport={"width": 136, "height": 500}) as page:
        assert page.evaluate(SIZES) == [[120, 40]] * 3
