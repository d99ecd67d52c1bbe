import io
import json
import random

import numpy as np
import pytest
from PIL import Image

from support.notebooks import IMPORTS, notebook, pixels, shown_by_jupyter, tagged
from support.projects import Sandbox
from support.watched import Watched

RAN = "print('book', file=open('../ran.log', 'a'), flush=True)"
ANIMATION = """from matplotlib.animation import FuncAnimation
figure, axes = plt.subplots()
(line,) = axes.plot([0, 5])
ani = FuncAnimation(figure, lambda n: line.set_ydata([n, 5]), 4, interval=50)"""


def test_the_pictures_are_those_that_jupyter_shows(tmp_path):
    cells = [
        "%matplotlib inline\n" + IMPORTS,
        "plt.plot([1, 2])",
        "plt.plot([2, 1]);",
        "%%time\nfigure, axes = plt.subplots()\naxes.bar([1], [1])\nplt.figure()\nplt.plot([3])",
        "axes.set_title('again')\nfigure",
        "for n in (1, 2):\n    plt.title(n)\n    plt.show()",
        "plt.figure();",
        "from IPython.display import clear_output\nfor n in range(3):\n"
        "    clear_output(wait=True)\n    plt.plot([n, 0, 5])\n    plt.show()",
        "plt.plot([4, 1])\nplt.close()",
        "listing = !echo word\nplt.title(listing[0])",
        "%config InlineBackend.print_figure_kwargs = {'bbox_inches': None}\nplt.plot([1, 9])",
    ]
    folder = Sandbox(tmp_path, {"book.ipynb": notebook(*cells)})
    folder.figmake("render", "book.ipynb", "--out", "out")
    expected = shown_by_jupyter(tmp_path / "book.ipynb")
    names = ["book.png", *(f"book-{number}.png" for number in range(2, len(expected) + 1))]
    assert len(expected) == 10
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(names)
    for name, content in zip(names, expected, strict=True):
        assert np.array_equal(pixels(folder.read(f"out/{name}")), pixels(content)), name


def test_labels_and_tags_name_pictures_and_only_code_is_an_input(tmp_path):
    cells = [
        f"{IMPORTS}\n{RAN}",
        "#| label: fig-rise\nplt.plot([1, 2])",
        tagged("plt.plot([2, 1])", "hide-input", "fall"),
        tagged("plt.plot([2, 2])", "remove-input"),
        tagged("1 / 0", "raises-exception"),
        "#| eval: false\nplt.plot([0])",
    ]
    project = Watched(tmp_path, {"scenes/book.ipynb": notebook(*cells)})
    assert project.build() == {"book"}
    assert set(project.manifest["assets"]) == {"fig-rise.png", "fall.png", "book.png"}
    assert project.read("scenes/book.ipynb") == notebook(*cells)

    output = {"output_type": "stream", "name": "stdout", "text": "noise"}
    executed = {"source": cells[1], "execution_count": 7, "outputs": [output]}
    prose = {"cell_type": "markdown", "source": "# A heading"}
    saved = json.loads(notebook(prose, cells[0], executed, prose, "", *cells[2:]))
    project.write("scenes/book.ipynb", json.dumps(saved, indent=1).replace("\n", "\r\n").encode())
    assert "would run" not in project.figmake("build", "-n")

    cells[1] = cells[1].replace("rise", "up")
    project.write("scenes/book.ipynb", notebook(*cells))
    assert project.build() == {"book"}
    assert set(project.manifest["assets"]) == {"fig-up.png", "fall.png", "book.png"}


@pytest.mark.parametrize("seed", range(2))
def test_unlabelled_pictures_keep_their_names_as_cells_come_go_and_change(tmp_path, seed):
    """A picture's width tells which cell drew it."""
    chance, project, names = random.Random(seed), Sandbox(tmp_path), {}
    titles = {30: 0, 40: 0, 50: 0}
    order = list(titles)
    for width in (60, 70, 80):
        cells = [
            f"plt.figure(figsize=({one} / 100, 0.3))\nplt.figtext(0, 0, 'v{titles[one]}')"
            "\nplt.plot();"
            for one in order
        ]
        uncropped = "%config InlineBackend.print_figure_kwargs = {}"
        project.write("scenes/book.ipynb", notebook(IMPORTS, uncropped, *cells))
        project.figmake("build")
        now = {facts["width"]: name for name, facts in project.manifest["assets"].items()}
        assert now.keys() == set(order)
        assert all(names.setdefault(one, name) == name for one, name in now.items())
        titles[chance.choice(order)] += 1
        order.insert(chance.randrange(len(order)), width)
        titles[width] = 0
        if width == 70:
            order.remove(chance.choice([30, 40, 50]))


PERCENT = "# %%\nimport matplotlib.pyplot as plt\nplt.plot([1])\n\n# %%\nplt.plot([2, 1])\n"
HEADER = "jupytext:\n  text_representation:\n    extension: .{}\n    format_name: {}\n"


