"""Name each process that a script starts, in the same way in every run, to seed it by that name."""

import itertools
import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from figmake.patching import Patches, listening
from figmake.project.environment import STARTUP
from figmake.run.task import TASK_VARIABLE, Workspace
from figmake.user_code import origin_of_call, unobserved

_NAME_VARIABLE = "FIGMAKE_WORKER"


class Workers:
    """A process is named after its parent, who started it there, and how many they had before."""

    def __init__(self, workspace: Workspace) -> None:
        self.name = ""
        self._workspace = workspace
        self._counts: Counter[str] = Counter()

    def invite(self) -> None:
        """Have each Python that this process starts join the run."""
        inherited = filter(None, [os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join([STARTUP, *inherited])
        os.environ[TASK_VARIABLE] = str(self._workspace.task)
        os.environ["FIGMAKE_PREFIX"], os.environ[_NAME_VARIABLE] = sys.prefix, ""

    def take_name(self) -> None:
        """Processes that were given one copy of the environment have the same name, so count."""
        given = os.environ.get(_NAME_VARIABLE, "")
        for number in itertools.count():
            self.name = f"{given}+{number}"
            with suppress(FileExistsError):
                Path(self._workspace.folder, f"worker {self.name}").touch(exist_ok=False)
                return

    def watch(self, patches: Patches, after_fork: Callable[[], None]) -> None:
        def name_next(*_: object) -> None:
            starter = origin_of_call().library or ""
            self._counts[starter] += 1
            with unobserved():
                self._next = os.environ[_NAME_VARIABLE] = (
                    f"{self.name}.{starter}{self._counts[starter]}"
                )

        def enter_child() -> None:
            self.name, self._counts = self._next, Counter()
            after_fork()

        patches.audit(dict.fromkeys(("subprocess.Popen", "os.system"), name_next))
        # multiprocessing and loky start their interpreters unaudited.
        patches.apply({"multiprocessing.process:BaseProcess.start": listening(name_next)})
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=name_next, after_in_child=enter_child)
