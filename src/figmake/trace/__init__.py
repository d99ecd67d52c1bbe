"""Find out everything that a running script depends on, without being told."""

from pathlib import Path

from figmake.patching import Patches
from figmake.trace import imports, native_readers, python_io, sqlite, variables
from figmake.trace.trace import Trace


def start_tracing(root: Path, patches: Patches) -> Trace:
    trace = Trace(root, patches)
    for source in (python_io, variables, imports, sqlite, native_readers):
        source.watch(trace)
    return trace
