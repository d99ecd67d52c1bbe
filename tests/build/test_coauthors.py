"""Two people, two machines, one repository: git shows only what has really changed."""

import hashlib
import json
import shutil

import pytest

from support.projects import FIGMAKE, Sandbox, borrowing_python, plot
from support.watched import Watched, experiment, scene

# The variable stands for the processor: the script reads it where figmake does not look.
NOISE = """
import ctypes, numpy as np
getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
noise = 1 + float(getenv(b"ESION"[::-1]) or 0)
x = np.random.default_rng(1).random(999) * noise
"""
FIT = (
    NOISE
    + """
figmake.store(x=x, count=np.arange(3))
figmake.table("sums", [{"sum": x.sum()}])
np.savetxt("x.txt", x), np.save("x.npy", x), np.save("big.npy", x)
"""
)
DRAWS = NOISE + "import figmake\nfigmake.results('fit'), np.load('x.npy'), np.load('big.npy')"
ROUNDED = {
    ".gitignore": "ran.log\nbig.npy",
    "config.yaml": "scenes: {a: {needs: fit, formats: [svg, pdf, png]}}",
    "scripts/experiments/fit.py": experiment("[x.mean(), 1 / 3 * noise - 1 / 3]", FIT),
    "scenes/a.py": scene(
        before=DRAWS, then="figure.text(0.123456789 * noise ** 1e6, 0, 'x')\nplt.show()"
    ),
}


def test_a_rerun_that_differs_by_rounding_changes_nothing(make):
    project = make(ROUNDED)
    project.build()
    project.commit()
    project.environment["NOISE"] = "3e-14"
    assert project.build("-F") == {"fit", "a"}
    assert project.changed() == []
    assert project.build() == set()
    project.environment["NOISE"] = "1e-7"
    project.build("-F")
    assert {"assets/a.svg", "assets/manifest.json", "x.txt", "x.npy"} < set(project.changed())


def test_arrays_that_a_clone_rounds_differently_stand_in_for_the_recorded_ones(tmp_path):
    files = {name: text.replace("big.npy", "x.npy") for name, text in ROUNDED.items()}
    project = Watched(tmp_path / "project", files | {".gitignore": "ran.log"})
    project.build()
    clone = project.clone()
    clone.environment["NOISE"] = "3e-14"
    assert clone.build("-F") == {"fit", "a"}
    assert clone.changed() == []
    clone.replace("scenes/a.py", "0.1,", "0.2,")
    assert clone.build() == {"a"}


def test_after_an_edit_the_smallest_change_counts(tmp_path):
    project = Watched(tmp_path, {"scripts/experiments/e.py": experiment("1.0")})
    project.build()
    project.replace("scripts/experiments/e.py", "1.0", "1.0 + 1e-12")
    project.build()
    assert project.value("e") == 1 + 1e-12


def test_two_machines_with_the_same_results_do_not_take_turns(tmp_path):
    def install(version):
        (tmp_path / version).mkdir()
        project.write(f"../{version}/widget.py", "")
        project.write(f"../{version}/widget-{version}.dist-info/METADATA", f"Version: {version}")
        return {"PYTHONPATH": str(tmp_path / version)}

    files = {"scripts/experiments/e.py": experiment("1", "import widget"), ".gitignore": "ran.log"}
    project = Watched(tmp_path / "project", files)
    project.environment = install("1.0")
    project.build()
    clone = project.clone()
    clone.environment = install("2.0")
    assert "pip install widget==1.0" in clone.figmake("build", "-n")
    assert clone.build() == {"e"}
    assert clone.output.index("widget was 1.0 and is now 2.0") < clone.output.index("built")
    clone.commit()
    project.git("pull", "-q", "../clone")
    for author in (project, clone):
        assert author.build() == set()
        author.build("-F")
        assert author.changed() == []


TEXTS = {
    ".gitignore": "ran.log\n",
    "config.yaml": "exports: {latex: values.tex}\n"
    "scenes: {a: {formats: svg, inputs: raw, alt: A}}\n",
    "matplotlibrc": "text.color: red\n",
    "data.csv": "1\n2\n",
    "raw/b.txt": "3\n",
    "scenes/a.py": scene("open('data.csv').read().split()", "open('n.tex', 'w').write('1\\n')"),
}


def test_line_endings_that_git_converts_change_nothing(tmp_path):
    project = Watched(tmp_path / "project", TEXTS)
    project.build()
    windows = project.clone("windows", "-c", "core.autocrlf=true")
    assert b"\r\n" in windows.read("data.csv") and b"\r\n" in windows.read("assets/a.svg")
    assert "Nothing to do" in windows.figmake("build", "-n")
    windows.figmake("check")
    windows.build(), windows.build("-F")
    assert windows.changed() == []

    windows.write("data.csv", b"1\r\n3\r\n")
    assert windows.build() == {"a"}
    assert "Nothing to do" in windows.clone("linux").figmake("build", "-n")


def test_line_endings_that_the_author_changes_count(tmp_path):
    script = experiment("len(open('data.csv', 'rb').read())")
    project = Watched(tmp_path, {"scripts/experiments/e.py": script, "data.csv": "1\n"})
    project.build()
    project.commit()
    project.write("data.csv", b"1\r\n")
    project.build()
    assert project.value("e") == 3


