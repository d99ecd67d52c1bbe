"""The strings in a run's code, arguments, parameters and variables, which hint at inputs."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from figmake.project.files import signature_of
from figmake.trace.events import Events
from figmake.trace.fingerprints import Fingerprints
from figmake.trace.memo import Memo
from figmake.trace.spellings import Spellings, spellings_in, words_in

_TIMES = {"st_mtime", "st_mtime_ns", "st_ctime", "st_ctime_ns", "getmtime", "getctime"}
_REMOTE_TABLE = re.compile(r"(?is)\b(from|join|attach)\b.*\w://")


class Clues:
    """A run's strings, as `texts` and split into `words`, and the `names` that its code uses.

    `by_source` has the texts of each file of code, and those of the config under the key "".
    """

    def __init__(self, events: Events, now: Fingerprints, given: Iterable[str]) -> None:
        self._events = events
        sources = [(key[5:], source) for key, (_, source) in events.code.items()]
        sources += (("", cell.encode()) for cell in events["cell"])
        spellings = [(subject, _spellings(now.memo, source)) for subject, source in sources]
        self.by_source = {"": set(given)}
        for subject, one in spellings:
            self.by_source.setdefault(subject, set()).update(one.texts)
        spelt = {text for texts in self.by_source.values() for text in texts}
        variables = {key[4:] for key in events["input"] if key.startswith("env:")} | spelt
        self.texts = spelt | {now.environment[name] for name in variables & now.environment.keys()}
        self.words = {word for text in self.texts for word in words_in(text)}
        self.names = {name for _, one in spellings for name in one.names}
        self._written = {text for _, one in spellings for text in one.written}

    @property
    def asks_for_times(self) -> bool:
        return not self.names.isdisjoint(_TIMES)

    @property
    def queries_a_server(self) -> bool:
        """Whether the code seems to give DuckDB a URL, to which it connects in compiled code."""
        is_loaded = "duckdb" in self._events.optional_packages
        return is_loaded and any(map(_REMOTE_TABLE.search, self.texts))

    def spells(self, path: str) -> bool:
        return _is_among(path, [*self.words, *self._written])

    def may_write(self, path: str) -> bool:
        """Whether the code gives this file's name to something that writes."""
        return _is_among(path, self._written)


def _is_among(path: str, texts: Iterable[str]) -> bool:
    names = (text.rpartition("/")[2] for text in texts)
    return any(fnmatchcase(os.path.basename(path), name) for name in names if name.strip("*."))


def _spellings(memo: Memo, source: bytes) -> Spellings:
    reader = signature_of(spellings_in.__code__.co_filename)  # an upgrade may see more
    question = [reader, hashlib.sha256(source).hexdigest()]
    return Spellings(*json.loads(memo.recall(question, lambda: json.dumps(spellings_in(source)))))
