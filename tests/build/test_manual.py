"""The projects that the manual spells out, built as they stand."""

import re

import pytest

from figmake.project.config import Config, Settings
from support.projects import REPOSITORY, Sandbox


def page(name):
    return (REPOSITORY / "docs" / name).read_text(encoding="utf-8")


def project_in(name, folder):
    """A path on a line of its own names the file in the block below it."""
    return Sandbox(
        folder, dict(re.findall(r"^`([\w/.]+)`\n\n```\w+\n(.*?)^```", page(name), re.S | re.M))
    )


def test_writing_scenes(tmp_path):
    project = project_in("scenes.md", tmp_path)
    project.figmake("build")
    assert set(project.manifest["assets"]) == {"fan.png", "fan.dark.png"}
    assert project.manifest["values"]["walks.final.spread"] == pytest.approx(400**0.5, rel=0.1)
    assert len(project.manifest["tables"]["walks.spread"]["rows"]) == 3


def test_sweeps_and_variants(tmp_path):
    project = project_in("sweeps.md", tmp_path)
    assert {"fit-m31-1", "fit-m31-2"} < set(project.figmake("build").split())
    names = {"residuals.png", "residuals.journal.pdf", "residuals.slide.png"}
    assert set(project.manifest["assets"]) == names
    project.figmake("check")


def test_own_rules(tmp_path):
    project = project_in("building.md", tmp_path)
    project.figmake("build")
    assert project.read("sorted.txt").split() == [b"1", b"2", b"3"]
    assert set(project.manifest["assets"]) == {"ranks.png"}


def test_resources(tmp_path):
    [config] = re.findall(r"```yaml\n(.*?)```", page("clusters.md"), re.S)
    project = Sandbox(tmp_path, {"config.yaml": config, "scripts/experiments/simulation.py": ""})
    assert "would run  simulation" in project.figmake("build", "-n")


def test_every_key_is_documented():
    keys = {*vars(Settings()), *vars(Config())} - {"file", "states"}
    assert [key for key in keys if f"`{key}`" not in page("configuration.md")] == []
