"""The address at which a page finds `assets/`, once a generator has made a site of it."""

import os
import posixpath
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from figmake.errors import FigmakeError
from figmake.project.config import Article
from figmake.project.files import relative
from figmake.project.layout import Project, asset_path, is_in_place, repository_of

MIRROR = "figmake-assets"
_TARGET_BY_SUFFIX = {".qmd": "quarto", ".html": "html", ".htm": "html", ".rst": "rst"}
_SETTINGS_FILES = {
    "quarto": ("_quarto.yml", "_quarto.yaml"),
    "myst": ("conf.py", "myst.yml", "_toc.yml"),
    "rst": ("conf.py",),
    "hugo": tuple(
        f"{stem}.{suffix}"
        for stem in ("hugo", "config/_default/hugo", "config/_default/config", "config")
        for suffix in ("toml", "yaml", "yml", "json")
    ),
    "jekyll": ("_config.yml", "_config.yaml"),
}


@dataclass
class Links:
    """The files' addresses from one page, and the copies that these rely on."""

    assets: Path
    base: Path  # the folder from which addresses start
    url: str = ""  # its own address, if it is not the page's
    published: Path | None = None  # the site has only what lies below this folder
    mirror: Path | None = None  # where the other files are copied to
    has_plain_names: bool = False
    labels: set[str] = field(default_factory=set)  # those that its site has given out
    copies: dict[str, str] = field(
        default_factory=dict
    )  # the file in `assets/`, by its copy's name

    def to(self, file: str) -> str:
        path, name = asset_path(self.assets, file), self._name_of_copy(file)
        if self.mirror and (
            self._is_unpublished(path)
            or (self.has_plain_names and _plain(own := file.lstrip("./")) != own)
        ):
            path, self.copies[name] = self.mirror / name, file
        return self._address(path)

    def to_one_of(self, files: Sequence[str]) -> str:
        """An address that ends in `.*`, and that fits these formats of a picture and no others."""
        assert self.mirror
        stem = posixpath.splitext(self._name_of_copy(files[0]))[0]
        stem = f"{stem}-formats/{posixpath.basename(stem)}"
        self.copies |= {stem + posixpath.splitext(file)[1]: file for file in files}
        return f"{self._address(self.mirror / stem)}.*"

    def _is_unpublished(self, path: Path) -> bool:
        """Whether a site omits the path: it is outside, or a name in it starts with . or _."""
        below = relative(path, self.published) if self.published else "."
        return any(part[0] in "._" for part in below.split("/"))

    def _name_of_copy(self, file: str) -> str:
        name = f"in-place/{file.lstrip('./')}" if is_in_place(file) else file
        return _plain(name) if self.has_plain_names else name

    def _address(self, path: Path) -> str:
        return self.url + quote(relative(path, self.base), safe="/@")


def _plain(file: str) -> str:
    name = re.sub(r"(?<=/)[_.]|^[_.]", "x", re.sub(r"[^\w.@/-]+", "_", file, flags=re.ASCII))
    return file if name == file else f"{zlib.crc32(file.encode()):08x}-{name}"


class MkDocs(NamedTuple):
    docs: Path
    directory_urls: bool = True


