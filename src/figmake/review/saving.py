"""Write a page or summary where the user asked for it."""

import os
import re
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.layout import Project, repository_of
from figmake.publish import article_paths

_OURS = re.compile(
    rb'\A## (Figures since|figmake check) |<a class="skip" href="#main">Skip to the c'
)


def page_path(project: Project, out: Path | None, name: str) -> Path:
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise FigmakeError(f"--out takes a file that ends in .html, such as {name}, not '{out}'.")
    return unless_the_authors(project, out) or project.cache_folder(".") / name


def unless_the_authors(project: Project, path: Path | None) -> Path | None:
    """Return the path, or raise if writing it would overwrite an article or other author's work."""
    if path and path.is_file():
        real = Path(os.path.realpath(path))
        is_work = real.is_relative_to(repository_of(project.root)) and path.stat().st_size
        is_article = any(map(path.samefile, article_paths(project)))
        if is_article or (is_work and not _OURS.search(path.read_bytes())):
            raise FigmakeError(
                f"{path} was not written by figmake, so it stays. Name another file."
            )
    return path


def save(path: Path, text: str) -> None:
    """Write the text in place, since the path may be a CI system's own file or `/dev/stdout`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise FigmakeError(f"cannot write {path}: {error.strerror}. Name another file.") from error
