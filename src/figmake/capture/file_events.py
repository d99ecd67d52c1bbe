"""Report what a script is about to do to files, from Python's audit events."""

import glob
import os
import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple

from figmake.patching import Patches
from figmake.project.files import DRAFT_PREFIX, absolute
from figmake.user_code import NOT_THE_USERS, is_unobserved, unobserved

# "mention": the path is given to a program or to compiled code, which may do anything with it.
# "connect": it is opened as a database, which is no write until a statement makes one.
Access = Literal["read", "write", "append", "remove", "mkdir", "mention", "connect"]
ACCESS = "figmake.access"  # an audit event for an access and a path that Python does not see
_DEVICE = re.compile(r"/proc/|/dev/(?!shm/)")


class FileEvent(NamedTuple):
    access: Access
    path: str  # absolute
    source: str | None = None  # of a rename
    spelling: str = ""  # of the path, by the script
    reads: bool = False  # whether what the file holds can be read, also if it is written


def watch_files(
    patches: Patches, ignored: list[str], listeners: Iterable[Callable[[FileEvent], object]]
) -> None:
    """Call the listeners before each access, unless its path starts with an `ignored` prefix."""

    def tell(
        access: Access,
        path: Any,
        folder_descriptor: Any = None,
        source: Any = None,
        reads: bool = False,
    ) -> None:
        if is_unobserved() or isinstance(path, int | None) or folder_descriptor not in (None, -1):
            return
        text = os.fsdecode(path)
        if text.startswith(NOT_THE_USERS) or "\0" in text:
            return
        with unobserved(), suppress(FileNotFoundError):  # the working folder may be gone
            source = source and absolute(os.fsdecode(source))
            event = FileEvent(access, absolute(text), source, text, reads)
            is_draft = os.path.basename(text).startswith(DRAFT_PREFIX)
            if not (is_draft or _DEVICE.match(event.path) or event.path.startswith((*ignored,))):
                for listener in listeners:
                    listener(event)

    def opens(path: Any, mode: object, flags: int) -> None:
        writes = flags & (os.O_WRONLY | os.O_RDWR)
        if writes and not isinstance(path, int) and not is_unobserved():
            with unobserved():  # a temporary file with no name is made by opening its folder
                if os.path.isdir(path):
                    return
        reads = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        tell("append" if flags & os.O_APPEND else "write" if writes else "read", path, reads=reads)

    def renames(source: Any, target: Any, source_folder: Any, target_folder: Any) -> None:
        tell("remove", source, source_folder)
        tell("write", target, target_folder, source)

    def starts(command: Any, folder: Any = None) -> None:
        for word in _paths_in(command):
            path = os.path.join(os.fsdecode(folder or ""), word)
            with unobserved():
                matches = glob.glob(path) if "*" in word else []
            for match in matches or [path]:
                tell("mention", match)

    patches.audit(
        {
            "open": opens,
            "os.truncate": lambda path, _: tell("write", path),
            "os.rename": renames,
            "os.link": lambda _, target, *folders: tell("write", target, folders[-1]),
            "os.symlink": lambda _, target, folder: tell("write", target, folder),
            "os.mkdir": lambda path, _, folder: tell("mkdir", path, folder),
            "os.chmod": lambda path, _, folder: tell("mention", path, folder),
            "os.utime": lambda path, *rest: tell("mention", path, rest[-1]),
            **dict.fromkeys(("os.remove", "os.rmdir", "shutil.rmtree"), partial(tell, "remove")),
            "sqlite3.connect": partial(tell, "connect"),
            ACCESS: tell,
            "subprocess.Popen": lambda _, command, folder, __: starts(command, folder),
            "os.system": starts,
        }
    )


def _paths_in(command: Any) -> list[str]:
    """Whatever may be a path, as in `-o a.png`, `--out=a.png`, `png:a.png` and `>a.png`."""
    words = list(map(os.fsdecode, command if isinstance(command, list | tuple) else [command]))
    for word in words[:]:
        with suppress(ValueError):
            words += shlex.split(word, posix=os.name == "posix")
    words += [part for word in words for part in re.split(r"[=:<>|;&()'\"\s]+|^-\w", word)]
    return [word for word in dict.fromkeys(words) if re.fullmatch(r"(?!-)[^\n]{1,1024}", word)]
