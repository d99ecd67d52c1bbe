"""Private names in committed paths. `{3fa2c1}` stands for whichever name in its folder hashes so.

Whoever has the files can find them again. If two names share a hash, both count.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from functools import cache

_CONCEALED = re.compile(r"\{[0-9a-f]{6}\}")


def is_concealed(path: str) -> bool:
    return "{" in path and any(map(_CONCEALED.fullmatch, path.split("/")))


@cache
def conceal(name: str) -> str:
    if name in (".", "..", "...") or _CONCEALED.fullmatch(name):
        return name
    return "{" + hashlib.sha256(b"figmake name " + os.fsencode(name)).hexdigest()[:6] + "}"


def canonical(path: str) -> str:
    """The path with all names concealed, so that it is the same whichever were before."""
    return "/".join(map(conceal, path.split("/")))


def by_concealed(names: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in sorted(names):
        found.setdefault(conceal(name), []).append(name)
    return found


def reveal(path: str, names_in: Callable[[str], dict[str, list[str]]]) -> list[str]:
    """The paths that this may stand for. `names_in` gives `by_concealed` for a folder."""
    found = [""]
    for part in path.split("/"):
        found = [
            f"{folder}/{name}".removeprefix("/")
            for folder in found
            for name in (names_in(folder).get(part, ()) if _CONCEALED.fullmatch(part) else [part])
        ]
    return found
