"""Rules about each file, from the facts that the manifest holds."""

from collections.abc import Iterator

from figmake.project.manifest import KB, NO_GLYPH, SMALL_TEXT
from figmake.project.units import kilobytes
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding, about_assets
from figmake.review.check.rules.blank import says_blank


def within_budget(evidence: Evidence) -> Iterator[Finding]:
    assets = evidence.accepted.assets
    problems = [
        (name, f"is {kilobytes(asset.bytes)}, over its max_kb of {budget:g}")
        for name, asset in assets.items()
        if (budget := evidence.project.steps[asset.scene].settings.max_kb)
        and asset.bytes > budget * KB
    ]
    fix = "Draw it smaller, with fewer frames or in another format, or raise max_kb."
    return about_assets(evidence.project, problems, assets, fix)


def all_text_is_legible(evidence: Evidence) -> Iterator[Finding]:
    assets = evidence.trial.manifest.assets
    # The formats, themes and sizes of a picture share a fault, so the first speaks for all.
    first: dict[tuple[str, str], str] = {}
    for name, asset in assets.items():
        for problem in asset.problems:
            if not says_blank(problem):
                first.setdefault((asset.picture, problem), name)
    for (_, problem), name in first.items():
        script = evidence.project.steps[assets[name].scene].source
        fix = f'Make room for the text in {script}, such as with layout="constrained".'
        if problem.startswith(NO_GLYPH):
            fix = f"Add a font that has them to font.family, in {script} or in matplotlibrc."
        elif problem.startswith(SMALL_TEXT):
            fix = f"Raise its size, in {script} or in the style."
        yield Finding(evidence.project.output_name(name), problem, fix)
