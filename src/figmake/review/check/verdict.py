"""What a check found, for a terminal and as Markdown."""

from dataclasses import dataclass
from textwrap import indent

from figmake.review import markdown
from figmake.review.check.finding import Finding

_SUMMARY_LIMIT = 50_000


@dataclass(frozen=True)
class Verdict:
    faults: list[Finding]
    notes: list[Finding]
    assets: int
    values: int
    steps_run: int

    @property
    def headline(self) -> str:
        counts = (
            f"assets: {self.assets:,}, values: {self.values:,}, steps rerun: {self.steps_run:,}"
        )
        if not self.faults:
            return f"The check passed ({counts})."
        return f"The check failed (faults: {len(self.faults):,}, {counts})."

    def as_text(self) -> str:
        return "\n\n".join(filter(None, [self._listing(), self.headline]))

    def as_markdown(self) -> str:
        listing = self._listing()
        if len(listing) > _SUMMARY_LIMIT:
            listing = f"{listing[:_SUMMARY_LIMIT]}\n…the log has the rest."
        heading = f"## figmake check {'failed' if self.faults else 'passed'}"
        return markdown.document([heading, self.headline, listing and markdown.code_block(listing)])

    def _listing(self) -> str:
        """The findings as text, with those that share a fix together above it."""
        groups: dict[str, list[str]] = {}
        for finding in [*self.notes, *self.faults]:
            line = f"{'FAULT' if finding.fails else 'note':5}  {finding.subject}: {finding.problem}"
            groups.setdefault(finding.fix, []).append(line)
            if finding.detail:
                groups[finding.fix].append(indent(finding.detail.rstrip(), " " * 9))
        return "\n\n".join("\n".join([*lines, f"  fix  {fix}"]) for fix, lines in groups.items())
