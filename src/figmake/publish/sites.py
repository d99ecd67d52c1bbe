"""The address at which a page finds `assets/`, once MkDocs or Quarto has made a site of it."""

import os
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from figmake.errors import FigmakeError
from figmake.project.layout import Project, asset_path, is_in_place

MIRROR = "figmake-assets"


class Links:
    """The files' addresses from one page, and the copies that these rely on."""

    def __init__(
        self, assets: Path, folder: Path, site: Path | None = None, *, plain_names: bool = False
    ) -> None:
        """The page is served from `folder`, and reaches only what lies below `site`."""
        self.mirror = site / MIRROR if site else None
        self.copies: dict[str, str] = {}  # by name in the mirror, the file in `assets/`
        self._assets, self._folder, self._site = assets, folder, site
        self._plain_names = plain_names

    def to(self, file: str) -> str:
        path = asset_path(self._assets, file)
        needs_other_name = self._plain_names and _plain(file) != file
        if self.mirror and self._site and (needs_other_name or not path.is_relative_to(self._site)):
            name = f"in-place/{file.lstrip('./')}" if is_in_place(file) else file
            name = _plain(name) if self._plain_names else name
            path, self.copies[name] = self.mirror / name, file
        return quote(relative(path, self._folder), safe="/@")


def _plain(file: str) -> str:
    name = re.sub(r"[^\w.@/-]+", "_", file, flags=re.ASCII)
    return file if name == file else f"{zlib.crc32(file.encode()):08x}-{name}"


class MkDocs(NamedTuple):
    docs: Path
    directory_urls: bool = True


class Sites:
    def __init__(self, project: Project) -> None:
        self._root, self._assets = project.root, project.root / project.config.assets
        self._mkdocs: dict[Path, MkDocs | None] = {}

    def links(self, page: Path, target: str) -> Links:
        assets = self._assets
        if target == "mkdocs":
            site = self.mkdocs_of(page) or MkDocs(self._root / "docs")
            if not page.is_relative_to(site.docs):
                raise FigmakeError("no mkdocs.yml above this page has it in its docs_dir.")
            own_folder = site.directory_urls and page.stem not in ("index", "README")
            return Links(assets, page.with_suffix("") if own_folder else page.parent, site.docs)
        if target == "quarto":
            top = next((up for up in page.parents if _config_in(up, "_quarto")), page.parent)
            # Quarto's formats disagree on whether to decode an address.
            return Links(assets, page.parent, top, plain_names=True)
        return Links(assets, page.parent)

    def mkdocs_of(self, page: Path) -> MkDocs | None:
        for folder in page.parents:
            if folder not in self._mkdocs:
                self._mkdocs[folder] = _read_mkdocs(folder)
            if (site := self._mkdocs[folder]) and page.is_relative_to(site.docs):
                return site
        return None


def relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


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
