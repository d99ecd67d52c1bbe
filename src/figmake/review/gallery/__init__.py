"""One page that shows everything a project has built."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from figmake.build.standing import Standing
from figmake.errors import FigmakeError
from figmake.project.config import THEMES
from figmake.project.files import signature_of
from figmake.project.layout import Project
from figmake.project.manifest import KB
from figmake.review.gallery.entries import Notice, gallery_entries, notice_of
from figmake.review.pages import data_uri, render_page

MAX_EMBEDDED_MB = 32


def report_page(project: Project, standings: Mapping[str, Standing]) -> str:
    """The gallery as one file, with the pictures inside it."""
    notices = {name: notice_of(standing) for name, standing in standings.items()}
    return gallery_page(project, notices, partial(_embedded, project))


def gallery_page(
    project: Project,
    notices: Mapping[str, Notice],
    address: Callable[[str], str | None],
    layout: str = "pages/base.html",
    **context: Any,
) -> str:
    """The gallery's HTML. `address` gives the page's URL for an asset, or None if it has none."""
    return render_page(
        "gallery/page.html",
        project=project,
        entries=gallery_entries(project),
        notices=notices,
        backgrounds={theme: _background(project, theme) for theme in THEMES},
        address=lambda file: (
            _drawn(project, file) if file.lower().endswith(".pdf") else address(file)
        ),
        layout=layout,
        max_embedded_mb=MAX_EMBEDDED_MB,
        **context,
    )


def _background(project: Project, theme: str) -> str:
    """The theme's background colour if CSS spells it as matplotlib does, or else the default."""
    color = project.config.themes[theme]["background"]
    is_css = re.fullmatch(r"#[0-9a-fA-F]{3,8}|(?!none)[a-z]{3,}", color)
    return color if is_css else THEMES[theme]["background"]


def _embedded(project: Project, file: str) -> str | None:
    path = project.asset_path(file)
    if not path.is_file() or path.stat().st_size > MAX_EMBEDDED_MB * KB * KB:
        return None
    return data_uri(path.read_bytes(), file)


def _drawn(project: Project, file: str) -> str | None:
    """The address of an image of a PDF's first page, since an `img` cannot show a PDF."""
    path = project.shown_asset(file)
    return _first_page(path, signature_of(path)) if path else None


@lru_cache(maxsize=512)
def _first_page(path: Path, _signature: object) -> str | None:
    from figmake.review.diff.views import still_address

    with suppress(FigmakeError):
        return still_address(path)
    return None
