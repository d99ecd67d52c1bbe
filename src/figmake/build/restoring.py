"""Restore from the cache before anything is scheduled, which spares Snakemake's start."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from figmake.build.freshness import Freshness
from figmake.build.plan import Plan
from figmake.build.session import Outcome, Session
from figmake.project.layout import Project


def restore_step(freshness: Freshness, plan: Plan, name: str, reasons: list[str]) -> Outcome | None:
    from figmake.build.delivery import Delivery

    if name in plan.forced:
        return None
    started = time.monotonic()
    with _work_folder(freshness.project) as folder:
        delivery = Delivery(freshness, freshness.project.steps[name], folder)
        if not delivery.restore(whole=name in plan.demanded):
            return None
    return Outcome(
        name, "restored", reasons, notes=delivery.notes, seconds=time.monotonic() - started
    )


def restore_pending(
    freshness: Freshness,
    names: Collection[str],
    forced: Collection[str],
    tell: Callable[[Outcome], object],
) -> Session:
    """Restore what the cache has of the pending steps, and return a session for the rest.

    A step is restored only once all before it are settled.
    """
    project, tried = freshness.project, set()
    while True:
        session = Session.planned(project, freshness, names, forced)
        plan, is_changed = session.plan, False
        waiting: set[str] = set()
        for name in plan.pending:
            step, attempt = project.steps[name], (name, name in plan.demanded)
            is_ready = waiting.isdisjoint(plan.needs[name]) and not (
                session.own_rules and step.settings.inputs
            )
            reasons = freshness.reasons(step) if is_ready else []
            if is_ready and attempt not in tried and (reasons or name in plan.demanded):
                tried.add(attempt)
                if outcome := restore_step(freshness, plan, name, reasons or [plan.demanded[name]]):
                    tell(outcome)
                    is_changed = True
                    continue
            # One that only lacks its arrays still has the results that its record gives.
            if not is_ready or reasons or name in plan.forced:
                waiting.add(name)
        if not is_changed:
            return session


def restorable_steps(freshness: Freshness, plan: Plan) -> set[str]:
    """The stale steps that the cache has, as far as can be told before any has been restored."""
    from figmake.build.caching import usable_results
    from figmake.cache.results import ResultCache

    cache, steps = ResultCache(freshness.project), freshness.project.steps
    return {
        name
        for name in plan.stale.keys() - plan.forced
        if any(usable_results(freshness, cache, steps[name], whole=name in plan.demanded))
    }


def restore_uncommitted(freshness: Freshness, names: Collection[str]) -> list[str]:
    """Put back what git ignores of fresh steps, if the cache has it. Returns notes."""
    notes = []
    for name in names:
        if (
            (record := freshness.record(name))
            and record.uncommitted
            and freshness.lacks_files(name)
        ):
            from figmake.build.delivery import Delivery

            with _work_folder(freshness.project) as folder:
                paths = Delivery(
                    freshness, freshness.project.steps[name], folder
                ).restore_uncommitted()
            if paths:
                more = f" and {len(paths) - 1:,} more" * (len(paths) > 1)
                notes.append(f"Restored {paths[0]}{more} of {name} from the cache.")
    return notes


@contextmanager
def _work_folder(project: Project) -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(dir=project.cache_folder("run")) as folder:
        yield Path(folder)
