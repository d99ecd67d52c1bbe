"""figmake as others get it: installed outside the checkout, with only what its wheel holds."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from figmake.cli import main
from support.projects import REPOSITORY, Sandbox, borrowing_python

OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the work tree as it is now."""
    root = tmp_path_factory.mktemp("clone")
    ignored = shutil.ignore_patterns(".*", "__pycache__", "assets", "tests", "benchmarks", "dist")
    shutil.copytree(REPOSITORY, root, ignore=ignored, dirs_exist_ok=True)
    sandbox = Sandbox(root)
    shutil.copy(REPOSITORY / "Snakefile", root)
    sandbox.commit()
    return root


def install(requirement, folder):
    """The command in a new environment, which borrows this one's libraries but not its figmake."""
    python = borrowing_python(folder, with_figmake=False)
    options = [*OFFLINE, "--ignore-installed", "--no-compile"]
    subprocess.run([python, "-m", "pip", "install", *options, requirement], check=True)
    where = subprocess.check_output([python, "-Pc", "import figmake; print(figmake.__file__)"])
    assert Path(where.decode()).is_relative_to(folder)
    return python.with_name("figmake")


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_then_build(source, clone, tmp_path):
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
        subprocess.run(command, cwd=clone, check=True)
        [requirement] = tmp_path.glob("*.whl")
    figmake = install(requirement, tmp_path / "environment")

    paper = Sandbox(tmp_path / "paper")
    paper.run(figmake, "init")
    assert "Warning" not in paper.run(figmake, "build")
    paper.run(figmake, "check")
    paper.run(figmake, "report")
    assert {"overshoot.dark.png", "circles.gif"} < paper.manifest["assets"].keys()
    # The Wilbraham-Gibbs constant gives 8.949% of the jump in the limit.
    assert paper.manifest["values"]["overshoot.share"] == pytest.approx(0.08949, abs=1e-4)
    assert b"-->9.0%<!--" in paper.read("articles/square-wave.md")

    paper.run(figmake, "init", tmp_path / "installed", "--example", "hmc")
    main(["init", str(tmp_path / "editable"), "--example", "hmc"])
    installed, editable = files_in(tmp_path / "installed"), files_in(tmp_path / "editable")
    del installed[Path("requirements.txt")], editable[Path("requirements.txt")]
    assert installed == editable
