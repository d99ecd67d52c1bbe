"""The pages of the live preview. Each is made when a browser asks for it."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.files import digest_of, signature_of
from figmake.project.layout import Project, is_in_place
from figmake.project.records import manifest_of, read_records
from figmake.publish.articles import Page, find_pages
from figmake.publish.catalogue import Catalogue
from figmake.publish.filling import fill
from figmake.publish.sites import Links
from figmake.publish.targets import DIALECTS
from figmake.review.gallery import gallery_page
from figmake.review.gallery.entries import Notice
from figmake.review.pages import render_page
from figmake.review.watch.markdown import render_markdown, render_rst
from figmake.review.watch.server import Pages, Site

_LAYOUT = "watch/live.html"
_OUTPUT_LINES = 10  # of what a failed script printed; the terminal has it all
_LINK = re.compile(r'(?<=\s)(src|srcset|poster|href)="(?:\.{0,2}/)*([^"?#\s:]+)"')
_RENDERERS: dict[str, Callable[[str], str]] = {
    "html": str,
    "markdown": render_markdown,
    "rst": render_rst,
}
_FIGURE_MARKER = re.compile(r"<!--\s*figure\s+(.+?)\s*-->")


def preview_pages(
    site: Site, project: Project | None, failures: Mapping[str, Outcome], problems: Iterable[str]
) -> Pages:
    listed = find_pages(project, []) if project else []
    # An article's address is its path, so that its relative links work.
    articles = {"/" + page.name.replace("../", "up/"): page for page in listed}
    notices = {name: _notice(outcome) for name, outcome in failures.items()}
    files = _Files(project)
    site.find_file, preview = files.find, _Preview(files, articles, notices, list(problems))
    if project is None:
        return {"/": preview.errors_only}
    pages = {address: partial(preview.article, project, address) for address in articles}
    pages["/"] = partial(preview.gallery, project)
    return {address: partial(preview.guarded, page) for address, page in pages.items()}


def _notice(outcome: Outcome) -> Notice:
    details = "\n".join([*outcome.output.splitlines()[-_OUTPUT_LINES:], outcome.error or ""])
    if outcome.status == "failed":
        return Notice("bad", "Failed", details)
    return Notice("warn", "Skipped", details)


class _Files:
    """What is served beside pages: `assets/` without hidden files, and the pictures in place."""

    def __init__(self, project: Project | None) -> None:
        self._project = project

    @cached_property
    def _in_place(self) -> set[str]:
        records = read_records(self._project).values() if self._project else ()
        return {name for record in records for name in record.assets if is_in_place(name)}

    def find(self, address: str) -> Path | None:
        if not (project := self._project) or "\0" in address:
            return None
        name = project.asset_name(address.lstrip("/") or ".")
        path = (
            project.shown_asset(name) if name in self._in_place or not is_in_place(name) else None
        )
        below = path and path.relative_to(
            (project.root if is_in_place(name) else project.assets).resolve()
        )
        return None if below and any(part.startswith(".") for part in below.parts) else path

    def address(self, path: str) -> str | None:
        """It changes with the file, or the browser would keep the old picture."""
        file = self.find(path)
        return f"/{quote(path)}?{digest_of(signature_of(file))}" if file else None


@dataclass(frozen=True)
class _Preview:
    files: _Files
    articles: dict[str, Page]
    notices: dict[str, Notice]
    problems: list[str]

    def errors_only(self, nonce: str) -> str:
        return render_page(_LAYOUT, **self._context("/", nonce, self.notices))

    def guarded(self, page: Callable[[str], str], nonce: str) -> str:
        try:
            return page(nonce)
        except (FigmakeError, OSError) as error:
            return replace(self, problems=[str(error)]).errors_only(nonce)

    def gallery(self, project: Project, nonce: str) -> str:
        context = self._context("/", nonce, unplaced={})
        return gallery_page(
            project,
            self.notices,
            lambda file: self.files.address(project.output_name(file)),
            _LAYOUT,
            **context,
        )

    def article(self, project: Project, address: str, nonce: str) -> str:
        page = self.articles[address]
        catalogue = Catalogue(project, manifest_of(read_records(project)))
        unplaced = dict(self.notices)

        def with_notice(marker: re.Match[str]) -> str:
            picture = catalogue.pictures.get(marker[1])
            step = picture.scene if picture else marker[1]
            if step not in unplaced:
                return marker[0]
            return render_page("watch/failure.html", step=step, shown=unplaced.pop(step))

        def with_address(link: re.Match[str]) -> str:
            address = self.files.address(unquote(link[2]))
            return f'{link[1]}="{address}"' if address else link[0]

        text = _filled_for_browser(project, page, catalogue)
        html = _RENDERERS[DIALECTS[page.target].syntax](text)
        html = _LINK.sub(with_address, html)
        html = _FIGURE_MARKER.sub(with_notice, html)
        context = self._context(address, nonce, unplaced)
        return render_page("watch/article.html", name=page.name, html=html, **context)

    def _context(self, address: str, nonce: str, unplaced: Mapping[str, Notice]) -> dict[str, Any]:
        return {
            "nonce": nonce,
            "here": address,
            "articles": self.articles,
            "failures": self.notices,
            "unplaced": unplaced,
            "problems": self.problems,
        }


def _filled_for_browser(project: Project, page: Page, catalogue: Catalogue) -> str:
    """Generators have markup and addresses of their own, so markers are filled anew."""
    target = page.target if page.target in ("github", "html", "rst") else "mkdocs"
    plain = page._replace(target=target, links=Links(project.assets, project.root))
    content = b""
    with suppress(FigmakeError, OSError):  # the build reports these
        content = page.path.read_bytes()
        content = fill(plain, content, catalogue).content
    return content.decode("utf-8-sig", "replace")