def test_text_notebooks_run_by_cell_and_a_script_with_cell_marks_does_not(tmp_path):
    header = "---\njupyter:\n  " + HEADER.format("py", "percent").replace("\n", "\n  ").strip()
    commented = "".join(f"# {line}\n" for line in f"{header}\n---".splitlines())
    myst = f"---\n{HEADER.format('md', 'myst')}---\n\nProse\n\n```{{code-cell}} ipython3\n"
    files = {
        "scenes/paired.py": f"{commented}\n{PERCENT}# %time 1\n",
        "scenes/paired.ipynb": notebook("1 / 0"),
        "scenes/marked.py": PERCENT,
        "scenes/told.py": PERCENT,
        "scenes/page.md": f"{myst}:tags: [curve]\n{IMPORTS}\nplt.plot([1])\n```\n",
        "config.yaml": "scenes: {told: {notebook: true}}",
    }
    project = Sandbox(tmp_path, files)
    assert "Wall time" in project.figmake("build")
    names = {"paired", "paired-2", "marked", "told", "told-2", "curve"}
    assert set(project.manifest["assets"]) == {f"{name}.png" for name in names}


def test_a_traceback_names_the_cells(tmp_path):
    cells = ["def ratio(n):\n    return 1 / n", {"cell_type": "markdown"}, "x = 0\nratio(x)"]
    output = Sandbox(tmp_path, {"scenes/book.ipynb": notebook(*cells)}).figmake("build", status=1)
    assert 'book.ipynb, cell 2", line 2' in output
    assert 'book.ipynb, cell 1", line 2' in output
    assert "return 1 / n" in output
    assert "IPython" not in output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (notebook("1")[:-9], "it is damaged"),
        (b"{\n<<<<<<< HEAD\n", "merge conflict"),
        (notebook("#| label: a\n1", "#| label: A\n2"), "cells 1 and 2 both have the label"),
        (notebook("%no_such_magic"), "cell 1: Line magic function `%no_such_magic` not found"),
    ],
)
def test_a_bad_notebook_is_explained(tmp_path, content, message):
    output = Sandbox(tmp_path, {"book.ipynb": content}).figmake("render", "book.ipynb", status=1)
    assert message in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    "cells",
    [
        [ANIMATION, "from IPython.display import HTML\nHTML(ani.to_jshtml())"],
        [ANIMATION + "\nimport figmake\nfigmake.show(ani)"],
    ],
)
def test_animations(tmp_path, cells):
    project = Sandbox(tmp_path, {"scenes/book.ipynb": notebook(IMPORTS, *cells)})
    project.figmake("build")
    assets = project.manifest["assets"].values()
    assert [one["frames_drawn"] for one in assets if one["role"] == "animation"] == [4]


def test_a_live_notebook_shows_an_animation_inline(tmp_path):
    path = tmp_path / "live.ipynb"
    path.write_bytes(notebook(IMPORTS, f"{ANIMATION}\nimport figmake\nfigmake.show(ani)"))
    [gif] = shown_by_jupyter(path, "image/gif")
    picture = Image.open(io.BytesIO(gif))
    assert (picture.n_frames, picture.info["duration"], picture.size) == (4, 50, (200, 150))


def test_a_notebook_reads_beside_itself_and_can_be_an_experiment(tmp_path):
    files = {
        "work/fit.ipynb": notebook("import figmake\nfigmake.record(value=open('x.txt').read())"),
        "work/x.txt": "1",
        "config.yaml": "experiments: {fit: {script: work/fit.ipynb}}",
    }
    project = Watched(tmp_path, files)
    project.build()
    project.write("work/x.txt", "2")
    project.build()
    assert project.value("fit") == "2"


@pytest.mark.parametrize("cell", ["%run _load.py", "%%capture\n1 / 0"])
def test_an_error_that_a_magic_would_only_show_stops_it(tmp_path, cell):
    files = {"book.ipynb": notebook(IMPORTS, cell, "plt.plot([1])"), "_load.py": "1 / 0"}
    output = Sandbox(tmp_path, files).figmake("render", "book.ipynb", status=1)
    assert "ZeroDivisionError" in output


@pytest.mark.parametrize(
    "setting",
    [
        "import matplotlib\nmatplotlib.use('Agg')",
        "%config InlineBackend.close_figures = False",
        "%matplotlib widget",
    ],
)
def test_figures_stay_open_where_jupyter_keeps_them(tmp_path, setting):
    cells = [setting, IMPORTS, "plt.plot([1])", "assert plt.gca().lines\nplt.savefig('a.png')"]
    output = Sandbox(tmp_path, {"book.ipynb": notebook(*cells)}).figmake("render", "book.ipynb")
    assert [path.name for path in tmp_path.glob("*.png")] == ["a.png"]
    assert "Out[" not in output
