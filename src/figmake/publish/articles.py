"""The files listed under `articles`, and the tool that each is written for."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.config import Article
from figmake.project.files import relative
from figmake.project.layout import Project
from figmake.publish.sites import Links, Sites

_EXPORT_BY_SUFFIX = {".tex": "latex", ".typ": "typst"}


class Page(NamedTuple):
    path: Path
    name: str  # as messages give it
    target: str
    links: Links


def article_paths(project: Project) -> list[Path]:
    """The listed articles that exist."""
    return list(_listed(project, []))


def find_pages(project: Project, faults: list[str]) -> list[Page]:
    sites, pages = Sites(project), []
    for path, stated in _listed(project, faults).items():
        name = relative(path, project.root)
        try:
            if export := _EXPORT_BY_SUFFIX.get(path.suffix):
                raise FigmakeError(
                    f"markers are for Markdown and HTML. Take it out of 'articles', and add "
                    f"'exports: {{{export}: assets/figures{path.suffix}}}' "
                    f"to {project.config.file}."
                )
            target = stated.target or sites.target_of(path)
            pages.append(Page(path, name, target, sites.links(path, target, stated)))
        except FigmakeError as error:
            faults.append(f"{name}: {error}")
    return pages


def _listed(project: Project, faults: list[str]) -> dict[Path, Article]:
    """The entry of each listed file: the first that says more than its path, if several match."""
    found: dict[Path, tuple[Path, Article]] = {}
    for article in project.config.articles:
        names = [article.path]
        if not (project.root / article.path).is_file():
            names = sorted(glob.glob(article.path, root_dir=project.root, recursive=True))
        paths = [Path(os.path.normpath(project.root / name)) for name in names]
        paths = [path for path in paths if path.is_file()]
        if not paths:
            faults.append(_missing(project, article.path))
        for path in paths:
            first, entry = found.get(real := path.resolve(), (path, article))
            found[real] = first, article if entry == Article(entry.path) else entry
    return dict(found.values())


def _missing(project: Project, name: str) -> str:
    if (project.root / name).is_dir():
        hint = f" For a folder, write '{name.rstrip('/')}/**/*.md'."
    else:
        beside = glob.glob(os.path.join(os.path.dirname(name), "*"), root_dir=project.root)
        hint = did_you_mean(name, beside) or " Create it, or take it off the list."
    return f"{project.config.file}: articles: there is no file '{name}'.{hint}"
