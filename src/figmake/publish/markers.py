"""Pair each opening marker with its `<!-- / -->`."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from figmake.errors import did_you_mean
from figmake.publish.comments import Comment
from figmake.publish.ownership import SEAL

KINDS = ("value", "figure", "table", "math")
_OPENING = re.compile(rf"({'|'.join(KINDS)})(?:\s+(.*))?|(values)", re.S)
_IN_FORMULA = (
    "a marker cannot stand inside a formula. Make the formula the marker: "
    "<!-- math x = {%s} --><!-- / -->."
)


class Marker(NamedTuple):
    kind: str
    argument: str
    opening: Comment
    closing: Comment


class Fault(NamedTuple):
    line: int
    problem: str


def find_markers(
    comments: Iterable[Comment], is_name: Callable[[str], bool]
) -> Iterator[Marker | Fault]:
    unsealed = (one for one in comments if not SEAL.fullmatch(f"<!--{one.body}-->"))
    for comment, following in pairwise([None, *unsealed, None]):
        closing = following if following and following.body == "/" else None
        opening = _OPENING.fullmatch(comment.body) if comment else None
        if comment and opening:
            kind, argument = opening[1] or opening[3], opening[2] or ""
            if comment.is_in_formula:
                yield Fault(comment.line, _IN_FORMULA % ":".join(argument.rsplit(maxsplit=1)))
            elif closing and (argument or kind == "values"):
                yield Marker(kind, argument, comment, closing)
            elif closing:
                yield Fault(comment.line, f"the marker needs a name, as in <!-- {kind} NAME -->.")
            elif not _is_remark(kind, argument, is_name):
                problem = f"<!-- {comment.body} --> is not closed. Put <!-- / --> after it."
                yield Fault(comment.line, problem)
        elif closing:
            yield _stray(closing, comment)


def _is_remark(kind: str, argument: str, is_name: Callable[[str], bool]) -> bool:
    """Whether a comment only looks like a marker, as `<!-- table of contents -->` does."""
    if kind == "math":
        return not any(map(is_name, re.findall(r"\{([^{}:]+)[:}]", argument)))
    words = argument.split()
    return len(words) != 1 and not any("." in word for word in words[:1]) and not is_name(argument)


def _stray(closing: Comment, previous: Comment | None) -> Fault:
    word = previous.body.partition(" ")[0] if previous else ""
    if previous and (hint := did_you_mean(word.lower(), KINDS)):
        return Fault(previous.line, f"unknown kind of marker '{word}'.{hint}")
    return Fault(closing.line, "<!-- / --> closes nothing. Remove it, or add its opening marker.")
