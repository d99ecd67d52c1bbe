"""`format1/` is a project as figmake 0.1.0 built it, with `.figmake/arrays` as `arrays`."""

import hashlib
import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from support.publishing import Document, github_html
from support.watched import Watched

SECRET = b"PASSWORD=hunter2"


def edit_inputs(project, inputs):
    record = project.record("fit")
    record["inputs"] |= inputs
    project.write("assets/.records/fit.json", json.dumps(record))


@pytest.fixture
def project(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "project")
    project = Watched(root, {".env": SECRET, ".gitignore": ".env\nran.log", ".figmake/_": ""})
    (root / "arrays").rename(root / ".figmake/arrays")
    project.environment["MODE"] = "draft"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    edit_inputs(project, {"library:numpy": version("numpy"), "library:python": python})
    return project


def test_it_opens_whole_and_its_experiment_does_not_run(project):
    manifest, paper = project.manifest, project.read("paper.md")
    project.commit()
    project.figmake("check")
    assert project.changed() == []
    assert project.build() == set()
    assert [project.manifest[part] for part in ("values", "tables")] == [
        manifest["values"],
        manifest["tables"],
    ]
    versions = (github_html(text.decode()) for text in (paper, project.read("paper.md")))
    assert Document(next(versions)).outline == Document(next(versions)).outline
    assert {project.record(name)["format"] for name in ("fit", "line")} == {2}
    assert hashlib.sha256(SECRET).hexdigest() not in json.dumps(project.record("fit"))
    project.figmake("diff")
    arrays = project.record("fit")["arrays"]
    assert project.build("-F") == {"fit"}
    assert project.record("fit")["arrays"] == arrays


def test_the_migrated_record_is_as_watchful_as_a_new_one(project):
    project.build()
    project.replace("scripts/experiments/fit.py", "import os", "import os  # a note")
    (project.root / "slope.tex").unlink()
    assert project.build() == set()
    assert project.read("slope.tex") == b"16"
    project.write(".env", "other")
    assert project.build() == {"fit"}


def test_an_experiment_that_was_stale_before_the_upgrade_still_is(project):
    project.replace("scripts/experiments/fit.py", "2.5", "3.5")
    assert project.build() == {"fit"}
    assert project.value("fit") == 3.5


def test_one_whose_numbers_the_new_seeding_may_change_runs(project):
    edit_inputs(project, {"library:scipy": version("scipy")})
    assert project.build() == {"fit"}
