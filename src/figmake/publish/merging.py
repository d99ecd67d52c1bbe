"""Let git merge an article's prose without regard to what figmake has filled in.

git runs `python -m figmake.publish.merging BASE OURS THEIRS`, on copies of the three versions,
and then merges them by lines as usual.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from figmake.project.git import run_git
from figmake.publish.markers import Marker, find_markers

_CONFLICT = re.compile(
    rb"(?ms)^<{7} [^\n]*\n(?P<ours>.*?)(?:^\|{7} [^\n]*\n.*?)?"
    rb"^={7}\r?\n(?P<theirs>.*?)^>{7} [^\n]*\n"
)


def filled_alike(versions: list[bytes]) -> list[bytes]:
    """Each marker gets the content that it has in the first version which has it."""
    texts = [version.decode(errors="surrogateescape") for version in versions]
    contents: dict[object, str] = {}

    def refilled(text: str) -> Iterator[str]:
        position = 0
        for marker in find_markers(text, markdown=True, is_name=lambda _: False):
            if isinstance(marker, Marker):
                opening, closing = marker.opening, marker.closing
                key = marker.kind, marker.argument, opening.margin, opening.starts_block
                yield text[position : opening.end]
                yield contents.setdefault(key, text[opening.end : closing.start])
                position = closing.start
        yield text[position:]

    return ["".join(refilled(text)).encode(errors="surrogateescape") for text in texts]


def without_generated_conflicts(article: Path, content: bytes) -> bytes:
    """For a merge that git made without the driver. What the author has resolved since stays."""
    conflicts = len(_CONFLICT.findall(content)) if b"\n=======" in content else 0
    base = conflicts and run_git(article.parent, "cat-file", "--filters", f":1:./{article.name}")
    if not base:
        return content
    from tempfile import TemporaryDirectory

    sides = [_CONFLICT.sub(rf"\g<{side}>".encode(), content) for side in ("ours", "theirs")]
    with TemporaryDirectory() as folder:
        for name, version in zip(
            ("ours", "theirs", "base"), filled_alike([*sides, base]), strict=True
        ):
            Path(folder, name).write_bytes(version)
        # Its status is the number of conflicts.
        merged = run_git(folder, "merge-file", "-p", "ours", "base", "theirs", worst_status=127)
    return merged if merged and len(_CONFLICT.findall(merged)) < conflicts else content


if __name__ == "__main__":
    _base, _ours, _theirs = map(Path, sys.argv[1:4])
    _, *_others = filled_alike([path.read_bytes() for path in (_ours, _theirs, _base)])
    for _path, _content in zip((_theirs, _base), _others, strict=True):
        _path.write_bytes(_content)
