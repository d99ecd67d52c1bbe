import html
import re
import tracemalloc

import numpy as np
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from figmake.project.layout import Project
from figmake.review.diff import diff, views
from figmake.review.diff.page import page_of
from support.diffs import Repository, dot
from support.projects import Sandbox, plot
from support.watched import Watched


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def changes(repository):
    return diff(Project.load(repository.root), "HEAD")


def cells(markdown):
    """The rows of its tables, as GitHub would show them."""
    page = MarkdownIt().enable("table").render(markdown)
    assert set(re.findall(r"<(\w+)", page)) <= {
        "h2",
        "p",
        "code",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    return [
        [html.unescape(re.sub("</?code>", "", cell)) for cell in re.findall("<td>(.*)</td>", row)]
        for row in page.split("<tr>")
        if "<td>" in row
    ]


def test_a_real_change_from_a_subfolder_of_a_project_below_the_git_root(tmp_path):
    top = Sandbox(tmp_path, {"assets/unrelated.txt": "x"})
    project = Sandbox(tmp_path / "my papér", {"scenes/label.py": plot(1)})
    project.figmake("build")
    top.commit()
    top.git("tag", "first")
    project.write("scenes/label.py", plot(2))
    output = project.figmake("diff")
    assert "No picture or value changed" in output and "Stale: label" in output

    project.figmake("build")
    top.commit()
    top.write("staged.txt", "x")
    top.git("add", "staged.txt")
    project.root /= "scenes"
    assert "No picture or value changed" in project.figmake("diff")
    output = project.figmake("diff", "first", "--out", tmp_path / ".git/a/b.html")
    assert "changed  label" in output and "stale" not in output.lower()
    assert "label.png" in top.read(".git/a/b.html").decode()
    assert top.git("status", "--short") == "A  staged.txt\n"


def test_each_obstacle_is_explained(repository):
    repository.environment = {"GIT_CEILING_DIRECTORIES": str(repository.root.parent)}
    assert "must be in a git repository" in repository.figmake("diff", status=1)
    repository.git("init", "-q")
    assert "no commits yet" in repository.figmake("diff", status=1)
    repository.commit()
    assert "no commit 'mian'" in repository.figmake("diff", "mian", status=1)
    assert "ends in .html" in repository.figmake("diff", "--out", "article.md", status=1)
    repository.environment = {"PATH": str(repository.root)}
    assert "needs git" in repository.figmake("diff", status=1)


def test_everything_is_added_since_a_commit_without_assets(repository):
    repository.commit()
    repository.still("a.png", dot(0))
    assert changes(repository).headline == "1 picture added."


def test_the_summary_lists_files_sizes_frames_and_values(repository):
    for name in ("gone.png", "grown.png", "kept.png", "packed.png"):
        repository.still(name, dot(0))
    repository.animation("walk.gif", map(dot, range(4)))
    repository.record(ratio=160.0, noisy=1.5, steady=3)
    repository.commit()
    repository.remove("gone.png")
    repository.still("grown.png", dot(0, size=(80, 40)))
    repository.still("new.png", dot(9))
    Image.fromarray(dot(0)).save(repository.root / "assets/packed.png", compress_level=0)
    repository.animation("walk.gif", map(dot, range(6)))
    repository.record(ratio=168.0, noisy=1.5 + 1e-13, count=7)

    repository.figmake("diff")
    *files, ratio, count = cells(repository.summary)
    assert [row[:2] + row[3:] for row in files] == [
        ["gone.png", "removed", "60 × 40", "", ""],
        ["grown.png", "changed", "60 × 40 → 80 × 40", "", ""],
        ["new.png", "added", "60 × 40", "", ""],
        ["walk.gif", "2 of 6 frames changed: 4–5", "60 × 40", "4 → 6", "0.4 s → 0.6 s"],
    ]
    assert files[3][2].endswith(f"{len(repository.read('assets/walk.gif')) / 1024:.1f} kB")
    assert [ratio, count] == [["ratio", "160", "168", "+5%"], ["count", "added", "7", ""]]
    assert "the same picture: `packed`" in repository.summary


def test_names_and_values_stay_text_in_the_summary(repository):
    repository.commit()
    name, text = "a|b `c` *d* [e](f)", "<b>x</b> | ``y`` @someone"
    repository.record(**{name: text})
    repository.figmake("diff")
    assert cells(repository.summary) == [[name, "added", repr(text), ""]]


def test_themes_and_twins_stand_under_their_picture(repository):
    for at in (0, 9):
        repository.still("a@2x.png", dot(at, (120, 80)), picture="a", scale=2)
        repository.still("a.dark.png", dot(at), theme="dark")
        repository.still("a.png", dot(at), theme="light")
        if not at:
            repository.commit()
    [picture] = changes(repository).pictures
    assert [file.name for file in picture.files] == ["a.png", "a@2x.png", "a.dark.png"]
    assert [view.file.name for view in picture.views] == ["a.png", "a.dark.png"]


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.mp4", "a"])
def test_exactly_the_changed_frames_are_found_although_equal_frames_merge(repository, name):
    generator = np.random.default_rng(len(name))
    places = 5 * np.repeat(generator.integers(10, size=15), generator.integers(1, 4, 15))
    moved = generator.random(len(places)) < 0.2
    repository.animation(name, map(dot, places), delay=1000 / 12)
    repository.commit()
    repository.animation(name, map(dot, places + 5 * moved), delay=1000 / 12)
    [picture] = changes(repository).pictures
    found = [frame for run in picture.views[0].film.runs for frame in run]
    assert found == list(np.flatnonzero(moved)) != []


def test_another_speed_changes_no_frame(repository):
    repository.animation("a.gif", map(dot, range(6)))
    repository.commit()
    repository.animation("a.gif", map(dot, range(6)), delay=50)
    assert "no frame changed, only the timing" in repository.figmake("diff")


def test_a_damaged_file_is_listed(repository):
    repository.still("a.png", dot(0))
    repository.commit()
    repository.write("assets/a.png", b"not a picture")
    assert "changed  a" in repository.figmake("diff")
    assert "The file is damaged" in repository.page.read_text(encoding="utf-8")


def test_the_page_and_memory_stay_small_while_every_frame_is_compared(repository, monkeypatch):
    def snow(seed):
        grey = np.random.default_rng(seed).integers(2, size=(100, 100, 1), dtype=np.uint8) * 255
        return np.concatenate([grey, grey, grey, np.full_like(grey, 255)], axis=2)

    for changed in (False, True):
        seeds = [frame + 1000 * (changed and frame == 171) for frame in range(200)]
        repository.animation("a.gif", map(snow, seeds))
        for still in range(30):
            repository.still(f"s{still}.png", snow(still + 100 * changed))
        if not changed:
            repository.commit()
    monkeypatch.setattr(views, "PAGE_BYTES", 150_000)
    tracemalloc.start()
    found = changes(repository)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    film = found.pictures[0].views[0].film
    assert film.runs == [range(171, 172)] and not film.complete
    assert {0, 171, 199} < {shot.start for shot in film.shots}
    assert peak < 200 * snow(0).nbytes / 2
    page = page_of(found)
    assert sum(map(len, re.findall('base64,[^"]*', page))) <= 150_000 and "no room left" in page


WALK = """
import matplotlib.pyplot as plt, numpy as np, figmake
from matplotlib.animation import FuncAnimation
FRAMES, MOVED = 40, ()
figure, axes = plt.subplots(figsize=(1.6, 1.2))
image = axes.imshow(np.zeros((30, 30)), vmin=0, vmax=1, cmap="jet")
(point,) = axes.plot([15], [15], "ro")
def update(n):
    image.set_data(np.random.default_rng(n // 2).random((30, 30)))
    point.set_xdata([15 + 8 * (n in MOVED)])
movie = FuncAnimation(figure, update, FRAMES, interval=30, repeat_delay=2000)
plt.show()
figmake.record(xs=[1, 2, 3])
figmake.table("t", {"a": [1, 2]})
"""


@pytest.fixture
def walk(tmp_path):
    project = Watched(
        tmp_path, {"scenes/walk.py": WALK, "config.yaml": "defaults: {formats: [gif, mp4]}"}
    )
    project.build()
    project.commit()
    return project


@pytest.mark.parametrize(
    ("settings", "frames"),
    [
        ("50, ()", "10 of 50 frames changed: 40–49"),
        ("40, (21, 22, 23)", "3 of 40 frames changed: 21–23"),
    ],
)
def test_frames_are_named_as_drawn_whatever_is_merged_held_or_repainted(walk, settings, frames):
    walk.replace("scenes/walk.py", "40, ()", settings)
    walk.build()
    assert frames in walk.figmake("diff")


def test_every_item_and_every_cell_is_listed(walk):
    walk.replace("scenes/walk.py", "[1, 2, 3]", "[4, 5, 6, 7]")
    walk.replace("scenes/walk.py", '"a": [1, 2]', '"b": [0, 0], "a": [1, 9]')
    walk.build()
    output = walk.figmake("diff")
    for change in (
        "(item 1): 1 -> 4",
        "(item 3): 3 -> 6",
        "(item 4): 7",
        "a -> b, a",
        "(row 2, a): 2 -> 9",
    ):
        assert change in output


@pytest.mark.parametrize(
    ("settings", "line"),
    [("40, ()", "renamed  stroll (was walk)"), ("40, (4,)", "changed  stroll (was walk; 1 of 40")],
)
def test_a_renamed_scene_is_compared_with_what_it_was(walk, settings, line):
    (walk.root / "scenes/walk.py").unlink()
    assert "Stale: walk" in walk.figmake("diff")
    walk.write("scenes/stroll.py", WALK.replace("40, ()", settings))
    walk.build()
    output = walk.figmake("diff")
    assert line in output
    assert "value" not in output and "removed" not in output


def test_a_missing_manifest_is_a_warning_and_no_file_of_the_authors_is_overwritten(walk):
    (walk.root / "assets/manifest.json").unlink()
    output = walk.figmake("diff", "--summary", "diff.md")
    assert "manifest.json is missing" in output and "removed" not in output
    walk.figmake("diff", "--summary", "diff.md")
    for command, option, name in [
        ("diff", "--summary", "a.md"),
        ("check", "--summary", "a.md"),
        ("diff", "--out", "a.html"),
    ]:
        walk.write(name, "Mine")
        assert "not written by figmake" in walk.figmake(command, option, name, status=1)
        assert walk.read(name) == b"Mine"
