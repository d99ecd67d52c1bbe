"""How each tool wants its figures, values and tables. A new target is registered here."""

from importlib import import_module
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.publish.picture import Picture
from figmake.publish.sites import Sites
from figmake.publish.targets.dialect import Dialect
from figmake.publish.targets.exporting import Exporter
from figmake.publish.targets.quarto import Quarto
from figmake.publish.targets.sphinx import MyST, ReStructuredText
from figmake.publish.targets.web import GitHub, Web

DIALECTS: dict[str, Dialect] = {
    "github": GitHub(),
    "html": Web(syntax="html"),
    "mkdocs": Web(bullet_width=4),
    "jekyll": Web(),
    "hugo": Dialect(),
    "markdown": Dialect(),
    "quarto": Quarto(),
    "myst": MyST(),
    "rst": ReStructuredText(),
}


def exporter(kind: str) -> Exporter:
    """The function `export` of the module of that name."""
    export: Exporter = import_module(f"{__name__}.{kind}").export
    return export


def figure_markup(project: Project, picture: Picture, target: str, from_folder: Path) -> str:
    """What to paste into a document in that folder. Raises FigmakeError if nothing would work."""
    if target not in DIALECTS:
        if target not in project.config.exports:
            raise FigmakeError(f"it needs `exports: {{{target}: ...}}`.")
        usage: str = import_module(f"{__name__}.{target}").usage(picture)
        return usage
    links = Sites(project).links(from_folder / "index.md", target)
    lines = DIALECTS[target].figure(picture, links)
    if links.copies:
        raise FigmakeError("it needs copies of the files, which only a marker keeps up.")
    return "\n".join(lines)
