"""The rules of `figmake check`. To add one, write a function like these and list it here."""

from collections.abc import Callable, Iterable

from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding
from figmake.review.check.rules import (
    articles,
    blank,
    drawing,
    files,
    journal,
    outputs,
    repeatable,
    results,
    steps,
)

RULES: tuple[Callable[[Evidence], Iterable[Finding]], ...] = (
    steps.scripts_succeed,
    files.manifest_matches_records,
    files.assets_are_intact,
    files.no_orphans,
    results.same_pictures,
    results.same_values,
    outputs.same_written_files,
    articles.up_to_date,
    articles.figures_have_alt_text,
    blank.nothing_is_blank,
    drawing.within_budget,
    drawing.all_text_is_legible,
    journal.fit_for_print,
    repeatable.same_twice,
    articles.read_as_written,
    files.foreign_files,
    steps.tolerances_are_used,
    results.chaotic_pictures,
    outputs.frozen_steps,
)
