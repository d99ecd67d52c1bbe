"""Tell which steps and pictures have only been given another name."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import product

from figmake.project.layout import Project
from figmake.project.manifest import Manifest
from figmake.project.records import read_record, recorded_names

_ALIKE = 0.6  # of two scripts' lines
_MOST_PAIRS = 10_000


def scripts_of(project: Project, name: str) -> list[str]:
    """The paths of the code that a step ran, helpers included."""
    keys = record.inputs if (record := read_record(project, name)) else ()
    return [key.partition(":")[2] for key in keys if key.startswith(("code:", "cells:"))]


def renamed_steps(
    old: Project, new: Project, extract: Callable[[set[str]], None]
) -> dict[str, str]:
    """Map renamed steps' old names to their new ones. `extract` checks out files of `old`."""
    before, after = set(recorded_names(old)), set(recorded_names(new))
    gone = {name: scripts_of(old, name) for name in sorted(before - after)}
    come = [name for name in sorted(after - before) if name in new.steps]
    if not 0 < len(gone) * len(come) <= _MOST_PAIRS:
        return {}
    extract({path for paths in gone.values() for path in paths})

    def likeness(was: str, now: str) -> float:
        step, best = new.steps[now], 0.0
        if step.labels and not was.endswith("-" + "-".join(step.labels)):
            return best
        for path in gone[was]:
            with suppress(OSError):
                lines = (old.root / path).read_bytes().splitlines()
                others = (new.root / step.script).read_bytes().splitlines()
                best = max(best, SequenceMatcher(None, lines, others).ratio())
        return best

    scored = ((likeness(*pair), *pair) for pair in product(gone, come))
    return _one_to_one(pair for score, *pair in sorted(scored, reverse=True) if score >= _ALIKE)


def renamed_pictures(before: Manifest, after: Manifest, steps: dict[str, str]) -> dict[str, str]:
    """Map old picture names to new: those that follow a renamed step, or keep a file's bytes."""
    olds, news = ({asset.picture for asset in one.assets.values()} for one in (before, after))
    by_hash = {a.sha256: a.picture for a in after.assets.values() if a.picture not in olds}
    gone = [asset for asset in before.assets.values() if asset.picture not in news]
    pairs = [
        *([a.picture, a.picture.replace(a.scene, steps.get(a.scene, a.scene), 1)] for a in gone),
        *([asset.picture, by_hash.get(asset.sha256, "")] for asset in gone),
    ]
    return _one_to_one(pair for pair in pairs if pair[1] in news and pair[1] not in olds)


def with_new_names(manifest: Manifest, steps: dict[str, str]) -> Manifest:
    def renamed(name: str) -> str:
        step = next((step for step in steps if name.startswith(f"{step}.")), "")
        return steps.get(step, "") + name.removeprefix(step)

    return Manifest(
        manifest.assets,
        {renamed(name): value for name, value in manifest.values.items()},
        {renamed(name): table for name, table in manifest.tables.items()},
    )


def _one_to_one(pairs: Iterable[list[str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    taken = set()
    for was, now in pairs:
        if was not in found and now not in taken:
            found[was] = now
            taken.add(now)
    return found
