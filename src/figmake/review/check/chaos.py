"""Find the steps in which another machine's rounding has grown into another result.

A step with a `tolerance` says that it is chaotic. If it comes out differently although nobody
edited anything that leads to it, the pictures drawn from it cannot be compared, and its values
stand in for them. After any edit they are compared as usual.
"""

from collections.abc import Mapping

from figmake.project.layout import Project
from figmake.project.records import LIBRARY_KINDS, Record


def unedited_steps(
    project: Project, before: Mapping[str, Record], after: Mapping[str, Record]
) -> set[str]:
    """The steps whose code, data and settings are as committed, as are those of all they need."""
    unedited: set[str] = set()
    for name, step in project.steps.items():
        old, new = before.get(name), after.get(name)
        if old and new and _same_sources(old, new) and unedited.issuperset(step.settings.needs):
            unedited.add(name)
    return unedited


def diverged_steps(
    project: Project, before: Mapping[str, Record], after: Mapping[str, Record]
) -> set[str]:
    unedited = unedited_steps(project, before, after)
    diverged: set[str] = set()
    for name, step in project.steps.items():
        if name in unedited:
            old, new = before[name], after[name]
            differs = (old.arrays, old.values, old.tables) != (new.arrays, new.values, new.tables)
            if (step.settings.tolerance and differs) or diverged.intersection(step.settings.needs):
                diverged.add(name)
    return diverged


def _same_sources(old: Record, new: Record) -> bool:
    def sources(record: Record) -> dict[str, str]:
        inputs = record.inputs.items()
        return {
            key: mark
            for key, mark in inputs
            if not key.startswith((*LIBRARY_KINDS, "result:", "outputs:"))
        }

    return not new.untracked and old.settings == new.settings and sources(old) == sources(new)
