"""Run a step that is another program, such as Graphviz, LaTeX or R."""

import os
import re
import shutil
import subprocess

from figmake.errors import FigmakeError
from figmake.patching import Patches
from figmake.trace.trace import Trace
from figmake.user_code import unobserved

# The first word of each command, after any variables that are set for it.
_PROGRAM = re.compile(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([\w.+-]+)(?=\s|$)")


def run_command(patches: Patches, command: str, trace: Trace | None) -> None:
    for name, value in {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}.items():
        if name not in os.environ:  # or else a PDF would have the date in it
            patches.set_variable(name, value)
    if trace:
        trace.log("program")
        trace.lost_track("is a command")
        with unobserved():
            programs = list(filter(shutil.which, _PROGRAM.findall(command)))
        for program in programs:
            trace.log("input", f"program:{program}")
        for variable in re.findall(r"\$\{?([A-Za-z_]\w*)", command):
            trace.log("input", f"env:{variable}")
    shell = ["/bin/sh", "-ec", command] if os.name == "posix" else command
    if status := subprocess.run(shell, shell=os.name != "posix").returncode:
        raise FigmakeError(f"The command ended with status {status}: {command}")
