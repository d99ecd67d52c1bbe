"""Trace the environment variables that a script reads."""

import os
import sys

from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import origin_of_call

_GO_BETWEENS = {"os", "collections.abc", "_collections_abc", "figmake.patching", __name__}


def watch(trace: Trace) -> None:
    swept = False

    def sweeps(_: object) -> None:
        nonlocal swept
        if trace.listening and (reader := _reader()):
            swept = swept or reader == "user"
            trace.log("swept", reader)

    def reads(_: object, name: object) -> None:
        if trace.listening and isinstance(name, str) and (reader := _reader()):
            # A sweep reads every variable, and a library many. The code names those that matter.
            if reader == "user" and not swept:
                trace.log("input", f"env:{name}")
            else:
                trace.log("variable", name)

    listen(trace.patches, type(os.environ), "__iter__", sweeps)
    listen(trace.patches, type(os.environ), "__getitem__", reads)


def _reader() -> str | None:
    """None for Python's own modules and figmake, which read many variables on their own account."""
    origin = origin_of_call()
    direct = (origin.through & sys.modules.keys()) <= _GO_BETWEENS or origin.passed("expandvars")
    if not direct or origin.importing or origin.library in ("figmake", "matplotlib"):
        return None
    return "library" if origin.library else "user"
