"""The running script's side of its task: what `import figmake` reads and fills."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError
from figmake.project.environment import TASK_VARIABLE
from figmake.project.files import digest_of
from figmake.project.manifest import Table, Value
from figmake.run.randomness import Randomness
from figmake.run.task import Task, Upstream
from figmake.run.values import (
    Namespace,
    flatten,
    from_value,
    nest,
    to_table,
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
        self.arrays: dict[str, Any] = {}

    def colors(self) -> Namespace:
        options = self.task.capture
        self.note_input(f"colors:{options.theme or 'light'}", digest_of(options.colors))
        return Namespace(options.colors)

    def results(self, name: str) -> Namespace:
        from figmake.run.arrays import read_arrays

        step = self.task.step
        if name not in step.settings.needs:
            raise FigmakeError(f"Add '{name}' to the `needs:` of '{step.name}' in config.yaml.")
        upstream = self._upstream(name)
        self.note_input(f"result:{name}", upstream.fingerprint)
        values = {key: from_value(value) for key, value in upstream.values.items()}
        return nest(values | (read_arrays(upstream.arrays) if upstream.arrays else {}))

    def record(self, values: Mapping[str, Any]) -> None:
        self.values.update({name: to_value(name, value) for name, value in flatten(values)})

    def table(
        self, name: str, rows: Iterable[Mapping[str, Any]], formats: Mapping[str, str]
    ) -> None:
        self.tables[name] = to_table(name, rows, formats)

    def store(self, arrays: Mapping[str, Any]) -> None:
        from figmake.run.arrays import to_array

        self.arrays.update({name: to_array(name, value) for name, value in flatten(arrays)})

    def _upstream(self, name: str) -> Upstream:
        if self.task.in_build:
            return self.task.upstream[name]
        import subprocess

        from figmake.run.processes import python_command

        # Run by hand, nothing has seen to it that the step's needs are up to date.
        command = python_command("figmake", "build", "--", name)
        if subprocess.run(command, cwd=self.task.root, stdout=sys.__stderr__).returncode:
            raise FigmakeError(f"'{name}' could not be built.")
        return Task.of_script(self.task.root / self.task.step.script).upstream[name]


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
    script = Path(getattr(sys.modules["__main__"], "__file__", "interactive.py"))
    return activate(Context(Task.of_script(script)))
