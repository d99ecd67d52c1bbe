"""Keep steps that run at once from corrupting each other's files.

A step claims each path as it first writes it. Until that step has ended, any other that touches the
path waits. Appending claims nothing, so that a shared log holds nobody up.
"""

import hashlib
import itertools
import os
import re
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from figmake.capture.file_events import FileEvent
from figmake.run.task import Workspace

_POLL_SECONDS = 0.02
_DATA_FILE = re.compile(r"\.(?!py$)[A-Za-z]\w*$")


@contextmanager
def claiming(folder: Path, job: str) -> Iterator[Path]:
    """A token, whose claims hold for the length of the block. It names the token waited for."""
    token = folder / f"{job}@{os.urandom(4).hex()}"
    token.touch()
    try:
        yield token
    finally:
        token.unlink(missing_ok=True)


def rivals_of(token: Path) -> list[Path]:
    """The tokens of the steps whose files got in this one's way."""
    log = token.with_name(f"{token.name}.rivals")
    return [token.with_name(name) for name in log.read_text().split()] if log.exists() else []


def wait_for(tokens: list[Path]) -> None:
    while any(token.exists() for token in tokens):
        time.sleep(_POLL_SECONDS)


def is_shared_log(token: Path, path: str) -> bool:
    log = token.with_name(f"{_key(path)}.appenders")
    return log.exists() and bool({*log.read_text().split()} - {token.name})


class Claims:
    def __init__(self, token: Path, workspace: Workspace) -> None:
        self._token = token
        self._workspace = workspace
        self._held: set[str] = set()

    def before(self, event: FileEvent) -> None:
        path = event.path
        if path in self._held:
            return
        if event.access == "name" and (not _DATA_FILE.search(path) or os.access(path, os.X_OK)):
            return
        if event.access == "mkdir":  # harmless, unless the script fails because it is there
            if owner := self._owner(f"{path} made", take=not os.path.exists(path)):
                self._add_line(f"{self._token.name}.rivals", owner)
            return
        if event.access == "append":
            self._add_line(f"{_key(path)}.appenders", self._token.name)
        for folder in Path(path).parents:
            self._wait(str(folder), take=False)
        self._wait(path, take=event.access not in ("read", "append", "connect"))
        if event.access == "remove":
            for folder_below, _, names in os.walk(path):
                for name in names:
                    self._wait(os.path.join(folder_below, name), take=False)

    def _wait(self, path: str, *, take: bool) -> None:
        while owner := self._owner(path, take=take):
            self._add_line(f"{self._token.name}.rivals", owner)
            self._token.write_text(owner)
            step, name = owner.partition("@")[0], os.path.basename(path)
            self._workspace.progress.write_text(f"waits for {step}, which is using {name}")
            while self._token.with_name(owner).exists():
                self._give_way_in_a_deadlock()
                time.sleep(_POLL_SECONDS)
            self._token.write_text("")
            self._workspace.progress.unlink(missing_ok=True)
        if take:
            self._held.add(path)

    def _owner(self, path: str, *, take: bool) -> str | None:
        """The other running step that holds the path. Each holder in turn has a file of its own."""
        for turn in itertools.count():
            claim = self._token.with_name(f"{_key(path)}.{turn}")
            if take:
                with suppress(FileExistsError), open(claim, "x") as file:
                    file.write(self._token.name)
            elif not claim.exists():
                break
            for _ in range(50):  # it may be new, and not yet written
                if owner := claim.read_text():
                    break
                time.sleep(_POLL_SECONDS)
            if owner == self._token.name:
                break
            if owner and self._token.with_name(owner).exists():
                return owner
        return None

    def _give_way_in_a_deadlock(self) -> None:
        """One of the steps that wait for each other ends, and its job runs it again afterwards."""
        chain = [self._token.name]
        with suppress(FileNotFoundError):
            while (name := self._token.with_name(chain[-1]).read_text()) and name not in chain:
                chain.append(name)
            if name == chain[0] == max(chain):
                os.killpg(0, signal.SIGKILL) if os.name == "posix" else os.abort()

    def _add_line(self, name: str, line: str) -> None:
        with open(self._token.with_name(name), "a") as file:
            print(line, file=file)


def _key(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
