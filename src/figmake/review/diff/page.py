"""A diff as one HTML page."""

from figmake.compare.pixels import NOISE_LEVELS
from figmake.review.diff.facts import STATUS, facts_of, headings_of, percent
from figmake.review.diff.model import Diff, View
from figmake.review.pages import render_page

_MAX_VALUES = 2000


def page_of(diff: Diff) -> str:
    return render_page(
        "diff/page.html",
        diff=diff,
        max_values=_MAX_VALUES,
        status_words=STATUS,
        headings_of=headings_of,
        facts_of=facts_of,
        percent=percent,
        script_data=_script_data,
    )


def _script_data(view: View) -> dict[str, object]:
    """What `viewer.js` needs to know."""
    data: dict[str, object] = {
        # Below a fifth of what a lossy format may differ by, the highlight would be all grain.
        "threshold": view.file.grain.pixel / 5 if view.file.grain else NOISE_LEVELS,
        "background": view.file.background,
    }
    if view.film:
        data["film"] = vars(view.film) | {"runs": [(r.start, r.stop) for r in view.film.runs]}
    return data
