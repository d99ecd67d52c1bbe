"""Answers that are slow to work out, and facts about this clone, kept in `.figmake/`."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from figmake.project.files import digest_of, replacing
from figmake.project.layout import cache_folder


class Memo:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = f"{root}/.figmake/hashes"

    def note(self, fact: object) -> None:
        self.recall(fact, lambda: "yes")

    def knows(self, fact: object) -> bool:
        return os.path.exists(f"{self._folder}/{digest_of(fact)}")

    def recall(self, question: object, answer: Callable[[], str]) -> str:
        name = digest_of(question)
        with suppress(OSError), open(f"{self._folder}/{name}", "rb") as note:
            if known := note.read():  # a crash may have left it empty
                return known.decode()
        text = answer()
        # The project may be read-only.
        with suppress(OSError), replacing(cache_folder(self._root, "hashes") / name) as draft:
            draft.write_bytes(text.encode())
        return text
