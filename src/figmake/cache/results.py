"""A project's results in its own cache folder and in the shared one."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from figmake.cache.store import Store
from figmake.errors import FigmakeError
from figmake.project.files import digest_of, stays_below
from figmake.project.layout import Project, original_root
from figmake.project.records import Record, parse_record

SHARED_VARIABLE = "FIGMAKE_CACHE"


@dataclass(frozen=True)
class Result:
    """What one run left. It may lack what was not committed, if it was cached from a clone."""

    record: Record
    written: dict[str, str]  # the SHA-256 of each file, by its real path
    arrays: str | None  # their SHA-256, which differs from the record's if they do by rounding

    @property
    def size(self) -> int:
        return len(self.written) + bool(self.arrays)


class ResultCache:
    def __init__(self, project: Project) -> None:
        self._project = project
        root = original_root(project.root)
        shared = os.environ.get(SHARED_VARIABLE, project.config.cache)
        folders = [
            root / ".figmake" / "cache",
            *([root / os.path.expanduser(shared)] if shared else []),
        ]
        self.stores = [Store(folder, int(project.config.cache_gb * 2**30)) for folder in folders]
        self._broken: set[Store] = set()

    def results(self, name: str, settings: Mapping[str, str]) -> Iterator[Result]:
        """The cached results of a step with these settings, the last used first."""
        for store in self.stores:
            entries = store.entries(digest_of([name, settings]))
            yield from filter(None, (_read(self._project, store, entry, name) for entry in entries))

    def result_of(self, name: str, record: Record) -> Result | None:
        """The most complete cached result that has this very record."""
        found = (
            _read(self._project, store, _entry(store, name, record), name) for store in self.stores
        )
        return max(filter(None, found), key=lambda result: result.size, default=None)

    def holds(self, digest: str) -> bool:
        return any(store.holds(digest) for store in self.stores)

    def fetch(self, digest: str, target: Path) -> bool:
        return any(store.fetch(digest, target) for store in self.stores)

    def put(self, name: str, result: Result, files: Mapping[str, Path]) -> None:
        """Store a result, with `files` by their SHA-256. An unwritable cache fails no build."""
        data = vars(result) | {"record": json.loads(result.record.serialised())}
        for store in self.stores:
            entry = _entry(store, name, result.record)
            known = _read(self._project, store, entry, name)
            try:
                if known and known.size >= result.size and all(map(store.holds, files)):
                    store.note_use(entry)
                elif store not in self._broken:
                    store.put(entry, data, files)
            except OSError as error:
                self._broken.add(store)
                print(
                    f"note: {name} is not cached in {store.folder.parent}: {error.strerror}",
                    file=sys.stderr,
                )

    def trim(self) -> None:
        for store in self.stores:
            store.trim()


def _entry(store: Store, name: str, record: Record) -> Path:
    return store.entry_path(digest_of([name, record.settings]), digest_of(vars(record)))


def _read(project: Project, store: Store, entry: Path, name: str) -> Result | None:
    """An entry's result. None if it is damaged, a later figmake's, or leads out of the project."""
    with suppress(KeyError, TypeError, AttributeError, FigmakeError):
        data = store.read(entry)["data"]
        record = parse_record(project, json.dumps(data["record"]).encode(), name)
        written = {str(path): str(digest) for path, digest in data["written"].items()}
        if record and all(map(stays_below, written)):
            return Result(record, written, data["arrays"] and str(data["arrays"]))
    return None
