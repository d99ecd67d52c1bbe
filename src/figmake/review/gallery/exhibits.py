"""How the gallery shows one picture: which files it displays, lists and offers to embed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from figmake.errors import FigmakeError
from figmake.project.config import THEMES
from figmake.project.files import relative
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import KB, Asset
from figmake.publish import Picture, figure_markup
from figmake.publish.articles import Page
from figmake.publish.catalogue import Catalogue
from figmake.publish.picture import Rendition
from figmake.publish.sites import Links
from figmake.publish.targets import DIALECTS
from figmake.publish.targets.dialect import ANIMATIONS, STILLS

_TARGETS = {"github": "HTML", "quarto": "Quarto", "latex": "LaTeX", "typst": "Typst"}


class Pane(NamedTuple):
    theme: str
    shown: Rendition
    poster: Rendition | None


class FileRow(NamedTuple):
    name: str
    asset: Asset
    share: float | None  # of its budget


@dataclass(frozen=True)
class Exhibit:
    picture: Picture
    panes: list[Pane]
    files: list[FileRow]
    markup: dict[str, str]  # by a label for where it goes
    problems: list[str]

    @property
    def over_budget(self) -> bool:
        return any(row.share and row.share > 1 for row in self.files)


def exhibit_of(
    project: Project, catalogue: Catalogue, picture: Picture, article: Page | None
) -> Exhibit:
    """What the gallery shows of a picture, with markup for `article` and others in its folder."""
    problems = [problem for asset in picture.files.values() for problem in asset.problems]
    try:
        picture = catalogue.picture(picture.name)
    except FigmakeError as error:
        problems.append(str(error))
    return Exhibit(
        picture,
        [_pane(picture, theme) for theme in THEMES],
        _file_rows(picture, project.steps[picture.scene].settings.max_kb),
        _markup(project, picture, article),
        list(dict.fromkeys(problems)),
    )


def _pane(picture: Picture, theme: str) -> Pane:
    def sharpest(renditions: list[Rendition]) -> Rendition | None:
        return max(renditions, key=lambda v: (v.asset.theme == theme, v.asset.scale), default=None)

    still = sharpest(picture.stills(STILLS))
    if moving := sharpest(picture.animations([*ANIMATIONS, "mp4"])):
        return Pane(theme, moving, still)
    # What is left is a PDF or the like, or a folder of frames, of which the last is shown.
    others = picture.stills(["pdf"])
    others = others or [Rendition(*item) for item in sorted(picture.files.items(), reverse=True)]
    return Pane(theme, still or sharpest(others) or others[0], None)


def _file_rows(picture: Picture, max_kb: float | None) -> list[FileRow]:
    """A row for each file, or folder of frames, whose largest frame counts against the budget."""
    groups: dict[str, list[Asset]] = {}
    for name, asset in sorted(picture.files.items(), key=_plainest_first):
        name = name.lstrip("./") if is_in_place(name) else name
        row = f"{PurePosixPath(name).parent}/" if asset.role == "frame" else name
        groups.setdefault(row, []).append(asset)
    rows = []
    for name, assets in groups.items():
        sizes = [asset.bytes for asset in assets]
        asset = assets[0]
        if asset.role == "frame":
            asset = replace(
                asset, bytes=sum(sizes), frames_drawn=len(sizes), frames_stored=len(sizes)
            )
        rows.append(FileRow(name, asset, max(sizes) / (max_kb * KB) if max_kb else None))
    return rows


def _plainest_first(item: tuple[str, Asset]) -> tuple[object, ...]:
    name, asset = item
    return asset.role, PurePosixPath(name).suffix, asset.theme == "dark", asset.scale


def _markup(project: Project, picture: Picture, article: Page | None) -> dict[str, str]:
    """The snippets that embed the picture, by label, and only those that work when pasted."""
    markup, folder = {}, article.path.parent if article else project.root
    page = article or Page(folder, "", "github", Links(project.assets, folder))
    with suppress(FigmakeError):  # it has no file that the page can show
        dialect = DIALECTS[page.target]
        dialect.figure(picture, page.links)
        start = ".. " * (dialect.syntax == "rst")
        markup["Marker, kept up to date"] = (
            f"{start}<!-- figure {picture.name} -->\n{start}<!-- / -->"
        )
    place = "" if folder == project.root else f", in {relative(folder, project.root)}/"
    for target, label in _TARGETS.items():
        with suppress(FigmakeError):
            text = figure_markup(project, picture, target, folder)
            markup[label + (place if target in DIALECTS else "")] = text
    return markup
