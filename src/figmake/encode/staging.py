"""Put an encoder's draft in place, be it a file or a folder of frames."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.files import move_atomically


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FigmakeError(f"Could not write {path}: {error.strerror or error}.") from error


def publish(draft: Path, path: Path) -> None:
    if not (draft.is_dir() and path.is_dir()):
        move_atomically(draft, path)
        return
    # The folder may hold other files besides the frames of an earlier, longer run.
    names = os.listdir(draft)
    for name in names:
        move_atomically(draft / name, path / name)
    surplus = len(names)
    while (stale := path / frame_name(surplus)).exists():
        stale.unlink()
        surplus += 1
    draft.rmdir()


def frame_name(number: int) -> str:
    return f"{number:04}.png"


def discard(draft: Path) -> None:
    # This runs after a failure, which another must not hide.
    with suppress(OSError):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
