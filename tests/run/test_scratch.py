import errno
import shutil
from pathlib import Path

import pytest

from figmake.project.config import Config
from figmake.project.layout import ORIGINAL, Project
from figmake.run.scratch import discard_copy, scratch_copy


@pytest.fixture
def removed(monkeypatch):
    """The trees that would have been removed. None really is, in case one is the wrong one."""
    trees = []
    monkeypatch.setattr(shutil, "rmtree", lambda tree, **_: trees.append(Path(tree)))
    return trees


def test_a_copy_that_fails_on_a_full_disk_removes_nothing_else(tmp_path, monkeypatch, removed):
    def write_to_full_disk(path, _):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_to_full_disk)
    project = Project(tmp_path, Config(), {}, tmp_path / "assets")
    with pytest.raises(OSError, match="No space"), scratch_copy(project, alone=True):
        pass
    assert [tree for tree in removed if tmp_path / ".figmake/scratch" not in tree.parents] == []


@pytest.mark.parametrize("original", ["/", "/paper", "/home/someone/paper"])
def test_a_stray_marker_removes_nothing_around_the_project(tmp_path, removed, original):
    (tmp_path / ORIGINAL).parent.mkdir()
    (tmp_path / ORIGINAL).write_text(original)
    discard_copy(tmp_path)
    assert [tree for tree in removed if tmp_path / ".figmake" not in tree.parents] == []


def test_a_copy_is_removed_after_use(tmp_path):
    with scratch_copy(Project(tmp_path, Config(), {}, tmp_path / "assets"), alone=True) as copy:
        assert copy.root.is_dir()
    assert list((tmp_path / ".figmake/scratch").iterdir()) == []
