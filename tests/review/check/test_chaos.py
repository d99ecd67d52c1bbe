from dataclasses import replace

import pytest

from figmake.project.layout import Project
from figmake.project.records import Record
from figmake.review.check.chaos import diverged_steps
from support.projects import Sandbox

CONFIG = """\
experiments:
  setup:
  chain: {needs: [setup], tolerance: {"*": 0.1}}
scenes:
  cloud: {needs: [chain]}
  prior: {needs: [setup]}
"""
EDITED = {"inputs": {"file:x.py": "edited"}}


@pytest.mark.parametrize(
    ("changes", "excused"),
    [
        ({}, {"chain", "cloud"}),
        ({"cloud": {"inputs": {"library:numpy": "9", "result:chain": "b"}}}, {"chain", "cloud"}),
        ({"chain": {"arrays": "same"}}, set()),
        ({"cloud": EDITED}, {"chain"}),
        ({"chain": EDITED}, set()),
        ({"setup": EDITED}, set()),
        ({"chain": {"settings": {"params.steps": "other"}}}, set()),
        ({"chain": {"untracked": "it starts a subprocess"}}, set()),
    ],
)
def test_only_what_follows_an_unedited_chaotic_step_is_excused(tmp_path, changes, excused):
    scripts = [
        "scripts/experiments/setup",
        "scripts/experiments/chain",
        "scenes/cloud",
        "scenes/prior",
    ]
    Sandbox(tmp_path, {"config.yaml": CONFIG} | {f"{script}.py": "" for script in scripts})
    project = Project.load(tmp_path)
    before = dict.fromkeys(project.steps, Record(arrays="same"))
    after = {name: replace(Record(arrays="other"), **changes.get(name, {})) for name in before}
    assert diverged_steps(project, before, after) == excused
