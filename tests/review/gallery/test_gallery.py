import base64
import json
import re
import shutil
from html import unescape
from io import BytesIO

import pytest
from PIL import Image

from figmake.cli import main
from support.browser import PHONE, broken_images, chromium, scrolls_sideways, visit
from support.projects import Sandbox, plot

MARKUP = '</pre></script>"><img src=x onerror=attack()>'
ODD = "é #1 <b> & {c}"

FILES = {
    "config.yaml": f"""
        articles: [docs/a.md]
        scenes:
          themed: {{themes: [light, dark], needs: [sums], max_kb: 0.1, alt: {json.dumps(MARKUP)}}}
          moving: {{formats: [gif, poster, frames], caption: {json.dumps(MARKUP)}}}
          printed: {{formats: [pdf]}}
        """,
    "docs/a.md": "",
    "data.txt": "7",
    "scripts/experiments/sums.py": f"""
        import figmake
        figmake.record(total=1234.5, word={MARKUP!r})
        figmake.table("rows", [{{{MARKUP!r}: 0.25}}], formats={{{MARKUP!r}: ".0%"}})
        """,
    "scenes/themed.py": plot("open('data.txt').read()"),
    f"scenes/{ODD}.py": plot(),
    "scenes/printed.py": plot(),
    "scenes/moving.py": plot(
        then="""
        from matplotlib.animation import FuncAnimation
        movie = FuncAnimation(figure, figure.texts[0].set_text, "aabcd", interval=250)
        plt.show()
        """
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("gallery"), FILES)
    project.figmake("build")
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    shutil.copytree(built.root, tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    return Sandbox(tmp_path / "copy")


def report(project):
    assert main(["report"]) == 0
    return project.read(".figmake/gallery.html").decode()


def section(page, name):
    return page.partition(f'id="step-{name}">')[2].partition("</section>")[0]


def text_of(markup):
    return " ".join(unescape(re.sub("<.*?>", " ", markup)).split())


def embedded(markup):
    return [base64.b64decode(data) for data in re.findall(r';base64,(.*?)"', markup)]


def test_holds_each_picture_once_and_needs_no_other_file(project):
    page = report(project)
    names = ["moving.poster.png", "moving.gif", "themed.png", "themed.dark.png"]
    files = embedded(page)
    assert Image.open(BytesIO(files.pop(2))).size == (144, 72)  # the PDF, drawn
    assert files == [project.read(f"assets/{name}") for name in [*names, f"{ODD}.png"]]
    assert {link[0] for link in re.findall(r'(?:src|srcset|href)="(.*?)"', page)} == {"d", "#"}


def test_states_the_facts(project):
    page = report(project)
    assert "moving.gif 60 × 30 5 (4 stored) 1.25 s" in text_of(section(page, "moving"))
    assert "moving/ 60 × 30 5 " in text_of(section(page, "moving"))
    assert "sums.total 1234" in text_of(section(page, "sums"))
    assert "25% Depends on Used by themed" in text_of(section(page, "sums"))
    themed = text_of(section(page, "themed"))
    for fact in ("Over budget", "Of 0.1 kB", "Results of sums", "data.txt", "matplotlib 3."):
        assert fact in themed
    assert "<!-- figure themed -->" in themed
    assert '<img src="../assets/themed.png"' in themed
    assert page.count("Over budget") == 1


def test_users_text_stays_text(project):
    page = report(project)
    assert "<img src=x" not in page
    assert "<b>" not in page
    assert text_of(section(page, "sums")).count(MARKUP) == 2


def test_says_what_is_stale_missing_or_misspelt_and_builds_nothing(project):
    project.write("data.txt", "8")
    project.write("scenes/new.py", plot())
    project.write("config.yaml", FILES["config.yaml"].replace("[pdf]", "[pdf], alt: '{sums.totl}'"))
    (project.root / "assets/moving.gif").unlink()
    page = report(project)
    assert "Out of date data.txt changed" in text_of(section(page, "themed"))
    assert "never built" in section(page, "new")
    assert "moving.gif is missing" in section(page, "moving")
    assert "Did you mean 'sums.total'?" in text_of(section(page, "printed"))
    assert "Out of date" not in section(page, "sums")
    assert not (project.root / "assets/new.png").exists()


def test_a_failure_shows_with_its_error_and_marks_what_needs_it(project):
    project.write("scripts/experiments/sums.py", "1 / 0")
    assert "it needs sums, which is out of date" in section(report(project), "themed")
    project.figmake("build", status=1)
    (project.root / "scenes/printed.py").rename(project.root / "scenes/_printed.py")
    project.write("config.yaml", FILES["config.yaml"].replace("printed: {formats: [pdf]}", ""))
    page = report(project)
    assert "ZeroDivisionError" in text_of(section(page, "sums")).partition("Failed when")[2]
    assert "it needs sums, which failed" in section(page, "themed")
    assert "printed: Out of date it has been removed" in text_of(page)
    project.commit()
    output = project.figmake("diff")
    assert "FAILED   sums" in output and "Stale: themed, printed" in output
    assert "ZeroDivisionError" in project.read(".figmake/diff.md").decode()


@pytest.mark.tools
def test_each_snippet_that_is_offered_works_when_it_is_pasted(project):
    import typst

    exports = "exports: {latex: figures.tex, typst: figures.typ}\n        scenes:"
    config = FILES["config.yaml"].replace("docs/a.md", "a.md").replace("scenes:", exports)
    project.write("config.yaml", config.replace("gif, poster, frames", "gif"))
    project.write("a.md", "")
    project.figmake("build")
    snippets = {}
    for part in report(project).split('<div class="embed">')[1:]:
        texts = re.findall("<pre[^>]*>(.*?)</pre>", part, re.S)
        for label, text in zip(re.findall("<option>(\\w+)", part), texts, strict=False):
            snippets.setdefault(label, []).append(unescape(text))
    counts = {"Marker": 3, "HTML": 3, "Quarto": 2, "LaTeX": 3, "Typst": 3}
    assert {label: len(texts) for label, texts in snippets.items()} == counts
    body = {label: "\n\n".join(texts) for label, texts in snippets.items()}

    project.write("a.md", body["Marker"])
    project.figmake("build")
    project.write(
        "a.tex",
        rf"\documentclass{{article}}\input{{figures}}\begin{{document}}{body['LaTeX']}\end{{document}}",
    )
    project.run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex")
    assert typst.compile(project.write("a.typ", '#import "figures.typ": *\n' + body["Typst"]))
    project.write("q.qmd", body["Quarto"])
    project.run("quarto", "render", "q.qmd", "--to", "html")
    with chromium() as browser:
        for file in (project.write("h.html", body["HTML"]), project.root / "q.html"):
            with visit(browser, file) as page:
                assert page.locator("img").count() >= 3
                assert not broken_images(page)


@pytest.mark.tools
def test_the_filter_ignores_accents_and_unfolds_a_value(project):
    project.write(
        "scripts/experiments/many.py",
        "import figmake\nfigmake.record(n=dict(enumerate(range(30))), régression=7)",
    )
    project.figmake("build")
    report(project)
    with chromium() as browser, visit(browser, project.root / ".figmake/gallery.html") as page:
        page.get_by_label("Filter").fill("regression")
        assert page.locator(".step:visible .values tr:visible").all_inner_texts() == [
            "many.régression\t7"
        ]
        page.get_by_label("Filter").fill("")
        assert page.locator("#values-many").get_attribute("open") is None


@pytest.mark.tools
def test_a_wide_table_hides_no_column_on_a_phone(project):
    project.write(
        "scripts/experiments/wide.py",
        "import figmake\nfigmake.table('t', {n: [n] for n in range(30)})",
    )
    project.figmake("build")
    report(project)
    with (
        chromium() as browser,
        visit(browser, project.root / ".figmake/gallery.html", **PHONE) as page,
    ):
        box = page.locator("#step-wide td").last.bounding_box()
        assert box["x"] + box["width"] <= PHONE["viewport"]["width"]


def test_out_writes_only_html_files(project, capsys):
    assert main(["report", "--out", "new/folder/page.html"]) == 0
    assert project.read("new/folder/page.html").decode() == report(project)
    assert main(["report", "--out", "data.txt"]) == 1
    assert project.read("data.txt") == b"7"


def test_size_is_linear_in_scenes(project):
    def size_with(count):
        for number in range(count):
            name = f"scene{number:04}"
            project.write(f"scenes/{name}.py", plot())
            project.write(f"assets/{name}.pdf", project.read("assets/printed.pdf"))
            record = project.read("assets/.records/printed.json")
            project.write(f"assets/.records/{name}.json", record.replace(b"printed", name.encode()))
        return len(report(project))

    none, few, many = map(size_with, (0, 10, 100))
    assert many - none == pytest.approx(10 * (few - none), rel=0.01)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def address(project):
    report(project)
    return project.root / ".figmake/gallery.html"


@pytest.mark.tools
@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark"}, PHONE])
def test_every_picture_shows_in_light_and_dark(browser, address, options):
    with visit(browser, address, **options) as page:
        assert not broken_images(page)
        assert not scrolls_sideways(page)
        for theme in ("light", "dark"):
            assert page.locator(f".pane.{theme} img:visible").count() == 4
        assert page.locator("#step-themed img").first.get_attribute("alt") == MARKUP
        assert page.locator("#step-moving .caption").inner_text() == MARKUP
        page.get_by_role("link", name=ODD).click()
        assert page.locator(":target h2").inner_text() == ODD


@pytest.mark.tools
def test_the_keyboard_filters_switches_themes_and_copies(browser, address):
    with visit(browser, address, permissions=["clipboard-read", "clipboard-write"]) as page:

        def tab_to(selector):
            for _ in range(20):
                page.keyboard.press("Tab")
                if page.locator(f"{selector}:focus").count():
                    return
            pytest.fail(f"Tab does not reach {selector}")

        tab_to("#filter")
        page.keyboard.type("data.txt")
        assert page.locator(".step:visible h2").all_inner_texts() == ["themed"]
        tab_to("[data-show=dark]")
        page.keyboard.press("Space")
        assert page.locator(".pane:visible").get_attribute("class") == "pane dark"
        tab_to("select")
        page.keyboard.press("ArrowDown")
        tab_to("[data-copy]")
        page.keyboard.press("Enter")
        page.get_by_text("Copied").wait_for()
        assert "../assets/themed.dark.png" in page.evaluate("navigator.clipboard.readText()")


@pytest.mark.tools
@pytest.mark.parametrize(
    ("motion", "first", "then"), [("reduce", "png", "gif"), ("no-preference", "gif", "png")]
)
def test_posters_stand_in_for_animations(browser, address, motion, first, then):
    with visit(browser, address, reduced_motion=motion) as page:
        image = page.locator("#step-moving .dark img")

        def kind():
            broken_images(page)
            return image.evaluate("image => image.currentSrc.slice(11, 14)")

        assert kind() == first
        page.get_by_role("button", name="Posters").click()
        assert kind() == then
