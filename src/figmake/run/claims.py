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
from typing import IO

from figmake.capture.file_events import FileEvent
from figmake.run.task import Workspace

_POLL_SECONDS = 0.02
_DATA_FILE = re.compile(r"\.(?!(py|sh|exe)$)[A-Za-z]\w*$")
_FIRST_OF_A_SERIES = re.compile(r"(?<!\d)0\d*\.\w+$")


@contextmanager
def claiming(folder: Path, job: str) -> Iterator[Path]:
    """A locked file that stands for one run of a job. Claims in its name hold while the lock does.

    Its text names the other holder that this run is waiting for, if any.
    """
    holder = folder / f"{job}@{os.urandom(4).hex()}"
    try:
        with open(holder, "w") as file:
            _try_lock(file, exclusive=True)
            yield holder
    finally:
        holder.unlink(missing_ok=True)


def _is_running(holder: Path) -> bool:
    try:
        with open(holder) as file:
            return not _try_lock(file, exclusive=False)
    except FileNotFoundError:
        return False


def _try_lock(file: IO[str], *, exclusive: bool) -> bool:
    """Lock the file without waiting, and return whether that worked.

    False too where there are no such locks. A holder then counts for as long as it exists.
    """
    with suppress(OSError, ImportError):
        import fcntl

        fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        return True
    return False


def conflicts_of(holder: Path) -> list[Path]:
    """The holders of the steps whose files got in this one's way."""
    log = holder.with_name(f"{holder.name}.conflicts")
    return [holder.with_name(name) for name in log.read_text().split()] if log.exists() else []


def wait_for(holders: list[Path]) -> None:
    while any(map(_is_running, holders)):
        time.sleep(_POLL_SECONDS)


def is_shared_log(holder: Path, path: str) -> bool:
    log = holder.with_name(f"{_key(path)}.appenders")
    return log.exists() and bool({*log.read_text().split()} - {holder.name})


def is_claimed_by_another(holder: Path, path: str) -> bool:
    """Whether another step of this build has written the file."""
    job = holder.name.partition("@")[0]
    claims = holder.parent.glob(f"{_key(path)}.[0-9]*")
    return any(claim.read_text().partition("@")[0] != job for claim in claims)


class Claims:
    def __init__(self, holder: Path, workspace: Workspace, root: Path) -> None:
        self._root = root
        self._holder = holder
        self._workspace = workspace
        self._held: set[str] = set()

    def before(self, event: FileEvent) -> None:
        path = event.path
        if path in self._held:
            return
        if event.access == "mention" and not _DATA_FILE.search(path):
            return
        if event.access == "mkdir":  # harmless, unless the script fails because it is there
            if owner := self._owner(f"{path} made", take=not os.path.exists(path)):
                self._add_line(f"{self._holder.name}.conflicts", owner)
            return
        if event.access == "append":
            self._add_line(f"{_key(path)}.appenders", self._holder.name)
        for folder in Path(path).parents:
            self._wait(str(folder), take=False)
        # Whoever writes numbered frames is likely to list them, or to clear their folder.
        is_series = event.access == "write" and _FIRST_OF_A_SERIES.search(path)
        if is_series and self._root in (folder := Path(path).parent).parents:
            self._wait(
                str(folder), take=not (folder / ".records").exists() and folder.name != "assets"
            )
        self._wait(path, take=event.access not in ("read", "append", "connect"))
        if event.access == "remove":
            for folder_below, _, names in os.walk(path):
                for name in names:
                    self._wait(os.path.join(folder_below, name), take=False)

    def _wait(self, path: str, *, take: bool) -> None:
        while owner := self._owner(path, take=take):
            self._add_line(f"{self._holder.name}.conflicts", owner)
            self._holder.write_text(owner)
            step, name = owner.partition("@")[0], os.path.basename(path)
            self._workspace.progress.write_text(f"waits for {step}, which is using {name}")
            while _is_running(self._holder.with_name(owner)):
                self._give_way_in_a_deadlock()
                time.sleep(_POLL_SECONDS)
            self._holder.write_text("")
            self._workspace.progress.unlink(missing_ok=True)
        if take:
            self._held.add(path)

    def _owner(self, path: str, *, take: bool) -> str | None:
        """The other running step that holds the path, or None. With `take`, claim it if it is free.

        Each holder in turn has a claim file of its own.
        """
        for turn in itertools.count():
            claim = self._holder.with_name(f"{_key(path)}.{turn}")
            if take:
                with suppress(FileExistsError), open(claim, "x") as file:
                    file.write(self._holder.name)
            elif not claim.exists():
                break
            for _ in range(50):  # it may be new, and not yet written
                if owner := claim.read_text():
                    break
                time.sleep(_POLL_SECONDS)
            if owner == self._holder.name:
                break
            if owner and _is_running(self._holder.with_name(owner)):
                return owner
        return None

    def _give_way_in_a_deadlock(self) -> None:
        """Kill this step if it is the one to yield in a cycle of waits. Its job then reruns it."""
        chain = [self._holder.name]
        with suppress(FileNotFoundError):
            while (name := self._holder.with_name(chain[-1]).read_text()) and name not in chain:
                chain.append(name)
            if name == chain[0] == max(chain):
                os.killpg(0, signal.SIGKILL) if os.name == "posix" else os.abort()

    def _add_line(self, name: str, line: str) -> None:
        with open(self._holder.with_name(name), "a") as file:
            print(line, file=file)


def _key(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
