"""`figmake init && figmake build` at the root of a paper as it is."""

import sys

from support.notebooks import IMPORTS, notebook
from support.projects import plot
from support.watched import Watched, scene

PATHS = "from pathlib import Path\nsrc = Path(__file__).resolve().parents[1]\n"


def adopted(root, files):
    project = Watched(root, files)
    if "Snakefile" not in files:
        (root / "Snakefile").unlink()
    project.figmake("init")
    project.build()
    assert all(project.read(path) == text.encode() for path, text in files.items() if "py" in path)
    return project


def test_scripts_deep_in_the_tree_and_the_one_that_writes_their_data(tmp_path):
    figure = scene(
        "(paths.src / 'data' / 'fit.txt').read_text()",
        before="import paths",
        then="plt.savefig(paths.src / 'tex' / 'figures' / 'fit.pdf')",
    )
    files = {
        "src/scripts/paths.py": PATHS,
        "src/scripts/figure.py": figure,
        "src/scripts/solve.py": "import paths\n(paths.src / 'data' / 'fit.txt').write_text('1')",
        "src/scripts/wipe.py": "raise SystemExit('not to be run')",
        "src/data/.keep": "",
        "src/tex/figures/fit.pdf": "an old figure",
    }
    project = adopted(tmp_path, files)
    first = project.read("src/tex/figures/fit.pdf")
    assert first.startswith(b"%PDF")
    assert set(project.assets()) == {"manifest.json"}
    project.replace("src/scripts/solve.py", "'1'", "'2'")
    project.build()
    assert project.read("src/tex/figures/fit.pdf") != first


def test_a_snakefile_and_a_config_that_are_something_elses(tmp_path):
    snakefile = """configfile: "config.yaml"
rule all:
    input: "paper.pdf"
rule clean:
    input: "raw.txt"
    output: "clean.txt"
    shell: "echo {config[prefix]} | cat - {input} > {output}"
"""
    files = {
        "Snakefile": snakefile,
        "config.yaml": "prefix: 7\n",
        "raw.txt": "1",
        "draw.py": plot("open('clean.txt').read()", then="plt.savefig('a.png')"),
    }
    project = adopted(tmp_path, files)
    assert project.read("clean.txt") == b"7\n1"
    assert project.read("Snakefile") == snakefile.encode()
    first = project.read("a.png")
    project.write("raw.txt", "2")
    project.build()
    assert project.read("a.png") != first


def test_a_course_of_notebooks(tmp_path):
    lesson = notebook(IMPORTS, "plt.plot([1, int(open('n.txt').read())]);")
    files = {
        "lessons/01 Intro.ipynb": lesson,
        "lessons/.ipynb_checkpoints/01 Intro-checkpoint.ipynb": lesson,
        "lessons/words.ipynb": notebook("print(1)"),
        "lessons/n.txt": "2",
    }
    project = Watched(tmp_path, files)
    project.figmake("init")
    project.build()
    assert set(project.manifest["assets"]) == {"01 Intro.png"}
    assert b"figmake[notebook]" in project.read("requirements.txt")


def test_a_still_and_an_animation_share_a_name_and_a_warning_is_said_once(tmp_path):
    habit = """
        import warnings
        from matplotlib.animation import FuncAnimation
        warnings.simplefilter("always")
        plt.savefig("nbody.png")
        def update(n):
            warnings.warn("too close")
            figure.texts[0].set(text=n, family="No Such Font")
        plt.legend()
        ani = FuncAnimation(figure, update, 30)
        plt.show()
        """
    project = Watched(tmp_path, {"scenes/nbody.py": plot(then=habit)})
    project.build()
    assert set(project.manifest["assets"]) == {"nbody.png", "nbody.gif"}
    assert project.output.count("UserWarning: too close") == 1
    output = project.figmake("render", "scenes/nbody.py", "--out", "out")
    assert output.count("'No Such Font' not found") == 1
    line = project.read("scenes/nbody.py").splitlines().index(b"plt.legend()") + 1
    assert f"nbody.py:{line}: UserWarning: No artists with labels" in output
    assert {path.name for path in tmp_path.glob("out/*")} == {"nbody.png", "nbody.gif"}


def test_folders_and_words_that_only_look_like_figmakes(tmp_path):
    files = {
        "assets/manifest.json": "the site's",
        "scenes/level.py": "raise SystemExit('not to be run')",
        "data/x": "",
        "work/fit.py": plot("'data'", then="name = 'fit'\nplt.savefig(f'{name}.png')"),
    }
    project = adopted(tmp_path, files)
    assert project.read("assets/manifest.json") == b"the site's"
    assert (tmp_path / "work/fit.png").exists()
    assert b"figmake-output/** -text" in project.read(".gitattributes")


def test_what_a_notebook_runs_or_was_exported_to_is_no_step_of_its_own(tmp_path):
    draws = "import matplotlib.pyplot as plt\nplt.loglog([1, 2])  # why?\nplt.savefig('{}.png')"
    files = {
        "a.ipynb": notebook(draws.format("a")),
        "a.py": "# coding: utf-8\n# In[1]:\n" + draws.format("a"),
        "b.ipynb": notebook("%run helper.py"),
        "helper.py": draws.format("b"),
    }
    project = Watched(tmp_path, files)
    project.figmake("init")
    project.build()
    assert {facts["scene"] for facts in project.manifest["assets"].values()} == {"a", "b"}


def test_the_first_diff_compares_with_the_papers_figure_and_git_may_ignore_another(tmp_path):
    script = plot(then="plt.savefig('a.png'), plt.savefig('b.pdf')")
    project = Watched(tmp_path / "paper", {"a.py": script, ".gitignore": "*.pdf\n*.log"})
    project.run(sys.executable, "a.py")
    project.commit()
    project.replace("a.py", "str(1)", "str(2)")
    project.figmake("init")
    project.build()
    assert "changed  a\n" in project.figmake("diff")
    clone = project.clone()
    assert "No picture or value changed" in project.figmake("diff")
    clone.figmake("check")

    project.replace("config.yaml", "in_place: true", "in_place: false")
    project.build()
    assert (project.root / "a.png").exists()
