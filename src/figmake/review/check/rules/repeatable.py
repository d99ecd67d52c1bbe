"""The rule that a step gives the same result each time."""

from collections.abc import Iterator

from figmake.compare.files import file_difference
from figmake.compare.values import changes
from figmake.project.records import manifest_of
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding, first_few

_FIX = (
    "Take randomness from figmake.rng(), and leave out what changes by itself, "
    "such as the time or the order of a folder's files."
)


def same_twice(evidence: Evidence) -> Iterator[Finding]:
    first, second, steps = evidence.trial, evidence.repeat, evidence.project.steps
    if second is None:
        return
    for name in first.built:
        if (outcome := second.outcomes[name]).status == "failed":
            yield Finding(steps[name].source, "fails when run again", _FIX, outcome.error or "")
        if outcome.status != "built":
            continue
        old, new = first.records[name], second.records[name]
        was, now = first.written_by(name), second.written_by(name)
        differing = [
            *(path for path in was if path not in now or file_difference(was[path], now[path])),
            *sorted(old.assets.keys() ^ new.assets.keys()),
            *first.differences(second, [file for file in old.assets if file in new.assets]),
            *(
                c.subject
                for c in changes(manifest_of({name: old}), manifest_of({name: new}), steps)
            ),
        ]
        if differing:
            problem = f"differs between two runs, in {first_few(differing)}"
            yield Finding(steps[name].source, problem, _FIX)
