import json
import shutil
import sys

import pytest
from PIL import Image

from support.projects import Sandbox, plot

SCENE = """\
import figmake
import matplotlib.pyplot as plt
import numpy as np

x = np.arange(11.0) * (1 + 0 * np.sin(np.arange(11)))
figure = plt.figure(figsize=(2, 1))
figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[]).imshow([x], vmin=0, vmax=10, aspect="auto")
figmake.record(mean=x.mean())
figmake.table("ends", [{"last": x[-1]}])
plt.show()
"""
CONFIG = """\
articles: [article.md]
exports: {typst: assets/figures.typ}
scenes:
  strip: {alt: A strip, max_kb: 20}
"""
ARTICLE = (
    "The mean is <!-- value strip.mean .2f --><!-- / -->.\n\n<!-- figure strip -->\n<!-- / -->\n"
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {"scenes/strip.py": SCENE, "config.yaml": CONFIG, "article.md": ARTICLE}
    project = Sandbox(tmp_path_factory.mktemp("built"), files)
    project.figmake("build")
    shutil.rmtree(project.root / ".figmake")
    return project


@pytest.fixture
def project(built, tmp_path):
    """A fresh clone."""
    return Sandbox(shutil.copytree(built.root, tmp_path / "clone"))


def edit(project, path, old, new):
    text = project.read(path).decode()
    assert old in text
    project.write(path, text.replace(old, new).encode())


def check(project, *options, status):
    def files():
        paths = (path for path in project.root.rglob("*") if path.is_file())
        caches = {".figmake", ".snakemake"}
        return {path: path.read_bytes() for path in paths if not caches.intersection(path.parts)}

    before = files()
    output = project.figmake("check", *options, status=status)
    assert files() == before
    return output


def faults(project, *options):
    lines = check(project, *options, status=1).splitlines()
    assert any(line.startswith("  fix  ") for line in lines)
    return [line.removeprefix("FAULT  ") for line in lines if line.startswith("FAULT")]


def test_a_fresh_clone_passes_without_running_or_importing_much(project):
    output = project.run(sys.executable, "-X", "importtime", "-m", "figmake", "check")
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "steps rerun: 0" in output
    assert "yaml" in imported and not imported & {"matplotlib", "numpy", "snakemake", "jinja2"}


def test_a_stale_step_passes_if_only_rounding_differs(project):
    edit(project, "scenes/strip.py", "1 + 0 *", "1 + 1e-12 *")
    assert "steps rerun: 1" in check(project, status=0)
    before = project.read("assets/strip.png"), project.manifest["values"]
    project.figmake("build")
    assert before[0] != project.read("assets/strip.png") and before[1] != project.manifest["values"]


def test_a_changed_result_is_named_wherever_it_shows(project, tmp_path):
    edit(project, "scenes/strip.py", "figure = ", "x[-1] = 8.9\nfigure = ")
    found = faults(project, "--summary", tmp_path / "out" / "summary.md")
    assert found[0].startswith("assets/strip.png: differs from what the code now draws")
    assert found[1:4] == [
        "strip.mean: is committed as 5, and the code now gives 4.9",
        "strip.ends (row 1, last): is committed as 10, and the code now gives 8.9",
        "article.md:1: is out of date",
    ]
    assert found[4].startswith("assets/figures.typ:")
    summary = (tmp_path / "out" / "summary.md").read_text(encoding="utf-8")
    assert "check failed" in summary and all(fault in summary for fault in found)


def test_an_asset_altered_by_hand_fails_even_if_it_looks_the_same(project):
    Image.open(project.root / "assets/strip.png").save(
        project.root / "assets/strip.png", dpi=(9, 9)
    )
    assert faults(project) == ["assets/strip.png: was altered after figmake wrote it"]


def test_a_missing_asset_fails(project):
    (project.root / "assets/strip.png").unlink()
    assert faults(project) == ["assets/strip.png: is missing"]


def test_the_outputs_of_a_removed_scene_fail(project):
    for path in ("scenes/strip.py", "config.yaml"):
        (project.root / path).unlink()
    assert "assets/strip.png: is no longer made by 'strip'" in faults(project)


def test_a_file_that_no_scene_made_is_only_noted(project):
    project.write("assets/logo.png", b"a logo")
    assert "logo.png" in check(project, status=0)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('mean": 5.0', 'mean": 5.5', "was edited or badly merged, at strip.mean"),
        ('"width": 200', '"width": "wide"', "was edited or badly merged, at strip.png"),
        ('"values": {', '<<<<<<< HEAD\n"values": {', "is damaged"),
    ],
)
def test_a_manifest_edited_by_hand_fails(project, old, new, fault):
    edit(project, "assets/manifest.json", old, new)
    assert faults(project) == [f"assets/manifest.json: {fault}"]


def test_a_checkout_with_crlf_passes(project):
    assets = ("manifest.json", ".records/strip.json", "figures.typ")
    for path in ("article.md", *(f"assets/{name}" for name in assets)):
        edit(project, path, "\n", "\r\n")
    check(project, status=0)


def test_a_number_edited_in_an_article_fails(project):
    edit(project, "article.md", "5.00", "5.01")
    output = check(project, status=1)
    assert "article.md:1: is out of date" in output and "5.01" in output and "5.00" in output


def test_a_marker_that_was_never_filled_fails_and_shows_what_it_lacks(project):
    project.write("article.md", "<!-- table strip.ends -->\n<!-- / -->\n")
    assert "+ | last |" in check(project, status=1)


def test_a_step_that_fails_counts_as_rerun(project):
    project.write("scenes/strip.py", "raise ValueError")
    assert "steps rerun: 1" in check(project, status=1)


def test_an_export_among_the_assets_is_not_called_left_over(project):
    assert "figures.typ" not in check(project, status=0)


