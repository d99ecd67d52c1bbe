"""HTML and Markdown that GitHub's sanitiser, MkDocs and any browser accept."""

import re
from collections.abc import Iterator

from figmake.publish.formatting import TextTable
from figmake.publish.picture import Picture, Rendition
from figmake.publish.sites import Links

STILLS = ("png", "webp", "svg", "jpg", "jpeg", "gif")
ANIMATIONS = ("gif", "webp")

# Character references are the one escape that HTML and every Markdown read alike.
_SPECIAL = re.compile(r"""[&<>"\\`*\[\]|~^${}@#]|(?<![^\W_])_|_(?![^\W_])|(?<=-)-""")
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_BLOCK_SIGN = re.compile(r"^[^\w\s&](?![\d∞])|(?<=\w)[.)](?= )")
_FIT = 'style="max-width:100%;height:auto"'
_WIDEST_PADDING = 40


def escape(text: str) -> str:
    """One line that shows as this very text, in prose, a table cell or an attribute."""
    return _SPECIAL.sub(_reference, re.sub(r"[\x00-\x20]+", " ", text).strip(" "))


def protect_line_start(escaped: str) -> str:
    """Keep text that begins a line from reading as a list, or from being nothing at all."""
    first, space, rest = escaped.partition(" ")
    return _BLOCK_SIGN.sub(_reference, first + space) + rest or "<span></span>"


def _reference(sign: re.Match[str]) -> str:
    return _NAMED.get(sign[0]) or f"&#{ord(sign[0])};"


def figure(picture: Picture, links: Links, *, plays_video: bool = True) -> list[str]:
    image = [f"  {line}" for line in _media(picture, links, plays_video=plays_video)]
    if not picture.caption:
        return ["<p>", *image, "</p>"]
    # The paragraph keeps the caption apart where a sanitiser drops the tags around it.
    caption = f"  <figcaption><p><em>{escape(picture.caption)}</em></p></figcaption>"
    return ['<figure style="margin-inline:auto">', *image, caption, "</figure>"]


def inline_figure(picture: Picture, links: Links, *, plays_video: bool = True) -> str:
    image = "".join(line.strip() for line in _media(picture, links, plays_video=plays_video))
    return image + (f"<br><em>{escape(picture.caption)}</em>" if picture.caption else "")


def _media(picture: Picture, links: Links, *, plays_video: bool = True) -> list[str]:
    """An `img`, inside a `picture` if there is a choice of files, or else a `video`."""
    stills, moving = picture.stills(STILLS), picture.animations(ANIMATIONS)
    if plays_video and not moving and (films := picture.animations(["mp4"])):
        return [video(picture, films[0], stills, links)]
    if not (moving or stills):
        raise picture.lacks("this page", "gif" if picture.is_animated else "png")
    plain = (moving or stills)[0]
    image = f'<img src="{links.to(plain.file)}" alt="{escape(picture.alt)}" {size(plain)}>'
    if not moving and (films := picture.animations(["mp4"])):
        link = f'<a href="{links.to(films[0].file)}">'
        return [link, *_with_sources(image, list(_sources(stills, links))), "</a>"]
    posters = _sources(stills, links, reduced_motion=True) if moving else ()
    return _with_sources(image, [*posters, *_sources(moving or stills, links)])


def _with_sources(image: str, sources: list[str]) -> list[str]:
    if not sources:
        return [image]
    return ["<picture>", *(f"  {line}" for line in [*sources, image]), "</picture>"]


def _sources(
    renditions: list[Rendition], links: Links, reduced_motion: bool = False
) -> Iterator[str]:
    """The most particular first, with one address each, which is all that GitHub rewrites."""
    for rendition in reversed(renditions):
        conditions = ["(prefers-reduced-motion: reduce)"] if reduced_motion else []
        if rendition.dark and not renditions[0].dark:
            # For a reader who has chosen its dark theme, GitHub switches on every source that
            # has the spelling with a space, whatever else it asks. That must not stop animations.
            conditions.append(f"(prefers-color-scheme:{'' if reduced_motion else ' '}dark)")
        if rendition.asset.scale > 1:
            conditions.append("(min-resolution: 1.25dppx)")
        if conditions:
            yield f'<source media="{" and ".join(conditions)}" srcset="{links.to(rendition.file)}">'


def video(picture: Picture, film: Rendition, stills: list[Rendition], links: Links) -> str:
    poster = f' poster="{links.to(stills[0].file)}"' if stills else ""
    return (
        f'<video src="{links.to(film.file)}"{poster} aria-label="{escape(picture.alt)}" '
        f"{size(film)} controls loop muted playsinline></video>"
    )


def size(rendition: Rendition) -> str:
    return f'width="{rendition.width}" height="{rendition.height}" {_FIT}'


def pipe_table(table: TextTable) -> list[str]:
    rows = [[escape(cell) for cell in row] for row in [table.headings, *table.rows]]
    widths = [min(max(3, *map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    columns = list(zip(widths, table.numeric, strict=True))
    rule = [":".rjust(width, "-") if right else ":".ljust(width, "-") for width, right in columns]

    def line(cells: list[str]) -> str:
        padded = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, (width, right) in zip(cells, columns, strict=True)
        )
        return f"| {' | '.join(padded)} |"

    return [line(row) for row in [rows[0], rule, *rows[1:]]]


def html_table(table: TextTable) -> list[str]:
    aligns = [f'align="{"right" if numeric else "left"}"' for numeric in table.numeric]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(cells, aligns, strict=True)
        return (
            f"<tr>{''.join(f'<{tag} {align}>{escape(cell)}</{tag}>' for cell, align in pairs)}</tr>"
        )

    body = [f"    {row('td', cells)}" for cells in table.rows]
    head = f"  <thead>{row('th', table.headings)}</thead>"
    return ["<table>", head, "  <tbody>", *body, "  </tbody>", "</table>"]
