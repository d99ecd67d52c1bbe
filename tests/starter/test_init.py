import json
import re
import sys
from importlib import metadata

import pytest

from figmake.cli import main
from figmake.project.layout import Project
from support.projects import REPOSITORY, Sandbox, plot


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def folder_with(root, files):
    sandbox = Sandbox(root, files)
    if "Snakefile" not in files:
        (root / "Snakefile").unlink()
    return sandbox


def reported(output, verb):
    return set(re.findall(rf"(?m)^  {verb} +(\S+)", output))


def test_ci_runs_the_python_that_the_pinned_libraries_came_from(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_python_version", lambda: "3.14")
    assert main(["init", str(tmp_path)]) == 0
    assert 'python-version: "3.14"' in (tmp_path / ".github/workflows/figures.yml").read_text()


def test_says_what_it_wrote_and_writes_nothing_the_second_time(tmp_path, capsys):
    root = tmp_path / "my paper"
    assert main(["init", str(root)]) == 0
    first, output = contents(root), capsys.readouterr().out
    assert reported(output, "wrote") == first.keys()
    assert {".github/workflows/figures.yml", ".gitignore", "requirements.txt"} < first.keys()
    assert f"cd '{root}'" in output

    assert main(["init", str(root)]) == 0
    assert contents(root) == first
    assert not reported(capsys.readouterr().out, "wrote")


def test_does_not_bring_back_a_sample_that_was_removed(tmp_path):
    main(["init", str(tmp_path)])
    (tmp_path / "scenes/circles.py").unlink()
    main(["init", str(tmp_path)])
    assert not (tmp_path / "scenes/circles.py").exists()


def test_overwrites_nothing_and_writes_no_sample_beside_work(tmp_path, capsys):
    own = {
        "config.yaml": b"learning_rate: 3\n",
        "Snakefile": b"rule all: ...\n",
        "requirements.txt": b"scipy\n",
        "paper.tex": b"",
    }
    folder_with(tmp_path, own)
    (tmp_path / ".gitignore").symlink_to(tmp_path / "elsewhere")
    assert main(["init", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    assert own.items() < contents(tmp_path).items()
    assert not (tmp_path / "elsewhere").exists()
    assert reported(output, "kept") == {"Snakefile", "requirements.txt", ".gitignore"}
    assert "add this to requirements.txt" in output
    project = Project.load(tmp_path)
    assert (project.config.file, project.steps) == ("figmake.yaml", {})


def test_a_file_in_the_place_of_a_folder_stops_it_before_it_writes(tmp_path, capsys):
    (tmp_path / ".github").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert ".github is not a folder" in capsys.readouterr().err
    assert contents(tmp_path) == {".github": b"mine"}


SCRIPTS = {
    "data.csv": "1",
    "plain.py": plot("open('data.csv').read()"),
    "style.py": """
        import matplotlib.pyplot as plt
        plt.rcParams["font.size"] = 9
        def finish(name):
            plt.savefig(name)
        """,
    "part two/beside.txt": "2",
    "part two/local.py": "WORD = 'a'",
    "part two/plain.py": plot(
        "(WORD, open('beside.txt').read(), Path(__file__).with_name('beside.txt').read_text())",
        before="from pathlib import Path\nfrom local import WORD\nimport style",
        then="if __name__ == '__main__':\n    style.finish('out/second.png')",
    ),
    "tools/rooted.py": plot("open('data.csv').read()"),
}


def test_adopted_scripts_keep_their_helpers_and_data_and_are_tracked(tmp_path):
    project = folder_with(tmp_path, SCRIPTS)
    before = contents(tmp_path)
    project.figmake("init")
    project.figmake("build")
    assert before.items() < contents(tmp_path).items()
    assert {name: facts["scene"] for name, facts in project.manifest["assets"].items()} == {
        "plain.png": "plain",
        "../part two/out/second.png": "part two-plain",
        "rooted.png": "rooted",
    }
    for path, affected in [
        ("plain.py", {"plain"}),
        ("part two/local.py", {"part two-plain"}),
        ("part two/beside.txt", {"part two-plain"}),
        ("data.csv", {"plain", "rooted"}),
    ]:
        project.write(path, before[path] + b"\n0")
        plan = project.figmake("build", "--dry-run")
        assert set(re.findall(r"would run  (.*?):", plan)) == affected
        project.write(path, before[path])


@pytest.mark.parametrize(
    ("source", "is_scene"),
    [
        ("from pylab import *\nplot([1])\nshow()", True),
        (b"\xef\xbb\xbfimport matplotlib.pyplot as plt\r\nplt.show()\r\n", True),
        ("import pandas\npandas.Series([1]).plot().figure.savefig('x')", True),
        ("import matplotlib.animation as a\nmovie = a.FuncAnimation(1, 2)", True),
        ("from kit.out import Saver\nSaver().run()", True),
        ("from kit.out import Saver", False),
        ("import matplotlib.pyplot as plt\ndef unused():\n    plt.show()", False),
        ("from PIL import Image\nImage.open('x').show()", False),
        ("print 'matplotlib'; show()", False),
    ],
)
def test_which_files_become_scenes(tmp_path, capsys, source, is_scene):
    files = {
        "known.py": plot(),
        "candidate.py": source,
        "kit/__init__.py": "",
        "kit/out.py": "from . import deep\nclass Saver:\n    def run(self): deep.end()",
        "kit/deep.py": "import matplotlib.pyplot as plt\ndef end(): plt.show()",
        "tests/test_it.py": plot(),
    }
    folder_with(tmp_path, files)
    main(["init", str(tmp_path)])
    assert set(Project.load(tmp_path).steps) == {"known", *(["candidate"] if is_scene else [])}
    assert ("candidate.py" in reported(capsys.readouterr().out, "left")) != is_scene


def test_scripts_of_the_same_name_each_get_a_scene(tmp_path):
    names = ["fig.py", "a-fig.py", "a/fig.py", "b/Fig.py", "a/b-c.py", "a-b/c.py", "b-c.py", "c.py"]
    folder_with(tmp_path, dict.fromkeys(names, plot()))
    main(["init", str(tmp_path)])
    scenes = [name.lower() for name in Project.load(tmp_path).steps]
    assert len(set(scenes)) == len(names)


def test_pins_the_libraries_that_adopted_scripts_import(tmp_path):
    folder_with(tmp_path, {"a.py": plot(before="import yaml, os, figmake, not_installed")})
    main(["init", str(tmp_path)])
    pins = re.findall(r"(?m)^[^#\n].*", (tmp_path / "requirements.txt").read_text())
    assert [pin for pin in pins if " @ " not in pin] == [
        f"{name}=={metadata.version(name)}" for name in ("matplotlib", "numpy", "pillow", "pyyaml")
    ]


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://me:secret@git.example/f", **GIT}, "git+https://git.example/f@abc123"),
        ({"url": "ssh://git@git.example:22/f", **GIT}, "git+ssh://git@git.example:22/f@abc123"),
        ({"url": "https://secret@example.org/f.whl"}, "https://example.org/f.whl"),
        ({"url": "https://example.org/f.whl?token=secret"}, None),
        ({"url": "http://localhost:8000/f.whl"}, None),
        ({"url": "file:///home/secret/figmake", **GIT}, None),
        ({}, None),
    ],
)
def test_names_figmake_only_by_an_address_that_can_be_shared(
    tmp_path, monkeypatch, capsys, origin, source
):
    record = tmp_path / "site/figmake-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: figmake\nVersion: 1\n")
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(record.parent)
    main(["init", str(tmp_path / "paper")])
    text = (tmp_path / "paper/requirements.txt").read_text()
    assert "secret" not in text
    assert re.findall(r"(?m)^figmake.*", text) == ([f"figmake @ {source}"] if source else [])
    assert ("fill in figmake's address" in capsys.readouterr().out) == (source is None)


def test_the_hmc_example_is_this_repositorys_project(tmp_path):
    assert main(["init", str(tmp_path), "--example", "hmc"]) == 0
    ours, theirs = Project.load(REPOSITORY), Project.load(tmp_path)
    assert (theirs.config, theirs.steps) == (ours.config, ours.steps)
    assert "emcee==" in (tmp_path / "requirements.txt").read_text()
    assert not list(tmp_path.rglob("*.pyc"))


def test_the_hmc_example_asks_for_its_extra(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "emcee", None)
    assert main(["init", str(tmp_path), "--example", "hmc"]) == 0
    assert "`hmc` extra" in capsys.readouterr().out
    assert "figmake[hmc] @" in (tmp_path / "requirements.txt").read_text()


def test_the_hmc_example_is_not_mixed_into_another_project(tmp_path, capsys):
    main(["init", str(tmp_path)])
    before = contents(tmp_path)
    assert main(["init", str(tmp_path), "--example", "hmc"]) == 1
    assert "config.yaml of its own" in capsys.readouterr().err
    assert contents(tmp_path) == before
