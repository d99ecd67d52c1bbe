"""One page that shows everything a project has built."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from figmake.project.config import THEMES
from figmake.project.layout import Project
from figmake.project.manifest import KB
from figmake.review.gallery.entries import Notice, gallery_entries
from figmake.review.pages import data_uri, render_page

MAX_EMBEDDED_MB = 32


def report_page(project: Project, stale: Mapping[str, list[str]]) -> str:
    """The gallery as one file, with the pictures inside it. `stale` gives reasons by step."""
    notices = {
        name: Notice("warn", "Out of date", "\n".join(reasons)) for name, reasons in stale.items()
    }
    return gallery_page(project, notices, partial(_embedded, project))


def gallery_page(
    project: Project,
    notices: Mapping[str, Notice],
    address: Callable[[str], str | None],
    layout: str = "pages/base.html",
    **context: Any,
) -> str:
    """`address` says where the page finds a file of `assets/`, or None if it cannot."""
    return render_page(
        "gallery/page.html",
        project=project,
        entries=gallery_entries(project),
        notices=notices,
        backgrounds={theme: _background(project, theme) for theme in THEMES},
        address=address,
        layout=layout,
        max_embedded_mb=MAX_EMBEDDED_MB,
        **context,
    )


def _background(project: Project, theme: str) -> str:
    """The theme's colour, if CSS spells it as matplotlib does."""
    color = project.config.themes[theme]["background"]
    is_css = re.fullmatch(r"#[0-9a-fA-F]{3,8}|(?!none)[a-z]{3,}", color)
    return color if is_css else THEMES[theme]["background"]


def _embedded(project: Project, file: str) -> str | None:
    path = project.asset_path(file)
    if not path.is_file() or path.stat().st_size > MAX_EMBEDDED_MB * KB * KB:
        return None
    return data_uri(path.read_bytes(), file)
