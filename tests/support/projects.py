"""Throwaway projects, driven through the commands that users type."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from textwrap import dedent

from figmake.build.snakefile import SNAKEFILE

REPOSITORY = Path(__file__).resolve().parents[2]
FIGMAKE = [sys.executable, "-P", "-m", "figmake"]
SNAKEMAKE = [sys.executable, "-P", "-m", "snakemake"]
# Snakemake's defaults wait for a second before it exits.
NO_WAITING = ["--scheduler=greedy", "--max-jobs-per-timespan=100000/0s"]


def plot(value="1", before="", then="plt.show()"):
    """A small scene whose picture depends on the expression `value`."""
    return "\n".join(
        [
            "import matplotlib.pyplot as plt",
            dedent(before),
            "figure = plt.figure(figsize=(1, 0.5), dpi=60)",
            f"figure.text(0.1, 0.4, str({value}))",
            dedent(then),
            "",
        ]
    )


def borrowing_python(folder, *, with_figmake):
    """The Python of a new environment, which borrows this one's libraries."""
    venv.create(folder, symlinks=True)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    libraries = sysconfig.get_path("purelib")
    # figmake is installed as a .pth file, which only a site folder follows.
    line = f"import site; site.addsitedir({libraries!r})" if with_figmake else libraries
    Path(paths["purelib"], "borrowed.pth").write_text(line)
    return Path(paths["scripts"], "python")


class Sandbox:
    """A project in a folder of its own. `files` maps paths to text or bytes."""

    def __init__(self, root, files=None):
        self.root = Path(root)
        self.environment = {}
        self.write("Snakefile", SNAKEFILE)
        for path, content in (files or {}).items():
            self.write(path, content)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes()

    @property
    def manifest(self):
        return json.loads(self.read("assets/manifest.json"))

    def start(self, *command, **options):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.root,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )

    def run(self, *command, status=0):
        """All that the command printed. It must exit with `status`; None allows any."""
        process = self.start(*command)
        output = process.communicate(timeout=300)[0]
        assert status in (None, process.returncode), output
        return output

    def figmake(self, *arguments, status=0):
        return self.run(*FIGMAKE, *arguments, status=status)

    def snakemake(self, *arguments, status=0):
        return self.run(*SNAKEMAKE, "--cores=2", *NO_WAITING, *arguments, status=status)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return self.run("git", *identity, *arguments)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Save")
