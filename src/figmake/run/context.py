"""The running script's side of its task: what `import figmake` reads and fills."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError
from figmake.project.environment import TASK_VARIABLE
from figmake.project.files import digest_of
from figmake.project.manifest import Table, Value
from figmake.run.randomness import Randomness
from figmake.run.tables import to_table
from figmake.run.task import Task, Upstream
from figmake.run.values import (
    Namespace,
    flatten,
    from_value,
    nest,
    to_value,
    with_attributes,
)


class Context:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.params: Namespace = with_attributes(task.step.settings.params)
        self.randomness = Randomness(task.start)
        self.note_input: Callable[[str, str], object] = lambda key, fingerprint: None
        self.values: dict[str, Value] = {}
        self.tables: dict[str, Table] = {}
        self._stored: dict[str, dict[str, Any]] = {}
        self._built: set[str] = set()

    @property
    def arrays(self) -> dict[str, Any]:
        return {key: array for parts in self._stored.values() for key, array in parts.items()}

    def colors(self) -> Namespace:
        options = self.task.capture
        self.note_input(f"colors:{options.theme or 'light'}", digest_of(options.colors))
        return Namespace(options.colors)

    def results(self, name: str) -> Namespace:
        """The results of a needed step. A sweep's are nested by label, one level for each key."""
        from figmake.run.arrays import read_arrays

        step, known = self.task.step, self._upstream(name)
        if name not in step.settings.needs:
            if not (members := [one.step for one in known.values() if one.step.sweep == name]):
                raise FigmakeError(f"Add '{name}' to the `needs:` of '{step.sweep or step.name}'.")
            tree = Namespace()
            for member in members:
                level = reduce(
                    lambda up, key: dict.setdefault(up, key, Namespace()), member.labels[:-1], tree
                )
                level[member.labels[-1]] = self.results(member.name)
            return tree
        self.note_input(f"result:{name}", (upstream := known[name]).fingerprint)
        values = {key: from_value(value) for key, value in upstream.values.items()}
        return nest(values | (read_arrays(upstream.arrays) if upstream.arrays else {}))

    def record(self, values: Mapping[str, Any]) -> None:
        self.values.update({name: to_value(name, value) for name, value in flatten(values)})

    def table(self, name: str, rows: Any, formats: Mapping[Any, str]) -> None:
        self.tables[name] = to_table(name, rows, formats)

    def store(self, arrays: Mapping[str, Any]) -> None:
        from figmake.run.arrays import to_arrays

        for name, value in flatten(arrays):
            self._stored[name] = to_arrays(name, value)

    def _upstream(self, name: str) -> dict[str, Upstream]:
        needs = [
            need for need in self.task.step.settings.needs if f"{need}-".startswith(f"{name}-")
        ]
        if self.task.in_build or self._built.issuperset(needs):
            return self.task.upstream
        import subprocess

        from figmake.run.processes import python_command

        # Run by hand, nothing has seen to it that the step's needs are up to date.
        command = python_command("figmake", "build", "--", *needs)
        if subprocess.run(command, cwd=self.task.root, stdout=sys.__stderr__).returncode:
            raise FigmakeError(f"'{name}' could not be built.")
        self._built.update(needs)
        self.task = replace(
            self.task, upstream=Task.of_script(self.task.root / self.task.step.script).upstream
        )
        return self.task.upstream


_active: Context | None = None


def activate(context: Context) -> Context:
    global _active
    _active = context
    return context


def current() -> Context:
    if not _active and TASK_VARIABLE in os.environ:  # started by a step, with another PYTHONPATH
        from figmake.run.observer import observe_worker

        observe_worker()
    if _active:
        return _active
    # Jupyter tells a kernel which notebook it serves.
    unnamed = os.environ.get("JPY_SESSION_NAME") or "interactive.py"
    script = Path(getattr(sys.modules["__main__"], "__file__", unnamed))
    return activate(Context(Task.of_script(script)))
