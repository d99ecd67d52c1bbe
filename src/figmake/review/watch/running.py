"""What the steps of a build are doing at this moment."""

import os
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

from figmake.build.session import Session
from figmake.project.files import relative
from figmake.project.layout import Project
from figmake.run.task import Workspace
from figmake.user_code import is_users

_QUIET_SECONDS = 1  # before a step is asked where it is


class Running:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._session: tuple[int, Session] | None = None
        self._since: dict[str, float] = {}

    def folders(self) -> dict[str, Path]:
        """Each running step's folder, by name, with a workspace for each theme and variant."""
        with suppress(OSError, EOFError, KeyError):  # the build may not have begun
            written = os.stat(self._root / ".figmake/run/session.pickle").st_mtime_ns
            if not self._session or self._session[0] != written:
                self._session = written, Session.load(self._root)
            session = self._session[1]
            return {session.names[job]: session.work / job for job in os.listdir(session.work)}
        return {}

    def describe(self, name: str, folder: Path) -> str:
        seconds = time.monotonic() - self._since.setdefault(name, time.monotonic())
        workspaces = map(Workspace, folder.glob("*/") if seconds >= _QUIET_SECONDS else ())
        place = next(filter(None, map(self._place, workspaces)), "")
        return f"{name} for {seconds:.0f} s{place and f', at {place}'}"

    def _place(self, workspace: Workspace) -> str:
        """The user's file and line in the step's last stack dump. It also asks for the next."""
        with suppress(OSError, ValueError, AttributeError):
            process, _, stacks = workspace.stacks.read_text(errors="replace").partition("\n")
            os.kill(int(process), signal.SIGURG)
            frames = re.findall(
                r'File "(.*)", line (\d+)', stacks.rpartition("most recent call")[2]
            )
            for escaped, line in frames:
                if is_users(file := escaped.encode().decode("unicode_escape")):
                    return f"{relative(file, self._root)}:{line}"
        return ""
