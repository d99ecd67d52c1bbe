"""`figmake watch` as a process. Most steps here are experiments, which start quickly."""

import random
import re
import socket
import threading
import time

import psutil
import pytest

from figmake.build.snakefile import SNAKEFILE
from figmake.review.watch import server
from figmake.review.watch.markdown import render_markdown
from support.browser import PHONE, broken_images, chromium, scrolls_sideways, visit
from support.projects import Sandbox, plot

STEPS = "scripts/experiments"


def records(value, before=""):
    return f"import figmake\n{before}\nfigmake.record(x={value})\n"


def test_follows_scripts_helpers_and_data_wherever_they_lie(watching, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("a")
    value = f"WORD + open({str(outside)!r}).read() + ''.join(os.listdir('../runs'))"
    (tmp_path / "runs").mkdir()
    watch = watching(
        {
            f"{STEPS}/one.py": records(value, "import os\nfrom helper import WORD"),
            "scripts/helper.py": "WORD = 'h'",
        }
    )
    watch.shows("one.x ha ")
    outside.write_text("b")
    watch.shows("one.x hb ")
    (tmp_path / "runs/r").touch()
    watch.shows("one.x hbr ")
    draft = watch.project.write("scripts/.helper.py.swp", "WORD = 'i'")
    draft.replace(draft.with_name("helper.py"))
    watch.shows("one.x ibr ")

    new = watch.project.write(f"{STEPS}/two.py", records(2))
    watch.shows("two.x 2")
    new.unlink()
    watch.until(lambda: watch.is_idle() and "two.x" not in watch.project.manifest["values"])
    assert "two.x" not in watch.text()
    assert (watch.runs("one"), watch.runs("two")) == (4, 1)


def test_shows_errors_and_recovers_at_the_next_save(watching, tmp_path):
    article = "It is <!-- value one.x -->?<!-- / -->."
    watch = watching({"config.yaml": "sede: 1", f"{STEPS}/one.py": records(1), "a.md": article})
    watch.shows("config.yaml:1: unknown key 'sede'")
    watch.project.write("config.yaml", "articles: [a.md]")
    watch.shows("It is 1 .", "/a.md")

    # No record lists this file, since no run has got past it.
    watch.project.write(f"{STEPS}/one.py", records("open('../late.txt').read()"))
    watch.shows("FileNotFoundError")
    assert "FileNotFoundError" in watch.text("/a.md")
    assert "It is 1 ." in watch.text("/a.md")
    (tmp_path / "late.txt").write_text("2")
    watch.shows("It is 2 .", "/a.md")
    assert "Error" not in watch.text()

    watch.project.write("a.md", article.replace("one.x", "one.y"))
    watch.shows("a.md:1: unknown value 'one.y'", "/a.md")
    watch.project.write("a.md", article.replace("It is", "Now"))
    watch.shows("Now 2 .", "/a.md")
    watch.until(lambda: "unknown" not in watch.text())
    assert watch.project.read("a.md") == b"Now <!-- value one.x -->2<!-- / -->."


def test_any_burst_of_saves_ends_with_the_last_one_built(watching):
    def content(path, number):
        sources = {
            "data.txt": str(number),
            "scripts/helper.py": f"N = {number}",
            "config.yaml": f"experiments: {{one: {{params: {{n: {number}}}}}}}",
            f"{STEPS}/one.py": records(
                f"[open('data.txt').read(), helper.N, figmake.params().n, {number}]",
                "import helper",
            ),
        }
        return sources[path]

    latest = dict.fromkeys(["data.txt", "scripts/helper.py", "config.yaml", f"{STEPS}/one.py"], 10)
    watch = watching({path: content(path, 10) for path in latest})
    watch.shows("one.x 10, 10, 10, 10")
    choices = random.Random(1)
    for burst in (range(11, 17), range(17, 23)):
        for number in burst:
            path = choices.choice(list(latest))
            latest[path] = number
            saved_as = choices.choice([path, ".draft"])
            watch.project.write(saved_as, content(path, number)).replace(watch.project.root / path)
            time.sleep(choices.uniform(0, 0.15))
        watch.shows(f"one.x {', '.join(map(str, latest.values()))}")


def test_follows_the_raw_data_of_the_users_own_rule(watching):
    rule = 'rule clean:\n    input: "raw"\n    output: "clean"\n    shell: "cp {input} {output}"'
    watch = watching(
        {
            "Snakefile": f"{SNAKEFILE}\n{rule}\n",
            "config.yaml": "experiments: {one: {inputs: [clean]}}",
            "raw": "first",
            f"{STEPS}/one.py": records("open('clean').read()"),
        }
    )
    watch.shows("one.x first")
    watch.project.write("raw", "second")
    watch.shows("one.x second")


GATE = """
import figmake, os, time
text = open("../data.txt").read()
os.mkdir("../started " + text)
while text == "slow" and os.system("test -e ../go"):
    time.sleep(0.05)
figmake.record(x=text)
"""


def test_a_save_during_the_first_build_is_not_lost(watching, tmp_path):
    (tmp_path / "data.txt").write_text("slow")
    watch = watching({f"{STEPS}/one.py": GATE, "config.yaml": "experiments: {one: {inputs: []}}"})
    watch.until((tmp_path / "started slow").exists)
    assert "one" in watch.text()
    (tmp_path / "data.txt").write_text("newer")
    (tmp_path / "go").touch()
    watch.shows("one.x newer")


def test_saving_a_script_that_hangs_ends_its_run(watching, tmp_path):
    hangs = "import os, time\nopen('../pid', 'w').write(str(os.getpid()))\ntime.sleep(600)"
    watch = watching({f"{STEPS}/one.py": hangs})
    watch.until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    watch.project.write(f"{STEPS}/one.py", records(5))
    watch.shows("one.x 5")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_does_not_loop_on_what_a_build_writes(watching):
    litters = "import os\nopen(f'log-{os.getpid()}.txt', 'w').close()\nraise ValueError('no')"
    watch = watching(
        {
            "config.yaml": "articles: [a.md]\nexports: {latex: values.tex}",
            "a.md": "<!-- value good.x -->?<!-- / -->",
            f"{STEPS}/good.py": records(1),
            # Saved later, it could arrive while the first build settles, and use up the one echo.
            f"{STEPS}/bad.py": litters,
        }
    )
    watch.shows("good.x 1")
    watch.until(lambda: watch.runs("bad") == 2 and watch.is_idle())
    # Neither prose nor another script is a reason to try the failed one again.
    watch.project.write("a.md", "Again <!-- value good.x -->?<!-- / -->")
    watch.until(lambda: b"-->1<!--" in watch.project.read("a.md"))
    watch.project.write(f"{STEPS}/good.py", records(2))
    watch.shows("Again 2", "/a.md")
    assert "ValueError: no" in watch.text()
    assert (watch.runs("bad"), watch.runs("good")) == (2, 2)


def test_serves_only_the_preview_and_assets_and_only_to_this_machine(watching):
    watch = watching(
        {
            f"{STEPS}/one.py": records(1),
            "config.yaml": "articles: [docs/é a.md]",
            "docs/é a.md": "Hello",
            "docs/draft.md": "secret",
            "assets/by hand.png": "mine",
        }
    )
    (watch.project.root / "assets/link.png").symlink_to("../config.yaml")
    watch.shows("Hello", "/docs/%C3%A9%20a.md")
    with watch.request("/assets/by%20hand.png?1") as response:
        assert (response.read(), response.headers["Content-Type"]) == (b"mine", "image/png")
    private = [
        *("/config.yaml", "/docs/draft.md", f"/{STEPS}/one.py", "/.figmake/.gitignore"),
        *("/assets/", "/assets/.records/one.json", "/assets/link.png", "/assets/%00"),
        *("/assets/../config.yaml", "/assets/%2e%2e%2fconfig.yaml", "/assets/" + "x" * 999),
        f"/assets/{watch.project.root}/config.yaml",
    ]
    assert {path: watch.status(path) for path in private} == dict.fromkeys(private, 404)
    for host, status in [("localhost:9", 200), ("other.example", 403), ("localhost.example", 403)]:
        for path in ("/", "/events", "/assets/manifest.json"):
            assert watch.status(path, Host=host) == status
    sockets = psutil.Process(watch.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN"] == ["127.0.0.1"]

    with watch.request("/events"):
        assert watch.stop() == 0
    assert "Traceback" not in watch.output


def test_a_busy_port(tmp_path, monkeypatch):
    project = Sandbox(tmp_path, {f"{STEPS}/one.py": ""})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: it is in use" in project.figmake("watch", "--port", port, status=1)
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server.serving(server.Site(), None, tmp_path / "port") as address:
            assert f":{port}/" not in address
        with server.serving(server.Site(), None, tmp_path / "port") as after_a_restart:
            assert after_a_restart == address


def test_serves_and_follows_what_an_article_refers_to(watching):
    links = (
        "![](photo%201.png) [a](../code/a.py#L1) [b](/assets/logo.png) [c](../.env) [d](out.txt)"
    )
    files = dict.fromkeys(
        ["docs/photo 1.png", "code/a.py", "assets/logo.png", ".env", "../far"], "0123456789"
    )
    watch = watching(
        files | {"config.yaml": "articles: docs/a.md", "docs/a.md": links, "scenes/_": ""}
    )
    (watch.project.root / "docs/out.txt").symlink_to("../../far")
    watch.shows("a b c d", "/docs/a.md")
    paths = ["/docs/photo%201.png", "/code/a.py", "/.env", "/docs/out.txt", "/config.yaml"]
    assert list(map(watch.status, paths)) == [200, 200, 404, 404, 404]
    for asked, expected in [("2-4", b"234"), ("7-", b"789"), ("-2", b"89"), ("99-", b"")]:
        with watch.request("/code/a.py", Range=f"bytes={asked}") as response:
            assert (response.status, response.read()) == (206 if expected else 416, expected)
    for path in ("docs/photo 1.png", "assets/logo.png"):
        version = watch.event()["version"]
        watch.project.write(path, "other")
        watch.until(lambda: watch.event()["version"] != version and watch.is_idle())  # noqa: B023


@pytest.mark.parametrize("fixed", ["scripts/helper.py", "limit.txt"])
def test_a_step_that_hangs_says_where_and_restarts_when_what_it_read_is_fixed(watching, fixed):
    watch = watching({f"{STEPS}/one.py": "1 / 0", "limit.txt": "1"})
    watch.shows("ZeroDivisionError")
    helper = "limit = int(open('limit.txt').read())\nwhile limit: pass\n"
    watch.project.write("scripts/helper.py", helper)
    watch.project.write(f"{STEPS}/one.py", "import helper\n" + records(42))
    watch.until(
        lambda: re.match(
            r"one for \d+ s, at scripts/helper.py:2", "".join(watch.event()["running"])
        )
    )
    assert "ZeroDivisionError" not in watch.text()
    watch.project.write(fixed, "0")
    watch.shows("one.x 42")


def test_says_when_building_has_stopped_and_what_an_article_needs(watching):
    marker = "<!-- value one.x --><!-- / -->"
    config = "articles: a.md\nexperiments: {one: {timeout: 99}}"
    files = {"a.md": f"Split\n{marker}", "new.md": f"Is {marker}", "about.md": f"`{marker}`"}
    watch = watching(files | {"config.yaml": config, f"{STEPS}/one.py": records(1)})
    watch.shows("2 problems Warning a.md:2: Markdown splits")
    assert "To preview new.md" in watch.text()

    article = watch.project.root / "a.md"
    article.rename(aside := article.with_name("a.md~"))
    threading.Timer(0.2, aside.rename, [article]).start()
    assert "Split" in watch.text("/a.md")
    assert "there is no file" not in watch.output

    (watch.project.root / STEPS / "one.py").rename(watch.project.root / STEPS / "two.py")
    watch.until(lambda: watch.event()["state"] == "stopped")
    assert "Building has stopped config.yaml:2" in watch.text()


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("$x_1^2$", "<msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup>"),
        (r"$$\alpha < 1$$", 'display="block"><mrow><mi>α</mi><mo>&lt;</mo>'),
        (r"$\text{<b>}$", "<mtext>&lt;b&gt;</mtext>"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "<mtable"),
        ("```math\nx^2\n```", "<msup>"),
        ("```python\nimport a\n```", '<span class="kn">import</span>'),
        ("> [!WARNING]\n> Hot", "markdown-alert-warning"),
        ("- [x] Done", 'type="checkbox" checked'),
        ("See www.example.org.", '<a href="http://www.example.org">'),
        (r"$\boldsymbol{\alpha}$", "\N{MATHEMATICAL BOLD ITALIC SMALL ALPHA}"),
        (r"$$x \tag{7}$$", '<mspace width="2em"></mspace><mtext>(7)'),
        ("$x^$", '<code class="bad-math">x^</code>'),
        ("From $5 to $6.", "<p>From $5 to $6.</p>"),
        ("| a |\n|--:|\n| 1 |", '<td style="text-align:right">1</td>'),
        ("---\ntitle: x\n---\n# Two words", '<h1 id="two-words">'),
    ],
)
def test_articles_are_rendered_with_mathematics_and_tables(markdown, expected):
    assert expected in render_markdown(markdown)