def test_lfs_pointers_are_named_and_never_taken_for_data(tmp_path):
    def leave_pointer(path):
        content = project.read(path)
        oid = hashlib.sha256(content).hexdigest()
        project.write(
            path,
            f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n",
        )

    project = Watched(tmp_path, {"data.csv": "1", "scenes/a.py": scene("open('data.csv').read(1)")})
    project.build()
    picture = project.read("assets/a.png")
    leave_pointer("data.csv")
    project.build(status=1)
    assert "data.csv is a Git LFS pointer, not the file: run `git lfs pull`" in project.output
    assert project.read("assets/a.png") == picture
    project.write("data.csv", "1")
    leave_pointer("assets/a.png")
    assert "assets/a.png: is a Git LFS pointer" in project.figmake("check", status=1)


ARTICLE = """\
First line.
The sum is <!-- value e.value --><!-- / --> by our reckoning.

<!-- table e.parts -->
<!-- / -->

<!-- figure a -->
<!-- / -->
"""
SUM = """
import one, two
figmake.table("parts", [{"x": one.X}, {"x": two.X}])
open("sum [1].tex", "w").write(str(one.X + two.X))
"""
PAPER = {
    ".gitignore": "ran.log\n",
    ".gitattributes": "*.bib text\n",
    "config.yaml": "articles: my paper.md\nexports: {latex: values.tex}\n"
    "scenes: {a: {needs: e, alt: A}}\n",
    "my paper.md": ARTICLE,
    "assets/logo.txt": "logo\n",
    "scripts/one.py": "X = 1\n",
    "scripts/two.py": "X = 2\n",
    "scripts/experiments/e.py": experiment("one.X + two.X", SUM),
    "scenes/a.py": scene("figmake.results('e').value", "import figmake"),
}


@pytest.fixture(scope="module")
def diverged(tmp_path_factory):
    """Each of two authors has changed one of the two numbers, and one of them the prose too."""
    folder = tmp_path_factory.mktemp("diverged")
    project = Watched(folder / "first", PAPER)
    project.figmake("init")
    project.build()
    second = project.clone("second")
    project.write("scripts/one.py", "X = 10\n")
    second.write("scripts/two.py", "X = 200\n")
    second.replace("my paper.md", "by our reckoning", "or so")
    for author in (project, second):
        author.build()
        author.commit()
    return folder


def merge(project, status):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return project.run("git", *identity, "pull", "--no-rebase", "../second", status=status)


@pytest.mark.parametrize("has_built", [True, False])
def test_a_merge_and_a_build_suffice(diverged, tmp_path, has_built):
    shutil.copytree(diverged, tmp_path, dirs_exist_ok=True)
    project = Watched(tmp_path / "first")
    project = project if has_built else project.clone("maintainer")
    merge(project, status=0 if has_built else 1)
    project.build()
    assert (
        "The sum is <!-- value e.value -->210<!-- / --> or so."
        in project.read("my paper.md").decode()
    )
    assert project.read("sum [1].tex") == b"210"
    project.figmake("check", "--all")
    project.commit()
    project.run("git", "grep", "-q", "<<<<<<<", status=1)


def test_the_authors_own_conflicts_stay_conflicts(diverged, tmp_path):
    shutil.copytree(diverged, tmp_path, dirs_exist_ok=True)
    first, second = Watched(tmp_path / "first"), Watched(tmp_path / "second")
    for author in (first, second):
        author.replace("my paper.md", "First line", f"By the {author.root.name}")
        author.write("assets/logo.txt", author.root.name)
        author.commit()
    merge(first, status=1)
    assert first.git("diff", "--name-only", "--diff-filter=U").splitlines() == [
        "assets/logo.txt",
        "my paper.md",
    ]
    assert "my paper.md:1: resolve this merge conflict" in first.figmake("build", status=1)
    assert b"By the first" in first.read("my paper.md") and b"By the second" in first.read(
        "my paper.md"
    )


def test_a_record_that_is_merged_by_lines_is_not_believed(diverged, tmp_path):
    shutil.copytree(diverged, tmp_path, dirs_exist_ok=True)
    first, second = Watched(tmp_path / "first"), Watched(tmp_path / "second")
    first.write("scripts/two.py", second.read("scripts/two.py"))
    record, key = first.record("e"), "code:scripts/two.py"
    record["inputs"][key] = second.record("e")["inputs"][key]
    first.write("assets/.records/e.json", json.dumps(record))
    first.build()
    assert first.value("e") == 210


def test_the_python_of_an_environment_in_the_project_is_no_input(tmp_path):
    movie = "movie = FuncAnimation(figure, lambda n: figure.texts[0].set_text(n), 2)\nplt.show()"
    scene = plot(before="from matplotlib.animation import FuncAnimation", then=movie)
    project = Sandbox(tmp_path, {"scenes/movie.py": scene, ".gitignore": "env/\n"})
    project.figmake("build")
    record = project.read("assets/.records/movie.json")

    python = borrowing_python(tmp_path / "env", with_figmake=True)
    project.run(python, *FIGMAKE[1:], "build", "--force")
    assert project.read("assets/.records/movie.json") == record