class Sites:
    def __init__(self, project: Project) -> None:
        self._root, self._assets = project.root, project.root / project.config.assets
        self._repository = repository_of(project.root)
        self._labels: dict[Path, set[str]] = {}
        self._mkdocs: dict[Path, MkDocs | None] = {}

    def target_of(self, page: Path) -> str:
        if target := _TARGET_BY_SUFFIX.get(page.suffix.lower()):
            return target
        if self.mkdocs_of(page):
            return "mkdocs"
        found = ((self._top(page, target), target) for target in ("myst", "hugo", "jekyll"))
        return next((target for top, target in found if top), "github")

    def links(self, page: Path, target: str, stated: Article | None = None) -> Links:
        links = self._usual_links(page, target)
        if stated and stated.copy_to:
            folder = Path(os.path.normpath(self._root / stated.copy_to))
            links = replace(links, published=None, mirror=folder)
        if stated and stated.url is not None:
            mirror = links.mirror if stated.copy_to else None
            url = stated.url.rstrip("/") + "/"
            links = replace(links, url=url, base=mirror or self._assets, mirror=mirror)
        return links

    def _usual_links(self, page: Path, target: str) -> Links:
        def site(base: Path, published: Path, url: str = "", *, plain: bool = False) -> Links:
            labels = self._labels.setdefault(published, set())
            return Links(self._assets, base, url, published, published / MIRROR, plain, labels)

        top = self._top(page, target)
        match target:
            case "mkdocs":
                mkdocs = self.mkdocs_of(page) or MkDocs(self._root / "docs")
                if not page.is_relative_to(mkdocs.docs):
                    raise FigmakeError("no mkdocs.yml above this page has it in its docs_dir.")
                own_folder = mkdocs.directory_urls and page.stem not in ("index", "README")
                return site(page.with_suffix("") if own_folder else page.parent, mkdocs.docs)
            case (
                "quarto" | "myst" | "rst"
            ):  # their formats disagree on whether to decode an address
                return site(page.parent, top or page.parent, plain=True)
            case "hugo":
                static = (top or self._root) / "static"
                return site(static, static, _hugo_address(static.parent), plain=True)
            case "jekyll":
                return site(top or self._root, top or self._root, "{{ site.baseurl }}/", plain=True)
        return Links(self._assets, page.parent)

    def _top(self, page: Path, target: str) -> Path | None:
        """The folder of the generator's own settings, if they take this page in."""
        for folder in page.parents:
            names = [name for name in _SETTINGS_FILES.get(target, ()) if (folder / name).is_file()]
            if names and _takes_in(target, folder, folder / names[0], page):
                return folder
            if folder == self._repository:
                break
        return None

    def mkdocs_of(self, page: Path) -> MkDocs | None:
        for folder in page.parents:
            if folder not in self._mkdocs:
                self._mkdocs[folder] = _read_mkdocs(folder)
            if (site := self._mkdocs[folder]) and page.is_relative_to(site.docs):
                return site
        return None


def _takes_in(target: str, top: Path, settings: Path, page: Path) -> bool:
    if target == "hugo":
        is_its_own = settings.name != "config.yaml" or b"baseurl" in settings.read_bytes().lower()
        return is_its_own and page.is_relative_to(top / "content")
    if target == "jekyll":  # it copies a page without front matter as it is
        with open(page, "rb") as file:
            return file.read(6).removeprefix(b"\xef\xbb\xbf").startswith(b"---")
    return target != "myst" or settings.name != "conf.py" or b"myst" in settings.read_bytes()


def _hugo_address(top: Path) -> str:
    """A Hugo site's address: the home page's, which follows `--baseURL`, or else `baseURL`.

    The latter is for a site with languages, each of which has its own home page.
    """
    files = [top / name for name in _SETTINGS_FILES["hugo"] if (top / name).is_file()]
    text = files[0].read_text("utf-8", "replace") if files else ""
    if not re.search(r"(?im)^\W*languages\b", text) and not any(top.glob("config/*/languages.*")):
        return '{{< relref "/" >}}'
    base = re.search(r"""(?i)baseurl["']?\s*[=:]\s*["']?(?:https?://[^/\s"']+)?([^\s"']*)""", text)
    return f"/{base[1].strip('/')}/".replace("//", "/") if base else "/"


def _config_in(folder: Path, stem: str) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{stem}.yml", folder / f"{stem}.yaml")), None)


def _read_mkdocs(folder: Path) -> MkDocs | None:
    if not (path := _config_in(folder, "mkdocs")):
        return None
    settings = _settings(path)
    if "INHERIT" in settings:
        settings = _settings(folder / settings["INHERIT"]) | settings
    docs = Path(os.path.normpath(folder / settings.get("docs_dir", "docs")))
    return MkDocs(
        docs, settings.get("use_directory_urls", "").lower() not in ("false", "no", "off")
    )


def _settings(path: Path) -> dict[str, Any]:
    """The top-level scalars. The base loader passes over tags such as `!!python/name:`."""
    try:
        settings = yaml.load(path.read_bytes(), yaml.CBaseLoader)
    except (OSError, yaml.YAMLError) as error:
        raise FigmakeError(f"cannot read {path.name}: {error}") from error
    entries = settings.items() if isinstance(settings, dict) else ()
    # `!ENV [NAME, default]` ends with its default.
    last = {
        key: value[-1] if value and isinstance(value, list) else value for key, value in entries
    }
    return {key: value for key, value in last.items() if isinstance(value, str)}