PROSE = "A line of prose.\n\n" * 60


@pytest.mark.tools
@pytest.mark.parametrize("target", ["github", "quarto"])
def test_the_browser_follows_saves_and_keeps_its_place(watching, target):
    from playwright.sync_api import expect

    article = f"## Problems\n\n</div>\n\n{PROSE}<!-- figure one -->\n<!-- / -->\n\n{PROSE}"
    config = f"articles: [{{path: docs/a.md, target: {target}}}]"
    watch = watching({"config.yaml": config, "docs/a.md": article, "scenes/one.py": plot()})
    watch.shows("one.png")
    expect.set_options(timeout=60_000)
    with (
        chromium() as browser,
        visit(browser, watch.address) as gallery,
        visit(browser, watch.address + "docs/a.md", **PHONE) as page,
    ):
        image = page.locator("main img")
        image.scroll_into_view_if_needed()
        place = image.bounding_box()["y"]
        gallery.locator("summary").click()

        watch.project.write("scenes/one.py", plot().replace("dpi=60", "dpi=90"))
        expect(image).to_have_js_property("naturalWidth", 90)
        expect(gallery.locator(".dark img")).to_have_js_property("naturalWidth", 90)
        assert gallery.locator("details").get_attribute("open") is None
        watch.project.write("docs/a.md", f"New at the top.\n\n{article}")
        expect(page.locator("main")).to_contain_text("New at the top.")
        assert image.bounding_box()["y"] == pytest.approx(place, abs=1)

        watch.project.write("scenes/one.py", "raise ValueError('<img src=x onerror=attack()>')")
        for notice in (page.locator("main .notice"), gallery.locator("#step-one .notice")):
            expect(notice).to_contain_text("ValueError: <img src=x onerror=attack()>")
            expect(notice).to_be_in_viewport()
        expect(page.get_by_role("link", name="1 failed")).to_be_in_viewport()
        expect(page.get_by_role("heading", name="Problems")).not_to_be_in_viewport()
        assert not broken_images(page)
        assert not scrolls_sideways(page)

        watch.project.write("scenes/one.py", plot())
        expect(image).to_have_js_property("naturalWidth", 60)
        expect(page.locator(".notice")).to_have_count(0)
        expect(page.locator("#figmake-status")).to_have_text("Watching")
        watch.stop()
        expect(page.locator("#figmake-status")).to_have_text("Stopped")
