"""The pages of the live preview. Each is made when a browser asks for it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.files import change_signature, digest_of
from figmake.project.layout import Project
from figmake.project.records import manifest_of, read_records
from figmake.publish.articles import Page, find_pages
from figmake.publish.catalogue import Catalogue
from figmake.publish.filling import fill
from figmake.publish.sites import Links
from figmake.review.gallery import gallery_page
from figmake.review.gallery.entries import Notice
from figmake.review.pages import render_page
from figmake.review.watch.markdown import render_markdown
from figmake.review.watch.server import Pages, Site

_LAYOUT = "watch/live.html"
_OUTPUT_LINES = 10  # of what a failed script printed; the terminal has it all
_ASSET_LINK = re.compile(r'(?<=\s)(src|srcset|poster|href)="(?:\.{0,2}/)*assets/([^"?#\s]+)"')
_FIGURE_MARKER = re.compile(r"<!--\s*figure\s+(.+?)\s*-->")


def preview_pages(
    site: Site, project: Project | None, failures: Mapping[str, Outcome], problems: Iterable[str]
) -> Pages:
    listed = find_pages(project, []) if project else []
    # An article's address is its path, so that its relative links work.
    articles = {"/" + page.name.replace("../", "up/"): page for page in listed}
    notices = {name: _notice(outcome) for name, outcome in failures.items()}
    preview = _Preview(site.assets, articles, notices, list(problems))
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


@dataclass(frozen=True)
class _Preview:
    assets: Path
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
        return gallery_page(project, self.notices, self._address, _LAYOUT, **context)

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

        text = _filled_for_browser(project, page, catalogue)
        html = text if page.target == "html" else render_markdown(text)
        html = _ASSET_LINK.sub(lambda link: f'{link[1]}="{self._address(unquote(link[2]))}"', html)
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

    def _address(self, file: str) -> str:
        """It changes with the file, or the browser would keep the old picture."""
        try:
            version = digest_of(change_signature(os.stat(self.assets / file)))
        except (OSError, ValueError):
            version = "missing"
        return f"/assets/{quote(file)}?{version}"


def _filled_for_browser(project: Project, page: Page, catalogue: Catalogue) -> str:
    """MkDocs and Quarto have markup and addresses of their own, so markers are filled anew."""
    target = "mkdocs" if page.target == "quarto" else page.target
    plain = page._replace(target=target, links=Links(project.assets, project.root))
    content = b""
    with suppress(FigmakeError, OSError):  # the build reports these
        content = page.path.read_bytes()
        content = fill(plain, content, catalogue).content
    return content.decode("utf-8-sig", "replace")
