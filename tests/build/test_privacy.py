"""Committed files tell nothing of what git ignores, or of what lies outside the repository."""

import hashlib

import pytest

from support.watched import Watched, experiment

READS = """
import glob, shutil, sys
sys.path.append(".")
import local_settings
texts = [open(name).read() for name in (".env", "keys/token.txt", local_settings.FILE)]
texts += [open(name).read() for name in sorted(glob.glob("patients/*.csv"))]
texts += [open(os.environ["DATA"] + "/sales.csv").read(), open("link/x.txt").read()]
shutil.copy(".env", f"keys/copy_{local_settings.NAME}.txt")
"""
SECRETS = {
    ".env": "PASSWORD=hunter2",
    "keys/token.txt": "1234",
    "patients/john_smith.csv": "positive",
    "local_settings.py": "FILE, NAME = '../hushhush/y.txt', 'mallory'",
    "../hushhush/y.txt": "5",
    "../confidential/clients/sales.csv": "6",
    "../linked/x.txt": "7",
}
NAMES = ["john", "smith", "hushhush", "confidential", "clients", "mallory", "linked"]


def make_project(tmp_path, ignored):
    files = SECRETS | {
        ".gitignore": ignored,
        "scripts/experiments/e.py": experiment("len(texts)", READS),
    }
    project = Watched(tmp_path / "project", files)
    (project.root / "link").symlink_to("../linked")
    project.environment["DATA"] = str(tmp_path / "confidential/clients")
    return project


def assert_nothing_leaks(project):
    committed = b"".join(path.read_bytes() for path in (project.root / "assets").rglob("*.json"))
    hashes = [hashlib.sha256(project.read(path)).hexdigest()[:8] for path in SECRETS]
    assert [word for word in [*NAMES, *hashes] if word.encode() in committed] == []


IGNORED = "keys/\npatients/\nlocal_settings.py\n"


@pytest.mark.parametrize("in_git", [False, True])
def test_secrets_stay_out_of_records_and_still_count(tmp_path, in_git):
    project = make_project(tmp_path, IGNORED)
    if in_git:
        project.git("init", "-q")
    project.build()
    assert_nothing_leaks(project)
    assert project.build() == set()
    for path in SECRETS if in_git else ():
        project.write(path, project.read(path) + b";0")
        assert project.build() == {"e"}
        assert f"{path.rpartition('/')[2]} changed" in project.output


def test_what_is_ignored_later_leaves_the_record_without_a_run(tmp_path):
    project = make_project(tmp_path, "local_settings.py\n")
    project.build()
    project.write(".gitignore", IGNORED)
    assert project.build() == set()
    assert_nothing_leaks(project)
    project.write("patients/john_smith.csv", "negative")
    assert project.build() == {"e"}


def test_a_co_author_with_the_same_private_files_is_up_to_date(tmp_path):
    project = make_project(tmp_path, IGNORED)
    project.build()
    clone = project.clone()
    for path, content in SECRETS.items():
        clone.write(path, content)
    assert clone.build() == set()
