"""Which step wrote each file, and so which steps must come before which."""

import glob
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from figmake.project.concealing import canonical, is_concealed
from figmake.project.layout import Project
from figmake.project.records import Record
from figmake.trace.fingerprints import PATH_KINDS, PATTERN_KINDS


class Output(NamedTuple):
    step: str
    path: str  # below the root, as its record gives it


class Lineage:
    def __init__(self, project: Project, records: Mapping[str, Record]) -> None:
        self._records = records
        self._at: dict[str, list[Output]] = defaultdict(list)
        self._below: dict[str, list[Output]] = defaultdict(list)
        for step, record in records.items():
            for path in [*record.written, *record.logs, *map(project.output_name, record.assets)]:
                parts = canonical(path).split("/")
                self._at["/".join(parts)].append(Output(step, path))
                for depth in range(len(parts)):
                    self._below["/".join(parts[:depth])].append(Output(step, path))

    def is_shared(self, step: str, path: str) -> bool:
        """Whether another step writes this file too, so that it holds what the last one left."""
        return any(output.step != step for output in self._at.get(canonical(path), ()))

    def outputs_in(self, key: str) -> list[Output]:
        """The outputs of steps that this input is, matches or lists."""
        kind, _, subject = key.partition(":")
        if kind not in PATH_KINDS or kind == "cache":
            return []
        if kind in PATTERN_KINDS:
            return list(self._matching(subject))
        if kind in ("folder", "tree"):
            return list(
                self._matching(f"{glob.escape(subject)}/{'*' if kind == 'folder' else '**'}")
            )
        return self._at.get(canonical(subject), [])

    def outputs_below(self, folder: str) -> list[Output]:
        return self._below.get(canonical(folder), [])

    def makers(self, step: str) -> list[str]:
        """The other steps whose outputs this one read when it last ran."""
        inputs = self._records[step].inputs if step in self._records else {}
        found = {key[8:] for key in inputs if key.startswith("outputs:")}
        outputs = (output for key in inputs for output in self.outputs_in(key))
        found |= {maker for maker, path in outputs if not self.is_shared(maker, path)}
        return sorted(found - {step} & self._records.keys())

    def is_read(self, step: str, path: str) -> bool:
        return Output(step, path) in self._read

    @cached_property
    def _read(self) -> set[Output]:
        keys = ((name, key) for name, record in self._records.items() for key in record.inputs)
        return {one for name, key in keys for one in self.outputs_in(key) if one.step != name}

    def _matching(self, pattern: str) -> Iterator[Output]:
        parts = pattern.removeprefix("./").split("/")
        fixed = list(takewhile(lambda part: not glob.has_magic(part), parts))
        if fixed == parts:
            yield from self._at.get(canonical("/".join(parts)), ())
            return
        rest = "/".join(parts[len(fixed) :])
        for output in self._below.get(canonical("/".join(fixed)) if fixed else "", ()):
            tail = output.path.split("/", len(fixed))[-1]
            is_level = "**" in rest or tail.count("/") == rest.count("/")
            if is_level and (is_concealed(tail) or fnmatchcase(tail, rest.replace("**/", "*"))):
                yield output
