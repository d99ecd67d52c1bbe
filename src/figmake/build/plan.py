"""Which steps a build looks at, and which of them may have to run."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from figmake.build.freshness import Freshness
from figmake.errors import FigmakeError, did_you_mean
from figmake.project.files import relative
from figmake.project.layout import Project
from figmake.project.records import read_records

Needs = Mapping[str, tuple[str, ...]]  # by step, each after those that it needs


@dataclass(frozen=True)
class Plan:
    selected: list[str]  # each after those that it needs
    needs: Needs  # those under `needs:`, and those whose files it read when it last ran
    stale: dict[str, list[str]]  # the steps that run for certain, with the reasons
    doubtful: dict[str, list[str]]  # those that run only if something before them comes out anew
    demanded: dict[str, str]  # those that run even though their record verifies, with the reason
    forced: frozenset[str]  # those of them that the cache may not stand in for

    @property
    def pending(self) -> list[str]:
        return [name for name in self.selected if name in self.stale or name in self.doubtful]


@dataclass(frozen=True)
class Earlier:
    """What the earlier rounds of a build have shown."""

    settled: Collection[str] = ()  # have had their turn, and run again only after one they need
    failed: Collection[str] = ()  # those of them that get no other
    needs: Needs = field(default_factory=dict)  # of steps that failed for want of another's file


def make_plan(
    freshness: Freshness,
    targets: Collection[str] = (),
    forced: Collection[str] = (),
    *,
    own_rules: bool = False,
    earlier: Earlier | None = None,
) -> Plan:
    project, earlier = freshness.project, earlier or Earlier()
    needs = needs_of(freshness, earlier.needs)
    selected = with_needs(needs, targets) if targets else list(needs)
    forced = frozenset(forced).intersection(selected)
    named = [
        name
        for name in targets
        if name not in earlier.settled and freshness.lacks_own_results(name)
    ]
    uncommitted = [name for name in selected if freshness.lacks_committed_results(name)]
    demanded = dict.fromkeys([*named, *uncommitted], "its results are not cached")
    demanded = {name: why for name, why in demanded.items() if name not in earlier.settled}
    demanded |= dict.fromkeys(forced, "forced")
    reasons = {
        name: freshness.reasons(project.steps[name])
        for name in selected
        if name not in earlier.settled
    }
    open_steps = [name for name in selected if name not in earlier.failed]
    while True:
        stale = {
            name: reasons.get(name) or [demanded[name]]
            for name in open_steps
            if reasons.get(name) or name in demanded
        }
        doubtful = _doubtful(project, {name: needs[name] for name in open_steps}, stale, own_rules)
        # Arrays that are computed again may come out differently, which casts doubt further on.
        uncached = {
            need: f"{name} needs its results, which are not cached"
            for name in [*stale, *doubtful]
            for need in needs[name]
            if need not in demanded and _lacks_results(freshness, need, name, earlier)
        }
        if not uncached:
            return Plan(selected, needs, stale, doubtful, demanded, forced)
        demanded |= uncached


def _lacks_results(freshness: Freshness, need: str, name: str, earlier: Earlier) -> bool:
    """Whether step `name` may read results of `need` that are not here.

    A clone need not compute the files that a step is not known to read.
    """
    is_declared = need in freshness.project.steps[name].settings.needs
    if is_declared and freshness.lacks_arrays(need):
        return True
    known = [*freshness.lineage.makers(name), *earlier.needs.get(name, ())]
    may_read = need in known or not (
        freshness.record(name) or freshness.project.steps[need].settings.frozen
    )
    return may_read and freshness.lacks_files(need)


def _doubtful(
    project: Project, needs: Needs, stale: Collection[str], own_rules: bool
) -> dict[str, list[str]]:
    doubtful: dict[str, list[str]] = {}
    for name in needs:
        settings = project.steps[name].settings
        causes = [need for need in needs[name] if need in stale or need in doubtful]
        causes += (settings.inputs or ()) if own_rules else ()
        if causes and name not in stale and not settings.frozen:
            doubtful[name] = causes
    return doubtful


def needs_of(freshness: Freshness, seen: Needs | None = None) -> Needs:
    """The steps that each step must follow: its `needs`, and those whose files it read.

    Steps may read each other's files, so an order that would close a cycle is left out.
    """
    steps = freshness.project.steps
    needs = {name: step.settings.needs for name, step in steps.items()}
    for name in steps:
        for maker in [*freshness.lineage.makers(name), *(seen or {}).get(name, ())]:
            if maker not in needs[name] and name not in _reached(needs, [maker]):
                needs[name] += (maker,)
    if all(needs[name] == step.settings.needs for name, step in steps.items()):
        return needs
    return {name: needs[name] for name in TopologicalSorter(needs).static_order()}


def with_needs(needs: Needs, names: Iterable[str]) -> list[str]:
    return list(filter(_reached(needs, names).__contains__, needs))


def _reached(needs: Needs, names: Iterable[str]) -> set[str]:
    waiting, reached = list(names), set()
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += needs[name]
    return reached


def steps_of_target(project: Project, target: str) -> list[str]:
    """The steps that a name, the path of a script or the path of an output stands for."""
    target = unicodedata.normalize("NFC", target)
    if members := project.members(target):
        return members
    assets = project.config.assets
    places = [os.path.abspath(target), os.path.realpath(target), str(project.root / target)]
    paths = {relative(place, project.root) for place in places}
    if found := [name for name, step in project.steps.items() if step.script in paths]:
        return found
    for name, record in read_records(project).items():
        if target in record.assets or not paths.isdisjoint(
            [*map(project.output_name, record.assets), *record.written]
        ):
            return [name]
    # An asset that was never built is taken to bear the name of its scene.
    scenes = [
        name for name in project.steps if any(p.startswith(f"{assets}/{name}.") for p in paths)
    ]
    return sorted(scenes, key=len)[-1:]


def resolve_targets(project: Project, targets: Iterable[str]) -> list[str]:
    names = []
    for target in targets:
        if not (found := steps_of_target(project, target)):
            files = (file for record in read_records(project).values() for file in record.assets)
            hint = did_you_mean(target, [*project.steps, *map(project.output_name, files)])
            raise FigmakeError(f"'{target}' is no scene, experiment or asset.{hint}")
        names += found
    return names
