"""What other systems and versions do, as far as it can be staged on this one."""

import os
import sys

import pytest

from figmake.project.files import write_atomically
from figmake.trace.scope import Scope
from support.projects import Sandbox, plot


def test_on_windows_a_file_that_a_viewer_holds_is_waited_for(tmp_path, monkeypatch):
    refusals, replace = [], os.replace

    def held(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr("time.sleep", lambda _: None)
    refusals += [PermissionError(13, "Access is denied")] * 3
    write_atomically(tmp_path / "a.pdf", b"1")
    refusals += [PermissionError(13, "Access is denied")] * 99
    with pytest.raises(PermissionError, match=r"a\.pdf may be open in another program"):
        write_atomically(tmp_path / "a.pdf", b"2")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"1"]


def test_another_drive_and_the_files_of_macos(tmp_path, monkeypatch):
    def other_drive(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    scope = Scope(tmp_path, "assets")
    assert scope.is_of_system("/System/Library/CoreServices/SystemVersion.plist")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", other_drive)
        assert scope.subject("/data/x.csv", is_relative=False) == "/data/x.csv"


@pytest.mark.parametrize("command", [["build"], ["render", "scenes/a.py"]])
def test_an_unsupported_matplotlib_is_named(tmp_path, command):
    old = "__version__ = '3.7.1'\nget_cachedir = get_configdir = matplotlib_fname = lambda: 'none'"
    files = {"scenes/a.py": plot(), "../old/matplotlib/__init__.py": old}
    project = Sandbox(tmp_path / "project", files)
    project.environment["PYTHONPATH"] = str(tmp_path / "old")
    output = project.figmake(*command, status=1)
    assert "matplotlib 3.9 to 3.11, and this is 3.7.1" in output
    assert "Traceback" not in output


def test_running_out_of_memory_is_explained(tmp_path):
    folder = Sandbox(tmp_path, {"a.py": plot(then="bytearray(2**60)")})
    output = folder.figmake("render", "a.py", status=1)
    assert "bytearray(2**60)" in output and "Memory ran out" in output
    assert "Traceback" not in output


def test_a_film_that_few_players_take_gets_a_warning(tmp_path):
    film = """
        from matplotlib.animation import FuncAnimation
        figure.set_size_inches(4000 / 60, 2200 / 60)
        FuncAnimation(figure, figure.texts[0].set_text, 1).save("a.mp4", fps=100)
        """
    output = Sandbox(tmp_path, {"a.py": plot(then=film)}).figmake("render", "a.py")
    assert "at 100 frames a second is beyond H.264 level 5.2" in output
