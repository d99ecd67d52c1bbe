"""Rules about the other files that steps write, and about steps that are frozen."""

from collections.abc import Iterator

from figmake.compare.files import file_difference
from figmake.project.files import is_lfs_pointer
from figmake.project.stored_arrays import committed_arrays
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import REBUILD, Finding, first_few


def same_written_files(evidence: Evidence) -> Iterator[Finding]:
    freshness, root = evidence.freshness, evidence.project.root
    for name in evidence.trial.records:
        record = freshness.record(name)
        changed = freshness.changed_outputs(name, record) if record else {}
        given = evidence.trial.written_by(name)
        for path in sorted({*given, *(changed.keys() & record.written.keys() if record else ())}):
            if not (root / path).is_file() or is_lfs_pointer(root / path):
                yield Finding(path, freshness.fate_of(path), REBUILD)
            elif (
                path in given
                and path != committed_arrays(evidence.project, name)
                and name not in evidence.diverged
            ):
                if difference := file_difference(root / path, given[path]):
                    yield Finding(
                        path, f"differs from what {name} now writes: {difference}", REBUILD
                    )
            elif path in changed and (
                path == committed_arrays(evidence.project, name)
                or freshness.is_held(evidence.project.steps[name])
            ):
                yield Finding(path, freshness.fate_of(path), REBUILD)


def frozen_steps(evidence: Evidence) -> Iterator[Finding]:
    """Note each frozen step. It is no fault: the author has chosen to hold these results."""
    for name, step in evidence.project.steps.items():
        if evidence.freshness.is_held(step):
            changes = evidence.freshness.changes(step)
            state = f"although {first_few(changes)}" if changes else "and up to date"
            fix = f"To run it, use `figmake build --force {name}`."
            yield Finding(step.source, f"is frozen, {state}", fix, fails=False)
