"""A diff in a few lines: for a terminal, and as Markdown for a pull request or job summary."""

from textwrap import indent

from figmake.review import markdown
from figmake.review.check.finding import first_few
from figmake.review.diff.facts import facts_of, headings_of, percent
from figmake.review.diff.model import Diff, PictureChange
from figmake.review.markdown import code

STALE = (
    "Some steps are stale or removed, so this is not yet what the code gives. Run `figmake build`."
)
NO_MANIFEST = "manifest.json is missing, so the records stand in for it. Run `figmake build`."
_ERRORS_SHOWN = 10
_ERROR_LENGTH = 2000


def as_text(diff: Diff) -> str:
    lines = [f"renamed  the step {old} to {new}" for old, new in diff.renamed_steps.items()]
    for picture in diff.pictures:
        lines.append(
            f"{picture.status:8} {picture.name}{picture.remarks and f' ({picture.remarks})'}"
        )
    for change in diff.values[: markdown.MAX_ROWS]:
        status = "added" if change.before is None else "changed" if change.after else "removed"
        sides = " -> ".join(filter(None, (change.before, change.after)))
        lines.append(f"{status:8} {change.subject}: {sides}")
    if rest := diff.values[markdown.MAX_ROWS :]:
        lines.append(f"         and {len(rest):,} more, which the page has")
    lines += (f"FAILED   {name}\n{indent(error, '    ')}" for name, error in diff.failures.items())
    lines.append(f"Since {diff.ref} ({diff.commit.hash[:7]}): {diff.headline}")
    if diff.stale:
        lines.append(f"{STALE} Stale: {first_few(diff.stale)}.")
    return "\n".join(lines + [NO_MANIFEST] * diff.lacks_manifest)


def _row(picture: PictureChange, headings: list[str]) -> list[str]:
    """A picture's row. One file stands for all, so that formats crowd out no other picture."""
    lead = picture.views[0].file if picture.views else picture.files[0]
    others = sum(file.status not in ("same", "noise") for file in picture.files if file is not lead)
    frames = picture.views[0].changed_frames if picture.views else ""
    change = (frames or picture.status) + (
        f", was {code(picture.old_name)}" if picture.old_name else ""
    )
    return [
        code(lead.name) + f" and {others} more" * bool(others),
        change,
        *facts_of(lead, headings),
    ]


def as_markdown(diff: Diff) -> str:
    headings = headings_of([file for picture in diff.pictures for file in picture.files])
    files = [_row(picture, headings) for picture in diff.pictures]
    failures = [
        f"{code(name)} failed:\n\n{markdown.code_block(error[-_ERROR_LENGTH:])}"
        for name, error in list(diff.failures.items())[:_ERRORS_SHOWN]
    ]
    values = [
        [
            code(change.subject),
            code(change.before) if change.before else "added",
            code(change.after) if change.after else "removed",
            percent(change.relative),
        ]
        for change in diff.values
    ]
    stale, noise = (first_few([*map(code, names)]) for names in (diff.stale, diff.noise))
    return markdown.document(
        [
            f"## Figures since {code(diff.ref)} ({diff.commit.hash[:7]})",
            diff.headline,
            *failures,
            stale and f"> {STALE} Stale: {stale}.",
            f"> {NO_MANIFEST}" * diff.lacks_manifest,
            *(
                f"{code(old)} is now {code(new)}."
                for old, new in list(diff.renamed_steps.items())[: markdown.MAX_ROWS]
            ),
            markdown.table(["File", "Change", *headings], files),
            markdown.table(["Value", "Before", "After", "Change"], values),
            noise and f"Other bytes, but the same picture: {noise}.",
        ]
    )
