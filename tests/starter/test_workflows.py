import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.projects import REPOSITORY, Sandbox, plot

OURS = REPOSITORY / ".github/workflows/ci.yml"
USERS = REPOSITORY / "src/figmake/starter/files/github/workflows/figures.yml"


def figure_steps(path):
    """Those that follow the installation."""
    steps = yaml.safe_load(path.read_text())["jobs"]["figures"]["steps"]
    return steps[[step.get("id") for step in steps].index("install") + 1 :]


@pytest.mark.tools
def test_actionlint_accepts_them():
    subprocess.run(["actionlint", OURS, USERS], check=True)


@pytest.mark.parametrize("path", [OURS, USERS])
def test_they_may_only_read(path):
    workflow = yaml.safe_load(path.read_text())
    assert workflow["permissions"] == {"contents": "read"}
    for job in workflow["jobs"].values():
        assert "permissions" not in job
        assert job["steps"][0]["with"]["persist-credentials"] is False
        assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_we_run_what_users_run_and_what_the_manual_shows():
    assert figure_steps(OURS) == figure_steps(USERS)
    [example] = re.findall(
        "```sh\n(pip install.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.S
    )
    commands = "\n".join(step.get("run", "").strip() for step in figure_steps(USERS))
    assert re.findall(r"figmake \w+", example) == re.findall(r"figmake \w+", commands)


def test_a_stale_pull_request_fails_and_still_gives_its_artifacts(tmp_path):
    project = Sandbox(tmp_path / "project", {"scenes/label.py": plot(1)})
    project.figmake("build")
    project.commit()
    project.write("scenes/label.py", plot(2))
    project.commit()

    cache, *commands, upload = figure_steps(USERS)
    summaries = [tmp_path / f"{number}.md" for number in range(len(commands))]
    for step, summary, status in zip(commands, summaries, (1, 0, 0), strict=True):
        project.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_STEP_SUMMARY": str(summary),
            "BASE": "HEAD^1",
        }
        project.run("bash", "-e", "-c", step["run"], status=status)
    assert "assets/label.png: differs" in summaries[0].read_text(encoding="utf-8")
    assert "1 picture changed" in summaries[2].read_text(encoding="utf-8")
    assert any((project.root / cache["with"]["path"]).rglob("files/*"))
    folders = [project.root / folder for folder in upload["with"]["path"].split()]
    uploaded = {path.name for folder in folders for path in folder.iterdir()}
    assert {"label.png", "manifest.json", "gallery.html", "diff.html"} <= uploaded
