"""Warn before steps run again only because what is installed has changed."""

import sys

from figmake.build.freshness import Freshness
from figmake.build.plan import Plan
from figmake.project.records import LIBRARY_KINDS
from figmake.trace.fingerprints import ABSENT
from figmake.trace.libraries import version_in

_STEPS_NAMED = 5


def advise(freshness: Freshness, plan: Plan) -> None:
    steps = []
    changes: dict[str, None] = {}
    recorded: dict[str, str] = {}
    for name in (name for name in plan.stale if name not in plan.forced):
        if record := freshness.record(name):
            changed = freshness.changed_inputs(freshness.project.steps[name], record)
            if changed and all(key.startswith(LIBRARY_KINDS) for key in changed):
                steps.append(name)
                changes |= dict.fromkeys(changed.values())
                recorded |= {key: version_in(record.inputs[key]) for key in changed}
    if not steps:
        return
    names = ", ".join(steps[:_STEPS_NAMED]) + f" and {len(steps) - _STEPS_NAMED:,} more" * (
        len(steps) > _STEPS_NAMED
    )
    lines = [f"note: only a library's version makes {names} run again: {'; '.join(changes)}."]
    if remedies := _remedies(freshness, recorded):
        lines.append(
            f"      To match the recorded versions instead, stop and run: {' && '.join(remedies)}"
        )
    if "library:python" in recorded:
        lines.append(f"      The records were made with Python {recorded['library:python']}.")
    print(*lines, sep="\n", file=sys.stderr, flush=True)


def _remedies(freshness: Freshness, recorded: dict[str, str]) -> list[str]:
    """The pip commands that would restore the recorded versions.

    figmake is left out, since it is not on PyPI, as is a package that differs only in its files.
    """
    from shlex import join

    versions = {
        key.partition(":")[2]: version
        for key, version in sorted(recorded.items())
        if key not in ("library:python", "library:figmake")
        and not key.startswith(("package:", "program:"))
        and version != version_in(freshness.fingerprints[key])
    }
    pins = [f"{name}=={version}" for name, version in versions.items() if version != ABSENT]
    extra = [name for name, version in versions.items() if version == ABSENT]
    commands = {"install": pins, "uninstall": extra}
    return [join(["pip", verb, *words]) for verb, words in commands.items() if words]
