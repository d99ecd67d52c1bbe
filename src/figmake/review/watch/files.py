"""Which files the preview serves: the outputs, and what the articles refer to. Nothing hidden."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import unescape
from pathlib import Path
from urllib.parse import quote, unquote

from figmake.project.files import digest_of, signature_of
from figmake.project.layout import Project, is_in_place
from figmake.project.records import read_records

_LINK = re.compile(r"""(?<=\s)(src|srcset|poster|href|data)=(["'])(?!//)([^"?#:]+?)(#[^"']*)?\2""")


class Files:
    def __init__(self, project: Project, articles: Callable[[], Iterable[tuple[str, str]]]) -> None:
        """`articles` gives each one's path from the root, and its HTML."""
        self._project, self._articles = project, articles
        self._referred: set[str] = set()

    @cached_property
    def referred(self) -> set[str]:
        return {path for name, html in self._articles() for _, path in _links(name, html)}

    @cached_property
    def _in_place(self) -> set[str]:
        records = read_records(self._project).values()
        return {name for record in records for name in record.assets if is_in_place(name)}

    def find(self, address: str) -> Path | None:
        project, path = self._project, address.lstrip("/")
        if "\0" in path or not _is_visible(path):
            return None
        name = project.asset_name(path)
        if not is_in_place(name):
            file, top = project.shown_asset(name), project.assets.resolve()
        elif path in self._referred or name in self._in_place or path in self.referred:
            file, top = Path(os.path.realpath(project.root / path)), project.root
        else:
            return None
        is_inside = file and file.is_relative_to(top) and os.path.isfile(file)
        return (
            file if file and is_inside and _is_visible(file.relative_to(top).as_posix()) else None
        )

    def address(self, path: str) -> str | None:
        """The file's URL, which changes with it, or the browser would keep the old picture."""
        file = self.find(path)
        return f"/{quote(path)}?{digest_of(signature_of(file))}" if file else None

    def with_addresses(self, name: str, html: str) -> str:
        pieces, position = [], 0
        for link, path in _links(name, html):
            self._referred.add(path)
            if address := self.address(path):
                pieces += [html[position : link.start(3)], address]
                position = link.end(3)
        return "".join([*pieces, html[position:]])


def _links(article: str, html: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each local link in an article's HTML, with its target's path from the root."""
    for link in _LINK.finditer(html):
        path = posixpath.join("/", posixpath.dirname(article), unquote(unescape(link[3])))
        yield link, posixpath.normpath(path).lstrip("/")


def _is_visible(path: str) -> bool:
    return all(part[:1] not in ("", ".") and "\\" not in part for part in path.split("/"))
