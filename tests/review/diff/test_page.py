import base64
from io import BytesIO

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from support.browser import PHONE, broken_images, chromium, scrolls_sideways, visit
from support.diffs import Repository, dot

pytestmark = pytest.mark.tools

MARKUP = "<img src=x onerror=alert(1)>&amp;'\"{{ 7 }}"
BEFORE = list(range(0, 40, 4))
AFTER = [0, 4, 8, 50, 16, 20, 24, 50, 50, 36, 40, 44]
PINK = [230, 0, 126, 255]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("page"))
    repository.still("gone.png", dot(33))
    for at, places in ((5, BEFORE), (45, AFTER)):
        repository.still("point.png", dot(at))
        repository.still("point.dark.png", dot(at), theme="dark")
        repository.animation("walk.gif", map(dot, places))
        figure = Figure(figsize=(1, 1))
        figure.text(at / 100, 0.5, "x")
        for name in ("vector.svg", "print.pdf"):
            figure.savefig(repository.root / "assets" / name)
            repository.list(name)
        if places is BEFORE:
            repository.commit()
    repository.remove("gone.png")
    repository.animation("added.gif", map(dot, AFTER))
    repository.still(f"{MARKUP}.png", dot(0))
    repository.record(**{MARKUP: f"</script>{MARKUP}", "long." * 30: 1.5})
    repository.figmake("diff")
    return repository.page


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address):
    with visit(browser, address) as page:
        yield page


def viewer(page, name):
    found = page.locator(f"details:has(summary code:text-is('{name}')) .viewer[data-state=ready]")
    found.wait_for()
    return found


def pixels(canvas):
    uri = canvas.evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(BytesIO(base64.b64decode(uri.partition(",")[2]))).convert("RGBA"))


def highlighted(view):
    return (pixels(view.locator(".difference")) == PINK).all(axis=2)


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}])
def test_the_page_is_whole_and_fits(browser, address, options):
    with visit(browser, address, **options) as page:
        viewer(page, "walk.gif")
        assert not broken_images(page) and not scrolls_sideways(page)
        assert page.locator("h2", has_text="gone removed").count() == 1


def test_names_and_values_stay_text(page):
    assert page.locator("h2", has_text=MARKUP).count() == 1
    assert "</script><img" in page.locator("#values").inner_text()
    assert not page.locator("img[src=x]").count()


def test_exactly_the_changed_pixels_are_highlighted(page):
    page.locator("summary", has_text="point.dark.png").press("Enter")
    for name in ("point.png", "point.dark.png"):
        assert (highlighted(viewer(page, name)) == (dot(5) != dot(45)).any(axis=2)).all()
    for name in ("vector.svg", "print.pdf"):
        assert 0 < highlighted(viewer(page, name)).mean() < 0.05


def test_the_slider_follows_the_keyboard_and_the_pointer(page):
    view = viewer(page, "point.png")
    slider, wiped = view.locator(".slider"), view.locator(".wiped")
    assert (pixels(wiped) == np.minimum(dot(5), dot(45))).all()
    slider.press("Home")
    assert (pixels(wiped) == dot(45)).all()
    slider.click(position={"x": 0.95 * slider.bounding_box()["width"], "y": 5})
    assert (pixels(wiped) == dot(5)).all()


def test_the_scrubber_shows_both_sides_in_step_forwards_and_back(page):
    view = viewer(page, "walk.gif")
    scrubber = view.locator(".scrubber")

    def expect(frame):
        view.get_by_text(f"Frame {frame}", exact=True).wait_for()
        before, after = map(pixels, view.locator(".side").all())
        assert (before == dot(BEFORE[min(frame, 9)])).all() and (after == dot(AFTER[frame])).all()
        assert (
            view.locator(".changed").count() == highlighted(view).any() == (frame in (3, 7, 8, 11))
        )
        assert view.get_by_text("has ended").first.is_visible() == (frame > 9)

    expect(3)
    for key, frame in [("ArrowRight", 4), ("End", 11), ("Home", 0), ("ArrowRight", 1)]:
        scrubber.press(key)
        expect(frame)
    for frame in (3, 7):
        view.get_by_role("button", name="Next change").press("Enter")
        expect(frame)
    view.get_by_role("button", name="Play").press("Space")
    page.wait_for_function("scrubber => scrubber.value != 7", arg=scrubber.element_handle())
    view.get_by_role("button", name="Pause").press("Space")
    assert view.get_by_role("button", name="Play").is_visible()


def test_an_added_animation_plays_alone(page):
    view = viewer(page, "added.gif")
    assert (pixels(view.locator(".side")) == dot(AFTER[-1])).all()
