"""Name each process that a script starts, in the same way in every run, to seed it by that name."""

import itertools
import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from figmake.patching import Patches, listening
from figmake.project.environment import STARTUP, TASK_VARIABLE
from figmake.run.task import Workspace
from figmake.user_code import is_unobserved, origin_of_call, unobserved

_NAME_VARIABLE = "FIGMAKE_WORKER"


class Workers:
    """Names processes by their parent, the library that started them, and a count for each."""

    def __init__(self, workspace: Workspace) -> None:
        self.name = ""
        self._workspace = workspace
        self._counts: Counter[str] = Counter()

    def export_variables(self, patches: Patches) -> None:
        """Have each Python that this process starts load `startup/sitecustomize.py`."""
        patches.set_variable("PYTHONPATH", _with_startup(os.environ))
        patches.set_variable(TASK_VARIABLE, str(self._workspace.task))
        patches.set_variable("FIGMAKE_PREFIX", sys.prefix)
        patches.set_variable(_NAME_VARIABLE, "")

    def take_name(self) -> None:
        """Take a unique name. It is numbered, as several processes may be given one environment."""
        given = os.environ.get(_NAME_VARIABLE, "")
        for number in itertools.count():
            self.name = f"{given}+{number}"
            with suppress(FileExistsError):
                Path(self._workspace.folder, f"worker {self.name}").touch(exist_ok=False)
                return

    def watch(self, patches: Patches, after_fork: Callable[[], None]) -> None:
        def name_next(variables: Any = None) -> None:
            starter = origin_of_call().library or ""
            self._counts[starter] += 1
            self._next = f"{self.name}.{starter}{self._counts[starter]}"
            variables = variables if isinstance(variables, dict) else os.environ
            with unobserved():
                if TASK_VARIABLE in variables:  # ours, or a copy with perhaps another PYTHONPATH
                    variables[_NAME_VARIABLE] = self._next
                    variables["PYTHONPATH"] = _with_startup(variables)

        def enter_child() -> None:
            self.name, self._counts = self._next, Counter()
            after_fork()

        starts = listening(lambda _: name_next())
        patches.audit(
            {"subprocess.Popen": lambda *rest: name_next(rest[-1]), "os.system": name_next}
        )
        # multiprocessing and loky start their interpreters unaudited.
        patches.apply({"multiprocessing.process:BaseProcess.start": starts})
        if hasattr(os, "register_at_fork"):
            # figmake's own forks are no workers: they go on as the script itself.
            os.register_at_fork(
                before=lambda: None if is_unobserved() else name_next(),
                after_in_child=lambda: None if is_unobserved() else enter_child(),
            )


def _with_startup(variables: Mapping[str, str]) -> str:
    others = os.fsdecode(variables.get("PYTHONPATH", "")).split(os.pathsep)
    return os.pathsep.join([STARTUP, *(other for other in others if other not in ("", STARTUP))])
