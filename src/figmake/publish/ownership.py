"""Which text between markers figmake may replace.

It seals what it writes with a digest, unless that has no words to lose, as a number has none.
"""

import hashlib
import html
import re
import unicodedata
from collections import Counter

SEAL = re.compile(r"<!--\s*figmake\s+([0-9a-f]{8})\s*-->")
_TAG = re.compile(r'</?[a-z]+(?:\s+[\w-]+(?:="[^"]*")?)*\s*/?>')
_AUTHORS_ATTRIBUTE = re.compile(r'\b(?:alt|src|href|title|label)="([^"]*)"')
_NUMBER = re.compile(r"\d(?:[eE][-+]?\d)?")
_PLACEHOLDER_WORDS = 3
_PLACEHOLDER_LENGTH = 24


def seal_of(content: str) -> str:
    digest = hashlib.sha256(_essence(content).replace(" ", "").encode(errors="surrogateescape"))
    return f"<!-- figmake {digest.hexdigest()[:8]} -->"


def _essence(content: str) -> str:
    """The text less what formatters and git change: spaces, margins, escapes and table rules."""
    text = re.sub(r"(?m)^[ \t>]*(?:\.\.(?= |$)|[-:| ]+$)?", "", re.sub(r"\r\n?", "\n", content))
    text = unicodedata.normalize("NFC", html.unescape(text))
    return " ".join(text.translate({ord("_"): "*", ord("|"): " ", ord("\\"): ""}).split())


def needs_seal(content: str) -> bool:
    return bool(foreign_words(content, ""))


def says_the_same(old: str, new: str) -> bool:
    """Whether sealing is all that `old` lacks, as in an article from before seals."""
    texts = (_visible(SEAL.sub("", text)).split() for text in (old, new))
    return old == new or (not SEAL.search(old) and next(texts) == next(texts))


def foreign_words(old: str, new: str) -> list[str]:
    """The words that would be lost with `old`, if they cannot be shown to be ours."""
    seals, content = SEAL.findall(old), SEAL.sub("", old)
    if (len(seals) == 1 and seals[0] in seal_of(content)) or _is_placeholder(content):
        return []
    if seals:  # so any edit is the author's, be it only a digit or a sign
        tokens = (
            Counter(re.findall(r"\w+|\S", _essence(SEAL.sub("", text)))) for text in (old, new)
        )
        return list(next(tokens) - next(tokens))
    return list(Counter(_words(content)) - Counter(_words(new)))


def _is_placeholder(content: str) -> bool:
    """Such as "TODO" or "figure goes here", but not "168 times"."""
    words, text = _words(content), "".join(content.replace(">", "").split())
    count = sum(len(word) if unicodedata.east_asian_width(word[0]) == "W" else 1 for word in words)
    is_short = count <= _PLACEHOLDER_WORDS and len(text) <= _PLACEHOLDER_LENGTH
    return is_short and not (words and _NUMBER.search(text))


def _words(content: str) -> list[str]:
    text = _NUMBER.sub(" ", _visible(content))
    return "".join(sign if sign.isalpha() else " " for sign in text).split()


def _visible(content: str) -> str:
    text = _TAG.sub(lambda tag: f" {' '.join(_AUTHORS_ATTRIBUTE.findall(tag[0]))} ", content)
    return unicodedata.normalize("NFC", html.unescape(text))
