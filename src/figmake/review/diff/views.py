"""Choose the files to show, and keep the page to a size that a browser opens with ease."""

from pathlib import Path

from PIL import Image

from figmake.compare.pictures import decode
from figmake.errors import FigmakeError
from figmake.review.diff.film import film_of, webp_uri
from figmake.review.diff.model import FileChange, PictureChange, View
from figmake.review.pages import data_uri

PAGE_BYTES = 24 << 20
_LONGEST_SIDE = 2000
_BEST_FIRST = {".png": 0, ".gif": 1, ".webp": 2, ".svg": 3}


def add_views(pictures: list[PictureChange]) -> None:
    """Add views to the pictures while there is room: each gets its first before any its second."""
    wanted = [(rank, p, file) for p in pictures for rank, file in enumerate(_leads(p))]
    films = sum(file.sides[-1].moves for _, _, file in wanted)
    room = PAGE_BYTES
    for _, picture, file in sorted(wanted, key=lambda entry: entry[0]):
        try:
            view = _view(file, allowance=min(PAGE_BYTES // (2 * max(films, 2)), room // 3))
        except FigmakeError:
            view = View(file, absence="The file is damaged, or in a format that cannot be shown.")
        if view.size > room:
            view = View(file, view.changed_frames, absence="The page has no room left for it.")
        room -= view.size
        picture.views.append(view)


def _leads(picture: PictureChange) -> list[FileChange]:
    """Of each drawing (still, animation or poster, in each theme), the file that shows it best."""
    drawings: dict[tuple[bool, bool, bool], list[FileChange]] = {}
    for file in picture.files:
        if file.status not in ("same", "noise"):
            asset = (newest := file.sides[-1]).asset
            key = newest.moves, asset.role == "poster", asset.theme == "dark"
            drawings.setdefault(key, []).append(file)
    return [min(files, key=_preference) for files in drawings.values()]


def _preference(file: FileChange) -> tuple[int, ...]:
    newest = file.sides[-1]
    suffix = _BEST_FIRST.get(newest.paths[0].suffix.lower(), len(_BEST_FIRST))
    return file.before is None, file.after is None, newest.asset.scale, suffix


def _view(file: FileChange, allowance: int) -> View:
    if not any(side.moves for side in file.sides):
        return View(file, stills=[still_address(side.paths[0]) for side in file.sides])
    film = film_of(file, allowance)
    return View(file, film.changed_frames if file.status == "changed" else "", film=film)


def still_address(path: Path) -> str:
    if path.suffix.lower() == ".svg":
        return data_uri(path.read_bytes(), path.name)
    image = Image.fromarray(next(decode(path))[0])
    if path.suffix.lower() in (".png", ".webp") and max(image.size) <= _LONGEST_SIDE:
        return data_uri(path.read_bytes(), path.name)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return webp_uri(image)
