"""Find the files that a word in a script, or in a file that it reads, may stand for.

Each file that Python opened explains the word that fits it best, and a pattern which is explained
stands for no other file.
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
from figmake.trace.spellings import words_in

# Names in a file are looked for in this much of each of its ends, and in all files together.
_END_BYTES = 8 << 20
_SEARCHED_BYTES = 64 << 20
_FOLDER_DEPTH = 3  # how many spellings may be joined to make a folder
_SMALL_FILE = 64 << 10
_COMMENT = re.compile(rb"#[ \t][^\n]*")
_SUFFIX = re.compile(rb"\.[A-Za-z][A-Za-z0-9]{1,8}")
_STEM_REVERSED = re.compile(rb"[\w./~*-]{1,255}")
_ENOUGH_TO_GO_BY = re.compile(r"\.[A-Za-z]\w*$|\w/|\w{3}")
_WILDCARD = re.compile(r"[*?]|\[[\w!-]+]")
# A file that lists more than this, and of which Python opened one, is an index.
_MOST_NAMED = 20


class Resolver:
    def __init__(self, scope: Scope, starts: Iterable[str], opened: Collection[str]) -> None:
        """`starts` are the folders from which a path may begin. `opened` were read or written."""
        self._scope = scope
        self._starts = list(starts)
        self.folders: dict[str, None] = {}  # those that the words spell out
        self.words_in_files: set[str] = set()
        self._opened = opened
        self._names_in = cache(_names_in)
        self._room = _SEARCHED_BYTES

    def spelt_in(self, words: Collection[str], working_folders: Collection[str]) -> Iterator[str]:
        """The files and patterns that these words may stand for, each escaped as a pattern."""
        words = {_without_unknown_start(os.path.expanduser(word)) for word in words}
        literals = {word for word in words if "*" not in word and re.search(r"\w|\.\.", word)}
        for _ in range(_FOLDER_DEPTH):
            paths = [path for word in literals for path in self._find(word, self._bases)]
            self.folders |= dict.fromkeys(filter(os.path.isdir, paths))
        patterns = {
            word for word in words if _WILDCARD.search(word) and _ENOUGH_TO_GO_BY.search(word)
        }
        explained = self._explained(literals, patterns)
        for word in literals:
            paths = self._find(
                word, [*working_folders, *self.folders] if word in explained else self._bases
            )
            yield from (
                glob.escape(p) for p in paths if p not in self._opened and os.path.isfile(p)
            )
        for word in patterns - explained:
            yield from self._patterns(word, self._bases)

    def folders_named(self, words: Collection[str]) -> list[str]:
        """The folders that these words name, and in which Python opened nothing."""
        paths = {
            path
            for word in words
            if re.search(r"\w", word)
            for path in self._find(word, self._starts)
        }
        folders = (
            path
            for path in paths
            if os.path.isdir(path) and not any(start.startswith(path) for start in self._starts)
        )
        return [
            one
            for one in folders
            if not any(
                path.startswith(one + os.sep) for path in self._opened if os.path.isfile(path)
            )
        ]

    def named_in(self, file: str) -> list[str]:
        """Patterns for what this file names, as a database's view or an HDF5 external link does."""
        folders, words = [os.path.dirname(file), *self._bases], self._words_of(file)
        found = {path for word in words for path in self._find(word, folders)}
        found = set(filter(os.path.isfile, found - {file}))
        if len(found) > _MOST_NAMED and not found.isdisjoint(self._opened):
            return []
        wild = (word for word in words if "*" in word and re.search(r"\w/|\w\*", word))
        patterns = (
            one
            for word in wild
            if not matching(self._opened, f"*{word}")
            for one in self._patterns(word, folders)
        )
        return [*map(glob.escape, sorted(found)), *sorted(patterns)]

    @property
    def _bases(self) -> list[str]:
        return [*self._starts, *self.folders]

    def _explained(self, literals: set[str], patterns: set[str]) -> set[str]:
        names = {os.path.basename(word) for word in literals}
        opened_names = {os.path.basename(path) for path in self._opened}
        explained = {word for word in literals if os.path.basename(word) in opened_names}
        computed = [path for path in self._opened if os.path.basename(path) not in names]
        best: dict[str, str] = {}
        for word in sorted(patterns, key=lambda word: len(word.rpartition("/")[2].strip("*"))):
            best |= dict.fromkeys(
                matching(computed, f"*{word}"), word.rpartition("/")[2].lstrip("*")
            )
        for word in patterns:
            fits = word.rpartition("/")[2].lstrip("*")
            explained.update(
                word
                for path in matching(computed, f"*{word}")
                if not fits or len(fits) >= len(best[path])
            )
        return explained

    def _find(self, word: str, folders: Iterable[str]) -> list[str]:
        first = word.partition("/")[0]
        if os.path.isabs(word):
            paths = [word]
        else:
            paths = [os.path.join(f, word) for f in folders if first in self._names_in(f)]
        found = (self._scope.locate(path) for path in paths if os.path.exists(path))
        return [p for p in found if not (self._scope.is_ignored(p) or self._scope.is_of_system(p))]

    def _patterns(self, pattern: str, folders: Iterable[str]) -> Iterator[str]:
        if os.path.isabs(pattern):
            yield from [pattern] if not glob.has_magic(pattern.split("/")[1]) else ()
            return
        for folder in folders:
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
        if b"\0" not in content:
            content = _COMMENT.sub(b"", content)
            if len(content) < _SMALL_FILE:
                lines = content.decode(errors="replace").splitlines()
                values = (line.partition(sign)[2].strip() for line in lines for sign in ":=")
                found = {*values, *(word for line in lines for word in words_in(line.strip()))}
                self.words_in_files |= {*found, *lines}
                return {
                    word
                    for word in found
                    if re.search(r"[\w*]\.[A-Za-z]\w*$", word) and word.isprintable()
                }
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
