"""Turn an article into HTML much as GitHub would, with mathematics as MathML."""

import html
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from figmake.errors import FigmakeError
from figmake.typeset.mathml import as_mathml


def render_rst(text: str) -> str:
    """What only Sphinx knows is left as text."""
    from docutils.core import publish_parts

    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False}
    return str(publish_parts(text, writer="html5", settings_overrides=settings)["html_body"])


def render_markdown(text: str) -> str:
    return str(_parser().render(text))


@cache
def _parser() -> MarkdownIt:
    return (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .use(front_matter_plugin)
        .use(footnote_plugin)
        .use(anchors_plugin, max_level=6)
        .use(
            dollarmath_plugin,
            allow_space=False,  # these two keep "$5 or $6" as prices
            allow_digits=False,
            double_inline=True,
            renderer=_render_math,
        )
    )


def _render_math(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex.strip("`"), "block" if options["display_mode"] else "inline")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    try:
        math = as_mathml(latex, display)
    except FigmakeError:
        return f'<code class="bad-math">{html.escape(latex)}</code>'
    for element in math.iter("mi"):
        if len(element.text or "") > 1:
            element.set("class", "function")
    return ElementTree.tostring(math, encoding="unicode", method="html")
