"""What git will commit of a project, and what it does to line endings."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from figmake.project.files import relative, write_atomically
from figmake.project.layout import cache_folder, repository_of


def run_git(
    folder: str | Path, *words: str, given: bytes = b"", worst_status: int = 1
) -> bytes | None:
    """What git printed, or None if it is not installed or refuses. Status 1 only means "none"."""
    import subprocess  # most builds with nothing to do are spared it

    try:
        done = subprocess.run(["git", *words], cwd=folder, input=given, capture_output=True)
    except OSError:
        return None
    return done.stdout if 0 <= done.returncode <= worst_status else None


class Git:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._top = repository_of(root)
        self._converted_with = cache(self._find_converted)

    def uncommitted(self, paths: Iterable[str]) -> set[str]:
        """The paths that git ignores, or that lead out of the repository.

        They are relative to the root, and need not exist. `.gitignore` counts before `git init`
        too.
        """
        asked: dict[Path, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        found = set()
        for path in paths:
            place = Path(os.path.realpath(self._root / path))
            if not place.is_relative_to(self._top):
                found.add(path)
                continue
            # git answers for a submodule's files only inside it.
            for folder in place.parents[: len(place.parts) - len(self._top.parts)]:
                if folder == self._top or (folder / ".git").exists():
                    asked[folder][str(place)].append(path)
                    place = folder
        for folder, places in asked.items():
            found.update(path for one in self._ignored(folder, places) for path in places[one])
        return found

    def converts(self, path: str) -> bool:
        """Whether this file has CRLF here, and LF in a commit."""
        name = relative(path, self._top)
        return name in self._converted_with(os.path.splitext(path)[1])

    def _ignored(self, top: Path, places: Iterable[str]) -> list[str]:
        given = b"".join(os.fsencode(place) + b"\0" for place in places)
        question = ("check-ignore", "-z", "--stdin")
        answer = run_git(top, *question, given=given) if (top / ".git").exists() else None
        if answer is None:
            empty = (f"--git-dir={self._empty_repository}", f"--work-tree={top}")
            answer = run_git(top, *empty, *question, given=given)
        return os.fsdecode(answer or b"").split("\0")[:-1]

    @cached_property
    def _empty_repository(self) -> Path:
        folder = self._root / ".figmake" / "git"
        if not (folder / "HEAD").exists():
            for part in ("objects", "refs"):
                cache_folder(self._root, f"git/{part}")
            write_atomically(folder / "HEAD", b"ref: refs/heads/main\n")
        return folder

    def _find_converted(self, suffix: str) -> set[str]:
        """The files with this suffix that git would commit with LF.

        All of one type are asked about at once, since git reads each file that it is asked about.
        """
        setting = run_git(self._top, "config", "--type=bool-or-str", "core.autocrlf") or b""
        by_default = setting.strip() in (b"true", b"input")
        question = ("ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard")
        answer = os.fsdecode(run_git(self._top, *question, "--", f"*{suffix}") or b"")
        converted = set()
        for line in answer.split("\0")[:-1]:
            facts, _, name = line.partition("\t")
            in_index, _, attributes = facts.split(maxsplit=2)
            is_text = "-text" not in attributes and (by_default or attributes.strip() != "attr/")
            if is_text and in_index in ("i/lf", "i/"):
                converted.add(name)
        return converted
