"""Python imports this when a script starts another interpreter, such as a spawned worker.

It must parse on any version of Python, and leaves other environments than the script's alone.
"""

import os
import re
import sys

_NOT_THE_SCRIPTS = r"(^|[/\\])figmake$|^figmake\.|from figmake\.|resource_tracker"


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")  # the one that this hides
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if error.name != "sitecustomize":
            raise
    if os.environ.get("FIGMAKE_PREFIX") != sys.prefix or "FIGMAKE_TASK" not in os.environ:
        return
    if any(re.search(_NOT_THE_SCRIPTS, word) for word in sys.orig_argv[1:]):
        del os.environ["FIGMAKE_TASK"]
    elif os.path.exists(os.environ["FIGMAKE_TASK"]):
        from figmake.run.observer import observe_worker

        observe_worker()


_start()
