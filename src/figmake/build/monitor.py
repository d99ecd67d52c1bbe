"""Follow a build's jobs, wherever they run, and tell of each as it ends."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from figmake.build.session import Outcome, Session
from figmake.run.runner import read_output
from figmake.run.task import Workspace

Listener = Callable[[Outcome], object]
_POLL_SECONDS = 0.1
_FIRST_REMINDER_SECONDS = 3
_LONGEST_SILENCE_SECONDS = 60


class Monitor:
    def __init__(self, session: Session, listener: Listener | None) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._session = session
        self._listener = listener
        self._started: dict[str, float] = {}
        self._reminded: dict[str, float] = {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
        self._collect()

    def tell(self, outcome: Outcome) -> None:
        self.outcomes[outcome.name] = outcome
        if self._listener:
            self._listener(outcome)

    def _follow(self) -> None:
        while not self._over.wait(_POLL_SECONDS):
            self._collect()
            for identifier in () if self._session.debugged else os.listdir(self._session.work):
                self._remind(identifier)

    def _collect(self) -> None:
        for identifier in os.listdir(self._session.outcomes):
            name = self._session.names[identifier]
            known = self.outcomes.get(name)
            if (
                not (known and known.ok)
                and (outcome := self._session.outcome(name))
                and outcome != known
            ):
                self.tell(outcome)

    def _remind(self, identifier: str) -> None:
        elapsed = time.monotonic() - self._started.setdefault(identifier, time.monotonic())
        last = self._reminded.get(identifier, 0)
        if elapsed < last + min(max(last, _FIRST_REMINDER_SECONDS), _LONGEST_SILENCE_SECONDS):
            return
        self._reminded[identifier] = elapsed
        latest = ""
        with suppress(OSError, ValueError):  # it may draw no frames, or end at any moment
            logs = (self._session.work / identifier).glob("*/output.log")
            workspace = Workspace(max(logs, key=lambda log: log.stat().st_size).parent)
            latest = read_output(workspace).rpartition("\n")[2][:80]
            latest = workspace.progress.read_text()
        name = self._session.names[identifier]
        print(f"running  {name}, {elapsed:.0f} s so far  {latest}".rstrip(), file=sys.stderr)
