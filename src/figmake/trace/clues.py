"""What a run's code, arguments, parameters and variables spell out, taken together."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator

from figmake.project.files import signature_of
from figmake.trace.events import Events
from figmake.trace.fingerprints import Fingerprints
from figmake.trace.memo import Memo
from figmake.trace.spellings import Spellings, spellings_in, words_in

_TIMES = {"st_mtime", "st_mtime_ns", "st_ctime", "st_ctime_ns", "getmtime", "getctime"}
_AFFIX = re.compile(r"(?<!\w)(?:[^\W_]\w*_|_\w*[^\W_])(?!\w)")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_]+")
_REMOTE_TABLE = re.compile(r"(?is)\b(from|join|attach)\b.*\w://")


class Clues:
    def __init__(self, events: Events, now: Fingerprints, given: Iterable[str]) -> None:
        self._events = events
        sources = [
            *(source for _, source in events.code.values()),
            *map(str.encode, events["cell"]),
        ]
        spellings = [_spellings(now.memo, source) for source in sources]
        variables = (key[4:] for key in events["input"] if key.startswith("env:"))
        values = (now.environment.get(name, "") for name in variables)
        self.names = {name for one in spellings for name in one.names}
        self.texts = {*given, *values, *(text for one in spellings for text in one.texts)}
        self.words = {word for text in self.texts for word in words_in(text)}

    @property
    def asks_for_times(self) -> bool:
        return not self.names.isdisjoint(_TIMES)

    @property
    def queries_a_server(self) -> bool:
        """DuckDB connects in compiled code."""
        is_loaded = "duckdb" in self._events.optional_packages
        return is_loaded and any(map(_REMOTE_TABLE.search, self.texts))

    def variables(self) -> Iterator[str]:
        """The inputs for variables that were read in bulk, or by a library."""
        yield from (f"env:{name}" for name in self._events["variable"] & self.words)
        sweepers = self._events["swept"]
        patterns = [_AFFIX] * bool(sweepers) + [_CAPITALS] * ("user" in sweepers)
        fragments = {part for one in patterns for text in self.texts for part in one.findall(text)}
        if "user" in sweepers and self.names & {"lower", "casefold"}:
            fragments.update(text for text in self.texts if text.isidentifier() and len(text) > 2)
        if fragments:
            yield f"variables:{','.join(sorted({*map(str.upper, fragments)}))}"


def _spellings(memo: Memo, source: bytes) -> Spellings:
    reader = signature_of(spellings_in.__code__.co_filename)  # an upgrade may see more
    question = [reader, hashlib.sha256(source).hexdigest()]
    return Spellings(*json.loads(memo.recall(question, lambda: json.dumps(spellings_in(source)))))
