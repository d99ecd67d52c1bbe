"""The folder in which a watch keeps its pauses, and the limits on them."""

import os
import pickle
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from figmake.project.files import digest_of, write_atomically
from figmake.project.records import Inputs

MOST_PAUSES = 16
_SHARE_OF_MEMORY = 4
ALIVE = "alive"  # a named pipe that the watch holds open
SOCKET = "socket"


class Written(NamedTuple):
    path: str
    existed: bool  # before the run
    kind: str  # at the pause: "file", "folder" or "absent"


@dataclass(frozen=True)
class Pause:
    """What a paused fork has done so far. Its folder has copies of its logs and files."""

    folder: Path
    workspace: Path
    identity: str  # of all that its run was given
    place: str
    seconds: float  # that it saves
    inputs: Inputs
    written: list[Written]
    size: int  # in memory and on disk

    def save(self) -> None:
        write_atomically(self.folder / "pause.pickle", pickle.dumps(self))

    def note_use(self) -> None:
        os.utime(self.folder / "pause.pickle")

    def discard(self) -> None:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as keeper:
            keeper.connect(str(self.folder / SOCKET))  # It ends if it is asked for nothing.
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def keeping_pauses() -> Iterator[Path | None]:
    """Yield a folder for pauses, or None off Linux. They end with the block or this process."""
    if sys.platform != "linux":
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="figmake-", ignore_cleanup_errors=True) as folder:
        os.mkfifo(Path(folder, ALIVE))
        with open(Path(folder, ALIVE), "r+b", buffering=0):
            yield Path(folder)


def runner_address(folder: Path, workspace: Path) -> str:
    return str(folder / digest_of(str(workspace))[:12])


def read_pauses(folder: Path) -> list[Pause]:
    """The pauses in the folder, with the most recently made or used first."""
    found = []
    for path in folder.glob("*/pause.pickle"):
        with suppress(FileNotFoundError):
            found.append((path.stat().st_mtime_ns, pickle.loads(path.read_bytes())))
    return [pause for _, pause in sorted(found, key=lambda pair: pair[0], reverse=True)]


def make_room(folder: Path, size: int) -> bool:
    """Discard old pauses so that one of `size` bytes fits. False if it is too large by itself."""
    room = _memory() // _SHARE_OF_MEMORY - size
    if room < 0:
        return False
    for count, pause in enumerate(read_pauses(folder), 1):
        room -= pause.size
        if room < 0 or count >= MOST_PAUSES:
            pause.discard()
    return True


def _memory() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, ValueError):  # that of a container
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)
