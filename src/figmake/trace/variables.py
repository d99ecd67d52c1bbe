"""Trace the environment variables that the user's own code reads."""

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
        swept = swept or (trace.listening and _is_the_user())

    def reads(_: object, name: object) -> None:
        # A copy of the environment reads every variable; the code then names those that it uses.
        wanted = (
            trace.listening and isinstance(name, str) and (not swept or name in trace.mentioned)
        )
        if wanted and _is_the_user():
            trace.note(f"env:{name}")

    listen(trace.patches, type(os.environ), "__iter__", sweeps)
    listen(trace.patches, type(os.environ), "__getitem__", reads)


def _is_the_user() -> bool:
    origin = origin_of_call()
    # Python's own modules read many variables on their own account.
    direct = (origin.through & sys.modules.keys()) <= _GO_BETWEENS or origin.passed("expandvars")
    return direct and not origin.library and not origin.importing
