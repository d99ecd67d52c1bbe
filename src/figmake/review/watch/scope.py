"""How much of a project a save can have affected."""

import os
from collections.abc import Collection, Mapping

from figmake.build.freshness import Freshness
from figmake.build.plan import needs_of
from figmake.build.session import Outcome
from figmake.project.layout import Project
from figmake.project.records import read_records


def steps_to_build(
    project: Project, saved: Collection[str], failures: Mapping[str, Outcome]
) -> list[str] | None:
    """The steps that saving these files concerns, or None if it might be any.

    A build skips fresh steps by itself. This spares the others too: a failed step, or one that
    always runs, is not run again because some other script was saved.
    """
    scripts = {
        step.name: os.path.normpath(project.root / step.script) for step in project.steps.values()
    }
    if not set(scripts.values()) >= set(saved):
        return None
    edited = [project.steps[name] for name, path in scripts.items() if path in saved]
    records = read_records(project) if edited else {}
    if any(step.name not in records and step.name not in failures for step in edited):
        return None  # a new script, which another may have looked for
    keys = {f"{kind}:{step.script}" for step in edited for kind in ("code", "cells", "file")}
    affected = {step.name for step in edited}
    for name in (needs := needs_of(Freshness(project))):
        read = [*(records[name].inputs if name in records else ())]
        read += failures[name].inputs if name in failures else ()
        if not keys.isdisjoint(read) or not affected.isdisjoint(needs[name]):
            affected.add(name)
    return sorted(affected)
