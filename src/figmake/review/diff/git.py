"""Read the assets as they were at a commit, touching neither the working tree nor the index."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from figmake.errors import FigmakeError


class Commit(NamedTuple):
    hash: str
    subject: str


class _GitError(FigmakeError):
    pass


def _git(root: Path, *words: str, given: bytes = b"", index: Path | None = None) -> bytes:
    environment = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    done = subprocess.run(
        ["git", *words], cwd=root, env=environment, input=given, capture_output=True
    )
    if done.returncode:
        raise _GitError(f"git {words[0]} says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def resolve(root: Path, ref: str) -> Commit:
    if not shutil.which("git"):
        raise FigmakeError("`figmake diff` needs git, which is not on PATH. Install it.")
    try:
        any_commit = _git(root, "rev-list", "--all", "--max-count=1")
    except _GitError as error:
        raise FigmakeError(
            f"`figmake diff` compares with a commit, so {root} must be in a git repository. "
            f"To start one, run `git init` and commit assets/.\n{error}"
        ) from error
    try:
        found = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except _GitError as error:
        if not any_commit:
            message = "this git repository has no commits yet. Commit assets/ first."
        else:
            message = (
                f"git knows no commit '{ref}'. Give a branch, tag or hash; "
                "in a shallow clone, fetch it first."
            )
        raise FigmakeError(message) from error
    commit = found.decode().strip()
    subject = _git(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")
    return Commit(commit, subject.decode(errors="replace").strip())


class Checkout:
    """Some of a commit's files, in a scratch folder. It applies filters, such as Git LFS."""

    def __init__(self, root: Path, commit: Commit, scratch: Path) -> None:
        self._original, self._scratch = root, scratch
        _git(root, "read-tree", commit.hash, index=scratch / "index")
        self._names = os.fsdecode(_git(root, "ls-files", "-z", index=scratch / "index")).split("\0")
        below_top = os.fsdecode(_git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
        self.root = scratch / "tree" / below_top

    def extract(self, is_wanted: Callable[[str], bool]) -> None:
        names = b"".join(
            os.fsencode(name) + b"\0" for name in self._names if name and is_wanted(name)
        )
        into, index = f"--prefix={self._scratch.as_posix()}/tree/", self._scratch / "index"
        _git(self._original, "checkout-index", "-z", "--stdin", into, given=names, index=index)
