"""The pages of the live preview. Each is made when a browser asks for it."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.records import manifest_of, read_records
from figmake.publish.articles import Page, find_pages
from figmake.publish.catalogue import Catalogue
from figmake.publish.filling import fill
from figmake.publish.sites import Links
from figmake.publish.targets import DIALECTS
from figmake.review.gallery import gallery_page
from figmake.review.gallery.entries import Notice
from figmake.review.pages import render_page
from figmake.review.watch.files import Files
from figmake.review.watch.markdown import render_markdown, render_rst
from figmake.review.watch.saves import RETURN_SECONDS
from figmake.review.watch.server import Pages

_LAYOUT = "watch/live.html"
_OUTPUT_LINES = 10  # of what a failed script printed; the terminal has it all
_RENDERERS: dict[str, Callable[[str], str]] = {
    "html": str,
    "markdown": render_markdown,
    "rst": render_rst,
}
_FIGURE_MARKER = re.compile(r"<!--\s*figure\s+(.+?)\s*-->")


class Preview:
    def __init__(
        self, project: Project | None, failures: Mapping[str, Outcome], problems: Iterable[Notice]
    ) -> None:
        self._project, self._problems = project, list(problems)
        self._notices = {name: _notice(outcome) for name, outcome in failures.items()}
        listed = find_pages(project, []) if project else []
        # An article's address is its path, so that its relative links work.
        self._articles = {"/" + page.name.replace("../", "up/"): page for page in listed}
        self.files = Files(project, partial(self._all_articles, project)) if project else None

    def pages(self) -> Pages:
        if not (self._project and self.files):
            return {"/": partial(self._errors_only, self._problems)}
        pages = {
            one: partial(self._article, self._project, self.files, one) for one in self._articles
        }
        pages["/"] = partial(self._gallery, self._project, self.files)
        return {address: partial(self._guarded, page) for address, page in pages.items()}

    def _errors_only(self, problems: list[Notice], nonce: str) -> str:
        context = self._context("/", nonce, self._notices) | {"problems": problems}
        return render_page(_LAYOUT, **context)

    def _guarded(self, page: Callable[[str], str], nonce: str) -> str:
        try:
            return page(nonce)
        except (FigmakeError, OSError) as error:
            return self._errors_only([Notice("bad", "Error", str(error))], nonce)

    def _gallery(self, project: Project, files: Files, nonce: str) -> str:
        return gallery_page(
            project,
            self._notices,
            lambda file: files.address(project.output_name(file)),
            _LAYOUT,
            **self._context("/", nonce, unplaced={}),
        )

    @cached_property
    def _catalogue(self) -> Catalogue:
        assert self._project
        return Catalogue(self._project, manifest_of(read_records(self._project)))

    def _all_articles(self, project: Project) -> Iterator[tuple[str, str]]:
        for page in self._articles.values():
            with suppress(FigmakeError, OSError):
                yield page.name, self._html(project, page)

    def _article(self, project: Project, files: Files, address: str, nonce: str) -> str:
        page, unplaced = self._articles[address], dict(self._notices)

        def with_notice(marker: re.Match[str]) -> str:
            picture = self._catalogue.pictures.get(marker[1])
            step = picture.scene if picture else marker[1]
            if step not in unplaced:
                return marker[0]
            return render_page("watch/failure.html", step=step, shown=unplaced.pop(step))

        html = files.with_addresses(page.name, self._html(project, page))
        html = _FIGURE_MARKER.sub(with_notice, html)
        context = self._context(address, nonce, unplaced)
        return render_page("watch/article.html", name=page.name, html=html, **context)

    def _html(self, project: Project, page: Page) -> str:
        """An article as HTML, filled anew, since a generator has markup and URLs of its own."""
        target = page.target if page.target in ("github", "html", "rst") else "mkdocs"
        plain = page._replace(target=target, links=Links(project.assets, project.root, "/"))
        deadline = time.monotonic() + RETURN_SECONDS
        while not page.path.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        content = page.path.read_bytes()
        with suppress(FigmakeError):  # the build reports it
            content = fill(plain, content, self._catalogue).content
        return _RENDERERS[DIALECTS[target].syntax](content.decode("utf-8-sig", "replace"))

    def _context(self, address: str, nonce: str, unplaced: Mapping[str, Notice]) -> dict[str, Any]:
        return {
            "nonce": nonce,
            "here": address,
            "articles": self._articles,
            "failures": self._notices,
            "unplaced": unplaced,
            "problems": self._problems,
        }


def _notice(outcome: Outcome) -> Notice:
    details = "\n".join([*outcome.output.splitlines()[-_OUTPUT_LINES:], outcome.error or ""])
    if outcome.status == "failed":
        return Notice("bad", "Failed", details)
    return Notice("warn", "Skipped", details)
