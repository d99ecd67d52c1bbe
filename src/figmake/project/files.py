"""Hash files, notice that they changed, and write them so that they are whole at every moment."""

import errno
import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = ".figmake-"
_RETRY_SECONDS = (0.02, 0.1, 0.3, 0.6, 1)
_TOOLS_OWN = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
LFS_ADVICE = "is a Git LFS pointer, not the file: run `git lfs pull`"


def digest_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data, default=repr).encode()).hexdigest()[:16]


def sha256_of(path: str | Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.hexdigest()


def is_lfs_pointer(path: str | Path) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) > 1024 or not os.access(path, os.R_OK):
        return False
    return Path(path).read_bytes().startswith(_LFS_POINTER)


def stays_below(path: str) -> bool:
    is_rooted = path.startswith(("/", "\\")) or os.path.splitdrive(path)[0]
    return not is_rooted and ".." not in path.replace("\\", "/").split("/")


def is_log_name(path: str) -> bool:
    in_folder = r"(^|/)logs?/(.*/)?[^./]*(\.(txt|out|err))?$"
    return bool(re.search(rf"(?i){in_folder}|\.log(\.[\d_-]+)?$|(^|[/_.-])log\.(txt|out)$", path))


def is_tools_folder(folder: str | Path, names: Collection[str]) -> bool:
    """Whether a folder with these names in it is an environment or a tool's cache."""
    return os.path.basename(folder) == "node_modules" or any(name in names for name in _TOOLS_OWN)


def relative(path: str | Path, folder: str | Path) -> str:
    """The path from `folder`, with forward slashes. One on another Windows drive stays whole."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path).replace(os.sep, "/")


def absolute(path: str) -> str:
    before, step_up, rest = path.rpartition(".." + os.sep)
    # After a link, ".." leads somewhere else than it seems to.
    return os.path.abspath(
        os.path.join(os.path.realpath(before + step_up), rest) if step_up else path
    )


def change_signature(status: os.stat_result) -> tuple[int, ...]:
    """A tuple that any write changes: programs can set a file's mtime, but not its ctime."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def signature_of(path: str | Path) -> tuple[int, ...] | None:
    """The `change_signature` of a path, or None if nothing is there."""
    try:
        return change_signature(os.stat(path))
    except (OSError, ValueError):
        return None


def size_and_time(path: str | Path) -> tuple[int, ...] | None:
    """A file's size and mtime, which a copy shares with it, or None if nothing is there."""
    return (signature := signature_of(path)) and signature[1:3]


def draft_in(folder: Path) -> Path:
    """An unused hidden name in the folder, which is made if it is missing."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{DRAFT_PREFIX}{os.urandom(6).hex()}.tmp"


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a draft path, in `scratch` or else beside `path`.

    If the block succeeds and leaves a file there, that takes the place and mode of `path`.
    """
    draft = draft_in(scratch or path.parent)
    try:
        yield draft
        if draft.exists():
            if path.is_file():
                draft.chmod(path.stat().st_mode)
            move_atomically(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes, scratch: Path | None = None) -> bool:
    """Give the file this content, keeping its mode and links to it. False if it already had it."""
    path = path.resolve()
    if path.is_file() and path.read_bytes() == content:
        return False
    with replacing(path, scratch) as draft:
        write_durably(draft, content)
    return True


def copy_atomically(source: Path, target: Path, scratch: Path | None = None) -> None:
    """Copy a file with its times, so that the target appears whole."""
    import shutil

    with replacing(target, scratch) as draft:
        shutil.copy2(source, draft)


def move_atomically(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy_atomically(source, target)
        source.unlink()


def _replace(source: Path, target: Path) -> None:
    """`os.replace`, retried on Windows, which refuses while another program has the target open."""
    for delay in _RETRY_SECONDS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(delay)
    try:
        return os.replace(source, target)
    except PermissionError as error:
        if sys.platform == "win32":
            error.strerror = (
                f"{target.name} may be open in another program. Close it, and build again"
            )
        raise
