"""Give an SVG ids that are the same on every run and differ from those of any other picture."""

import hashlib
import html
import re

from matplotlib.figure import Figure

# Text is escaped, so every `<` opens a tag or comment, and only tags hold ids.
_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_MENTION = re.compile(r'(?P<lead>\sid="|href="#|url\(#)(?P<id>[^")]+)')
_DEFINITION = re.compile(r'\sid="([^"]+)"')
# Cannot occur in XML.
_PREFIX = "\0"


def with_own_ids(svg: str, figure: Figure) -> str:
    """Replace each id that the author did not choose by a digest of the picture and a number."""
    keep = {artist.get_gid() for artist in figure.findobj()}
    ids = [name for tag in _TAG.findall(svg) for name in _DEFINITION.findall(tag)]
    numbers = {name: n for n, name in enumerate(ids) if html.unescape(name) not in keep}

    def rename(mention: re.Match[str]) -> str:
        if mention["id"] not in numbers:
            return mention[0]
        return f"{mention['lead']}{_PREFIX}{numbers[mention['id']]}"

    numbered = _TAG.sub(lambda tag: _MENTION.sub(rename, tag[0]), svg)
    digest = hashlib.sha256(numbered.encode()).hexdigest()[:8]
    return numbered.replace(_PREFIX, f"f{digest}-")
