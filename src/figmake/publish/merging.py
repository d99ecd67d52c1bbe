"""Merge what figmake writes, as git's driver.

git runs `python -m figmake.publish.merging KIND BASE OURS THEIRS` on copies of the three versions.
Status 0 says that OURS is the result. After any other, git merges the copies by lines.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from figmake.project.git import run_git
from figmake.publish.comments import Syntax, find_comments
from figmake.publish.markers import Marker, find_markers
from figmake.publish.ownership import foreign_words

_CONFLICT = re.compile(
    rb"(?ms)^<{7} [^\n]*\n(?P<ours>.*?)(?:^\|{7} [^\n]*\n.*?)?"
    rb"^={7}\r?\n(?P<theirs>.*?)^>{7} [^\n]*\n"
)


def filled_alike(versions: list[bytes]) -> list[bytes]:
    """The versions, with each marker filled as in the first version that has it.

    What an author has written there stays, and git merges it.
    """
    texts = [version.decode(errors="surrogateescape") for version in versions]
    contents: dict[object, str] = {}
    ours: dict[object, list[str]] = {}  # git may have mixed their lines

    def refilled(text: str) -> Iterator[str]:
        position = 0
        syntax: Syntax = "rst" if re.search(r"(?m)^ *\.\. +<!-- */", text) else "myst"
        for marker in find_markers(find_comments(text, syntax), lambda _: False):
            if isinstance(marker, Marker):
                opening, closing = marker.opening, marker.closing
                key = marker.kind, marker.argument, opening.margin, opening.starts_block
                yield text[position : opening.end]
                own = text[opening.end : closing.start]
                first = contents.setdefault(key, own)
                if not foreign_words(own, ""):
                    ours.setdefault(key, []).append(own)
                yield own if foreign_words(own, "\n".join([first, *ours.get(key, ())])) else first
                position = closing.start
        yield text[position:]

    return ["".join(refilled(text)).encode(errors="surrogateescape") for text in texts]


def without_generated_conflicts(article: Path, content: bytes) -> bytes:
    """Merge an article again without the conflicts in generated text, if git had no driver.

    What the author has resolved since stays.
    """
    conflicts = len(_CONFLICT.findall(content)) if b"\n=======" in content else 0
    stages = (f":{stage}:./{article.name}" for stage in ((1, 2, 3) if conflicts else ()))
    found = [run_git(article.parent, "cat-file", "--filters", stage) or b"" for stage in stages]
    if not (found and all(found)):
        return content
    from tempfile import TemporaryDirectory

    sides = [_CONFLICT.sub(rf"\g<{side}>".encode(), content) for side in ("ours", "theirs")]
    with TemporaryDirectory() as folder:
        for name, version in zip(
            ("ours", "theirs", "base"),
            filled_alike([*found[1:], *sides, found[0]])[2:],
            strict=True,
        ):
            Path(folder, name).write_bytes(version)
        # Its status is the number of conflicts.
        merged = run_git(folder, "merge-file", "-p", "ours", "base", "theirs", worst_status=127)
    return merged if merged and len(_CONFLICT.findall(merged)) < conflicts else content


def _merge_article(base: Path, ours: Path, theirs: Path) -> bool:
    _, *others = filled_alike([path.read_bytes() for path in (ours, theirs, base)])
    for path, content in zip((theirs, base), others, strict=True):
        path.write_bytes(content)
    return False


def _merge_generated(base: Path, ours: Path, theirs: Path) -> bool:
    """Keep our version, unless only their record is of a new run: no build repeats a frozen one."""
    with suppress(ValueError, KeyError, TypeError):
        was, our, their = (
            json.loads(path.read_bytes())["checksum"] for path in (base, ours, theirs)
        )
        if was == our != their:
            ours.write_bytes(theirs.read_bytes())
    return True


def _merge_output(base: Path, ours: Path, theirs: Path) -> bool:
    """Keep our version only if some record has the hash of theirs, as an author may own that."""
    digest = hashlib.sha256(theirs.read_bytes()).hexdigest()
    # git names the commits of a merge in these variables.
    heads = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    search = (
        "log",
        "-1",
        "--format=%h",
        "-m",
        "--no-patch",
        f"-S{digest}",
        "--all",
        "--reflog",
        *heads,
    )
    return bool(run_git(".", *search, "--", "*/.records/*.json"))


if __name__ == "__main__":
    _merge = {"article": _merge_article, "generated": _merge_generated, "output": _merge_output}
    sys.exit(not _merge[sys.argv[1]](*map(Path, sys.argv[2:5])))
