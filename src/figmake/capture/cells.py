"""Name the pictures of a notebook's unlabelled cells, so that each keeps its name among edits.

A picture's anchor tells its cell: its id, the picture's place in it, and hashes of some lines.
The step's record holds the anchors of the last run, by name.
"""

import hashlib
import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Mapping

from figmake.project.notebooks import Cell

_LINES_HASHED = 12


def anchor_of(cell: Cell, index: int) -> str:
    lines = {line.strip() for line in cell.source.splitlines()}
    code = [line.encode() for line in lines if line and not line.startswith("#")]
    hashes = sorted(hashlib.sha256(line).hexdigest()[:4] for line in code)[:_LINES_HASHED]
    return " ".join([re.sub(r"\s", "", cell.id) or "-", str(index), *hashes])


def names_for(
    anchors: list[str], earlier: Mapping[str, str], base: str, taken: Collection[str]
) -> list[str]:
    """A name for each anchor: that of the most similar earlier picture, or else a new one.

    A new name is `base` and a number that no earlier picture had. The very first has no number.
    """
    left = {name: anchor for name, anchor in earlier.items() if name.casefold() not in taken}
    counts = Counter(line for anchor in [*anchors, *left.values()] for line in anchor.split()[2:])
    pairs = itertools.product(enumerate(anchors), enumerate(left.items()))
    ranked = sorted(
        (-_likeness(anchor, old, counts), abs(at - was), at, name)
        for (at, anchor), (was, (name, old)) in pairs
    )
    names: dict[int, str] = {}
    for unlikeness, _, at, name in ranked:
        if unlikeness < 0 and at not in names and name in left:
            names[at] = name
            del left[name]
    rest = [at for at in range(len(anchors)) if at not in names]
    if len(rest) == len(left):  # cells in which every line was edited
        names |= zip(rest, left, strict=True)
    numbers = (name.removeprefix(base).lstrip("-") or "1" for name in earlier)
    start = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
    fresh = (f"{base}-{number}" if number > 1 else base for number in itertools.count(start))
    free = (name for name in fresh if name.casefold() not in taken)
    return [names.get(at) or next(free) for at in range(len(anchors))]


def _likeness(anchor: str, other: str, counts: Counter[str]) -> float:
    """How alike two anchors are. A shared line counts for less, the more cells have it."""
    (cell, index, *lines), (other_cell, other_index, *other_lines) = anchor.split(), other.split()
    both, either = (
        math.fsum(1 / counts[line] for line in some)
        for some in ({*lines} & {*other_lines}, {*lines, *other_lines})
    )
    shared = both / (either or 1)
    return (index == other_index) * (shared + (cell == other_cell != "-") * 2)