def test_a_marker_that_splits_its_paragraph_is_mentioned(project):
    edit(project, "article.md", "is <!-- value", "is\n<!-- value")
    project.figmake("build")
    assert "note   article.md:2: Markdown splits a paragraph" in check(project, status=0)


def test_a_summary_that_cannot_be_written_says_so(project):
    assert "cannot write scenes" in check(project, "--summary", "scenes", status=1)


def test_an_unknown_marker_fails(project):
    edit(project, "article.md", "strip.mean", "strip.maen")
    assert "Did you mean 'strip.mean'" in check(project, status=1)


def test_a_budget_counts_kilobytes_of_1024(project):
    size = len(project.read("assets/strip.png"))
    edit(project, "config.yaml", "max_kb: 20", f"max_kb: {size / 1024}")
    check(project, status=0)
    edit(project, "config.yaml", f"{size / 1024}", f"{(size - 1) / 1024}")
    [fault] = faults(project)
    assert fault.startswith("assets/strip.png: is ") and "over its max_kb" in fault


def test_only_an_embedded_figure_needs_alt_text(project):
    project.write("config.yaml", "articles: [article.md]")
    project.figmake("build")
    assert faults(project) == ["assets/strip.png: is embedded, and has no alt text"]
    project.write("config.yaml", "")
    check(project, status=0)


def test_a_failing_script_shows_its_traceback(project):
    project.write("scenes/strip.py", "1 / 0")
    output = check(project, status=1)
    assert "scenes/strip.py: fails" in output and "ZeroDivisionError" in output


def test_blank_pictures_and_cut_off_text_fail(tmp_path):
    scene = """\
    import matplotlib.pyplot as plt
    from matplotlib.animation import FuncAnimation

    for suffix in ("png", "svg", "pdf"):
        plt.figure(figsize=(1, 1)).savefig(f"blank-{suffix}.{suffix}")
        figure = plt.figure(figsize=(1, 1))
        figure.text(0.5, 0.5, ".")
        figure.savefig(f"dot-{suffix}.{suffix}")
    plt.figure(figsize=(1, 1)).savefig("clear.png", transparent=True)
    plt.subplots()[0].savefig("axes.png")
    plt.figure(figsize=(1, 1)).text(0.5, 0.5, "white", color="white")
    plt.savefig("white.png"), plt.savefig("white-pdf.pdf")
    figure.text(0.8, 0.5, "overflow")
    figure.savefig("cut.png")
    for name, words in {"empty": ["", ""], "late": ["", "x"]}.items():
        figure = plt.figure(figsize=(1, 1))
        FuncAnimation(figure, figure.text(0.5, 0.5, "").set_text, words).save(f"{name}.gif")
    """
    project = Sandbox(tmp_path, {"scenes/many.py": scene})
    project.figmake("build")
    found = dict(fault.removeprefix("assets/").split(": ", 1) for fault in faults(project))
    cut = found.pop("cut.png")
    assert "overflow" in cut and "cut off" in cut
    blank = ["blank-png.png", "blank-svg.svg", "blank-pdf.pdf", "clear.png", "empty.gif"]
    blank += ["axes.png", "white.png", "white-pdf.pdf"]
    assert found == dict.fromkeys(blank, "is blank")


def test_rerunning_everything_names_what_differs_between_runs(project):
    project.write("config.yaml", "")
    project.write("scenes/dice.py", plot("os.urandom(3).hex()", before="import os"))
    project.figmake("build")
    check(project, status=0)
    found = faults(project, "--all")
    assert "scenes/dice.py: differs between two runs, in dice.png" in found
    assert not any("strip" in fault for fault in found)


def test_a_chaotic_run_is_held_to_its_tolerance_until_its_code_changes(tmp_path):
    def scene(count):
        record = f'figmake.record(count={count}); figmake.table("t", [{{"n": {count}}}])'
        return plot(count, before=f"import figmake; {record}")

    article = "There are <!-- value run.count --><!-- / -->.\n\n<!-- table run.t -->\n<!-- / -->\n"
    config = "articles: [a.md]\nscenes: {run: {tolerance: {count: 0.1, cuont: 1}}}"
    project = Sandbox(
        tmp_path, {"scenes/run.py": scene(672), "a.md": article, "config.yaml": config}
    )
    project.figmake("build")
    record = json.loads(project.read("assets/.records/run.json"))
    project.write("scenes/run.py", scene(712))
    project.figmake("build")
    # As if this code had given 712 on a machine with another NumPy, and gives 672 here.
    record |= {
        k: v
        for k, v in json.loads(project.read("assets/.records/run.json")).items()
        if k != "inputs"
    }
    record["inputs"]["library:numpy"] = "1.0"
    project.write("assets/.records/run.json", json.dumps(record))
    project.write("scenes/run.py", scene(672))

    output = check(project, status=0)
    assert "pictures were not compared" in output and "'cuont' covers no value" in output
    edit(project, "config.yaml", "0.1", "0.01")
    output = check(project, status=1)
    assert "run.count: is committed as 712, and the code now gives 672" in output
    assert "`tolerance` in the config" in output
    edit(project, "config.yaml", "0.01", "0.1")
    project.write("scenes/run.py", scene(673))
    [fault] = faults(project)
    assert fault.startswith("assets/run.png: differs")


def test_a_tolerance_may_name_a_column_with_markup(tmp_path):
    script = "import figmake\nfigmake.table('t', [{figmake.markup('$n$'): 1.5}])"
    config = "experiments: {e: {tolerance: {t.$n$: 0.1}}}"
    project = Sandbox(tmp_path, {"scripts/experiments/e.py": script, "config.yaml": config})
    project.figmake("build")
    assert "covers no value" not in project.figmake("check")
