"""A project that looks built, without running a script, and Markdown as GitHub renders it."""

from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import cmarkgfm
import yaml
from PIL import Image, ImageDraw

from figmake.project.layout import Project
from figmake.project.manifest import Asset, Manifest, Table, asset_name
from figmake.publish import embed
from figmake.run.values import to_value

# Means something in each of HTML, Markdown, Pandoc, Jinja, LaTeX and Typst.
HOSTILE = r"""<b>x</b> --> *a* _b_ `c` [d](e) | $f$ ~g~ ^h^ @i #j 5% &amp; {{ k }} \l "m" \\ [n]"""
WIDTH, HEIGHT = 240, 80


class Publication:
    def __init__(self, root, **config):
        self.root = Path(root)
        self.config = {"scenes": {}, **config}
        self.manifest = Manifest()
        self.warnings = []
        self.write("scenes/_none.py", "")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def values(self, step, **values):
        self.write(f"scripts/experiments/{step}.py", "")
        self.manifest.values.update({f"{step}.{k}": to_value(k, v) for k, v in values.items()})
        return self

    def table(self, name, columns, rows, formats=()):
        self.values(name.partition(".")[0])
        self.manifest.tables[name] = Table(
            to_value(name, columns), list(formats), to_value(name, rows)
        )
        return self

    def picture(self, name, *kinds, scene=None, themes=(None,), retina=False, **settings):
        """`kinds` are such as "png", "gif" or "poster.pdf". Each file shows what it is."""
        scene = scene or name
        self.write(f"scenes/{scene}.py", "")
        self.config["scenes"].setdefault(scene, {}).update(settings)
        for kind in kinds or ["png"]:
            suffix = kind.removeprefix("poster.")
            role = "poster" if kind != suffix else "still"
            role = "animation" if kind in ("gif", "mp4") else role
            for theme in themes:
                for scale in (1, 2) if retina and suffix == "png" else (1,):
                    file = asset_name(name, role, f".{suffix}", theme, scale)
                    label = asset_name("drawn", role, f".{suffix}", theme, scale)
                    self.write(f"assets/{file}", _draw(label, suffix, theme, scale))
                    size = WIDTH * scale, HEIGHT * scale
                    self.manifest.assets[file] = Asset(
                        scene, name, role, 0, "", *size, theme, scale
                    )
        return self

    @property
    def project(self):
        self.write("config.yaml", yaml.safe_dump(self.config))
        return Project.load(self.root)

    def embed(self):
        return embed(self.project, self.manifest, self.warnings.append)

    def fill(self, text, path="article.md"):
        """The article after a build. A second build must change nothing."""
        self.write(path, text)
        self.config["articles"] = [*self.config.get("articles", []), path]
        self.embed()
        assert embed(self.project, self.manifest, lambda warning: None) == []
        return self.read(path)


def _draw(label, suffix, theme, scale):
    paper, ink = ("#123", "white") if theme == "dark" else ("#def", "black")
    if suffix == "svg":
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">'
            f'<rect width="{WIDTH}" height="{HEIGHT}" fill="{paper}"/>'
            f'<text x="10" y="40" fill="{ink}">{label}</text></svg>'
        )
    if suffix == "mp4":
        return label
    image = Image.new("RGB", (WIDTH * scale, HEIGHT * scale), paper)
    ImageDraw.Draw(image).text((10, 30 * scale), label, ink, font_size=16 * scale)
    image.save(content := BytesIO(), suffix)
    return content.getvalue()


def github_html(markdown):
    options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options)


class Element(NamedTuple):
    path: str  # such as "ul/li/p"
    attributes: dict
    pieces: list

    @property
    def text(self):
        return " ".join("".join(self.pieces).split())


class Document(HTMLParser):
    """A page's elements in order, without its comments."""

    def __init__(self, html):
        super().__init__()
        self.elements = []
        self._open = [Element("", {}, [])]
        self.feed(html)
        self.text = self._open[0].text

    def handle_starttag(self, tag, attrs):
        self.elements.append(Element(f"{self._open[-1].path}/{tag}", dict(attrs), []))
        if tag not in ("img", "source", "br", "hr", "meta", "link", "input", "col"):
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        if self._open[-1].path.endswith(f"/{tag}"):
            self._open.pop()

    def handle_data(self, data):
        for element in self._open:
            element.pieces.append(data)

    def find(self, ending):
        return [element for element in self.elements if element.path.endswith(f"/{ending}")]

    def texts(self, ending):
        return [element.text for element in self.find(ending)]

    @property
    def outline(self):
        return [(element.path, element.text) for element in self.elements]
