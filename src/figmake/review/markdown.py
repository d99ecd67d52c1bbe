"""Markdown for a pull request or job summary, in which names and values stay text."""

import re
from collections.abc import Iterable, Sequence

MAX_ROWS = 50
_MAX_CODE = 120


def code(text: str) -> str:
    """A code span. Unlike escaped text, it never turns into a link or mention."""
    line = " ".join(text.split())
    line = line if len(line) <= _MAX_CODE else f"{line[:_MAX_CODE]}…"
    fence = _fence(line, 1)
    padding = " " if "`" in line or not line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def table(headings: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    """A table of the first `MAX_ROWS` rows, since a comment on GitHub holds 65,536 characters."""
    if not rows:
        return ""
    shown = [headings, ["---"] * len(headings), *rows[:MAX_ROWS]]
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in shown]
    rest = f"\n\n…and {len(rows) - MAX_ROWS:,} more." if len(rows) > MAX_ROWS else ""
    return "\n".join(f"| {line} |" for line in lines) + rest


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
