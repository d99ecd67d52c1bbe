"""Find the files that a word in a script, or in a file that it reads, may stand for.

A spelling is passed over if we saw what it was for, which is when Python opened a file so named.
"""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import filter as matching
from functools import cache

from figmake.trace.fingerprints import LITTER
from figmake.trace.scope import Scope

# Names in a file are looked for in this much of each of its ends, and in all files together.
_END_BYTES = 8 << 20
_SEARCHED_BYTES = 64 << 20
_FOLDER_DEPTH = 3  # how many spellings may be joined to make a folder
_COMMENT = re.compile(rb"#[ \t][^\n]*")
_SUFFIX = re.compile(rb"\.[A-Za-z][A-Za-z0-9]{1,8}")
_STEM_REVERSED = re.compile(rb"[\w./~-]{1,255}")
_ENOUGH_TO_GO_BY = re.compile(r"\.[A-Za-z]\w*$|\w/|\w{3}")


class Resolver:
    def __init__(self, scope: Scope, starts: Iterable[str], opened: Collection[str]) -> None:
        """`starts` are the folders from which a path may begin. `opened` were read or written."""
        self._scope = scope
        self._folders = dict.fromkeys(starts)
        self._opened = opened
        self._names_in = cache(_names_in)
        self._room = _SEARCHED_BYTES

    def spelt_in(self, words: Collection[str], working_folders: Collection[str]) -> Iterator[str]:
        """The files and patterns that these words may stand for, each escaped as a pattern."""
        words = {_without_unknown_start(os.path.expanduser(word)) for word in words}
        literals = {word for word in words if "*" not in word and re.search(r"\w|\.\.", word)}
        for _ in range(_FOLDER_DEPTH):
            paths = [path for word in literals for path in self._find(word, self._folders)]
            self._folders |= dict.fromkeys(filter(os.path.isdir, paths))
        opened_names = {os.path.basename(path) for path in self._opened}
        for word in literals:
            is_explained = os.path.basename(word) in opened_names
            paths = self._find(word, working_folders if is_explained else self._folders)
            yield from (
                glob.escape(p) for p in paths if p not in self._opened and os.path.isfile(p)
            )
        spelt_names = {os.path.basename(word) for word in literals}
        computed = [path for path in self._opened if os.path.basename(path) not in spelt_names]
        for word in words - literals:
            pattern = glob.escape(word).replace("[*]", "*")
            if _ENOUGH_TO_GO_BY.search(word) and not matching(computed, f"*{pattern}"):
                yield from self._patterns(pattern)

    def named_in(self, file: str) -> list[str]:
        """The files that this one names, as a database's view or an external link of HDF5 does."""
        folders = [os.path.dirname(file), *self._folders]
        found = {path for word in self._words_of(file) for path in self._find(word, folders)}
        found = set(filter(os.path.isfile, found - {file}))
        return sorted(found) if found.isdisjoint(self._opened) else []

    def _find(self, word: str, folders: Iterable[str]) -> list[str]:
        first = word.partition("/")[0]
        if os.path.isabs(word):
            paths = [word]
        else:
            paths = [os.path.join(f, word) for f in folders if first in self._names_in(f)]
        found = (self._scope.locate(path) for path in paths if os.path.exists(path))
        return [p for p in found if not (self._scope.is_ignored(p) or self._scope.is_of_system(p))]

    def _patterns(self, pattern: str) -> Iterator[str]:
        if os.path.isabs(pattern):
            yield from [pattern] if not glob.has_magic(pattern.split("/")[1]) else ()
            return
        for folder in self._folders:
            if matching(self._names_in(folder), pattern.partition("/")[0]):
                yield os.path.normpath(os.path.join(glob.escape(folder), pattern))

    def _words_of(self, file: str) -> set[str]:
        if self._room <= 0:
            return set()
        content = b""
        with suppress(OSError), open(file, "rb") as stream:
            content = stream.read(_END_BYTES)
            stream.seek(max(len(content), os.path.getsize(file) - _END_BYTES))
            content += stream.read()
        self._room -= len(content)
        content = content if b"\0" in content else _COMMENT.sub(b"", content)
        words = set()
        for suffix in _SUFFIX.finditer(content):
            before = content[max(0, suffix.start() - 255) : suffix.start()]
            if stem := _STEM_REVERSED.match(before[::-1]):
                words.add((stem[0][::-1] + suffix[0]).decode())
        # In binary data, the byte before or after a name may look like a part of it.
        return {form for word in words for form in (word, word[1:], word[:-1], word[1:-1])}


def _without_unknown_start(word: str) -> str:
    return re.sub(r"^(\*/|\./)+", "", word.replace(os.sep, "/"))


def _names_in(folder: str) -> set[str]:
    with suppress(OSError):
        return {"..", ".", *os.listdir(folder)} - LITTER
    return set()
