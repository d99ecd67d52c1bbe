import os
import subprocess

import pytest

from support.notebooks import notebook
from support.projects import FIGMAKE, plot
from support.watched import Watched, experiment, scene


def typed(project, text, *arguments):
    process = project.start(*FIGMAKE, "build", *arguments, stdin=subprocess.PIPE)
    return process.communicate(text, timeout=120)[0], process.returncode


@pytest.mark.parametrize("file", ["a.py", "a.ipynb"])
def test_a_failure_gives_a_prompt_where_it_happened(tmp_path, file):
    code = "def ratio(secret):\n    return secret / 0\nratio(6 * 7)"
    content = notebook(code) if file.endswith("ipynb") else code
    output, status = typed(
        Watched(tmp_path, {f"scenes/{file}": content}), "p secret\nq\n", "a", "--pdb"
    )
    assert "(Pdb) 42" in output
    assert status == 1


def test_a_breakpoint_stops_only_under_pdb_and_what_is_typed_there_is_not_trusted(tmp_path):
    files = {
        "scripts/experiments/fit.py": experiment(),
        "scenes/a.py": scene(before="import figmake\nx = 1\nbreakpoint()\nfigmake.record(value=x)"),
        "config.yaml": "scenes: {a: {needs: fit}}",
    }
    project = Watched(tmp_path, files)
    assert "figmake build NAME --pdb" in project.figmake("build", status=1)
    output, status = typed(project, "x = 5\nc\n", "a", "--pdb")
    assert (status, project.value("a")) == (0, 5), output
    assert "would run  a" in project.figmake("build", "-n")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_prompt_works_in_a_terminal_and_has_no_time_limit(tmp_path):
    import pty

    files = {
        "scenes/a.py": plot(before="x = 6 * 7\nbreakpoint()"),
        "config.yaml": "scenes: {a: {timeout: 0.01}}",
    }
    project, (terminal, its_end) = Watched(tmp_path, files), pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    process = subprocess.Popen([*FIGMAKE, "build", "a", "--pdb"], cwd=tmp_path, **streams)
    os.close(its_end)
    for prompt, answer in [(b"(Pdb)", b"p x + 1\n"), (b"43", b"c\n"), (b"built", b"")]:
        shown = b""
        while prompt not in shown:
            shown += os.read(terminal, 1000)
        os.write(terminal, answer)
    assert process.wait() == 0
    assert set(project.manifest["assets"]) == {"a.png"}
