"""What must run again because nothing had told us that one step reads another's files."""

from collections.abc import Mapping

from figmake.build.freshness import Freshness
from figmake.build.plan import Earlier, make_plan, with_needs
from figmake.build.session import Outcome, Session
from figmake.project.records import Record
from figmake.trace.marks import UNSURE


def stale_again(freshness: Freshness, outcomes: Mapping[str, Outcome]) -> dict[str, list[str]]:
    """The steps that went well and still do not verify, apart from those that never can."""
    return {
        name: reasons
        for name, outcome in outcomes.items()
        if outcome.ok
        and (record := freshness.record(name))
        and not record.untracked
        and (reasons := freshness.reasons(freshness.project.steps[name]))
    }


def next_round(
    last: Session,
    freshness: Freshness,
    outcomes: Mapping[str, Outcome],
    ended: Mapping[str, Outcome],
) -> Session | None:
    project = last.project
    built = {name for name, end in ended.items() if end.status in ("built", "restored")}
    late = {
        name
        for name in stale_again(freshness, outcomes)
        if name not in built
        or built - {name}
        or _asks_for_another_run(freshness.record(name) or Record())
    }
    seen = {
        name: _makers(freshness, outcomes, end)
        for name, end in ended.items()
        if end.status == "failed"
    }
    for name, makers in seen.items():
        unordered = set(makers) - set(with_needs(last.plan.needs, [name]))
        unasked = (project.steps[maker] for maker in makers if maker not in outcomes)
        lacking = map(freshness.lacks_files, set(makers) - built)
        if unordered & built or any(lacking) or any(map(freshness.reasons, unasked)):
            late.add(name)
    if not late and len(outcomes) == len(project.steps):
        return None
    failed = frozenset(name for name, end in outcomes.items() if end.status == "failed") - late
    forced = [
        name
        for name in last.plan.forced
        if late and name in outcomes and outcomes[name].status == "skipped"
    ]
    earlier = Earlier(
        outcomes.keys() - late, failed, {name: seen[name] for name in late & seen.keys()}
    )
    plan = make_plan(freshness, outcomes, forced, earlier=earlier)
    following = Session(project, plan, own_rules=False, failed=failed, pauses=last.pauses)
    return following if plan.pending else None


def _makers(
    freshness: Freshness, outcomes: Mapping[str, Outcome], failure: Outcome
) -> tuple[str, ...]:
    """The steps whose outputs a failed one touched, apart from those that have failed too."""
    outputs = (output for key in failure.inputs for output in freshness.lineage.outputs_in(key))
    makers = {maker for maker, _ in outputs}
    return tuple(sorted(maker for maker in makers if maker not in outcomes or outcomes[maker].ok))


def _asks_for_another_run(record: Record) -> bool:
    return UNSURE in record.inputs.values() or any(
        key.startswith("outputs:") for key in record.inputs
    )
