"""Rules about the articles and exports."""

import os
from collections.abc import Iterator
from itertools import zip_longest

from figmake.compare import READABLE
from figmake.errors import FigmakeError
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import REBUILD, Finding


def up_to_date(evidence: Evidence) -> Iterator[Finding]:
    project = evidence.project
    try:
        outdated = evidence.embedding.pending()
    except FigmakeError as error:
        fix = "Correct these, then run `figmake build`."
        yield Finding("The articles", "cannot be filled in", fix, str(error))
        return
    for path, content in outdated.items():
        name = os.path.relpath(path, project.root)
        if not path.exists():
            yield Finding(name, "is missing", REBUILD)
        elif name.endswith(READABLE):  # the copy of an asset that a site needs
            yield Finding(name, "is out of date", REBUILD)
        else:
            line, detail = _first_difference(path.read_bytes(), content)
            yield Finding(f"{name}:{line}", "is out of date", REBUILD, detail)


def _first_difference(before: bytes, after: bytes) -> tuple[int, str]:
    olds, news = (content.decode(errors="replace").split("\n") for content in (before, after))
    index = next(at for at, (old, new) in enumerate(zip_longest(olds, news)) if old != new)
    # A figure or table starts with a blank line, which would say nothing.
    old, new = (next(filter(str.strip, lines[index:]), "") for lines in (olds, news))
    column = next((at for at, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
    start = max(0, column - 50)
    old, new = (line[start : start + 90].rstrip() for line in (old, new))
    return index + 1, f"- {old}\n+ {new}"


def read_as_written(evidence: Evidence) -> Iterator[Finding]:
    """Note the articles' warnings. None is a fault: a split paragraph still shows its number."""
    if evidence.trial.ok:  # or else each marker of a failed step would be mentioned
        for warning in evidence.embedding.warnings:
            place, _, problem = warning.partition(": ")
            yield Finding(
                place, problem, "Edit the article, then run `figmake build`.", fails=False
            )


def figures_have_alt_text(evidence: Evidence) -> Iterator[Finding]:
    for picture in evidence.embedding.embedded.values():
        if not picture.alt.strip():
            yield Finding(
                evidence.project.output_name(next(iter(picture.files))),
                "is embedded, and has no alt text",
                f"Describe it in {evidence.project.config.file}, as the `alt` of {picture.scene}.",
            )
