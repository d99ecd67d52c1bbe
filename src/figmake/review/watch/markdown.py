"""Turn an article into HTML much as GitHub would, with mathematics as MathML."""

import html
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from figmake.errors import FigmakeError
from figmake.typeset.mathml import as_mathml


def render_rst(text: str) -> str:
    """reStructuredText as HTML. What only Sphinx knows is left as text."""
    from docutils.core import publish_parts

    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False}
    return str(publish_parts(text, writer="html5", settings_overrides=settings)["html_body"])


def render_markdown(text: str) -> str:
    return str(_parser().render(text))


@cache
def _parser() -> MarkdownIt:
    parser = (
        MarkdownIt("gfm-like2", {"linkify": False, "highlight": _highlight})
        .use(gfm_autolink_plugin)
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
    parser.add_render_rule("fence", _render_fence)
    return parser


def _render_fence(renderer: Any, tokens: list[Token], index: int, *rest: Any) -> str:
    if tokens[index].info.strip() == "math":
        return f'<div class="math">{_mathml(tokens[index].content, "block")}</div>\n'
    return RendererHTML.fence(renderer, tokens, index, *rest)


def _highlight(code: str, language: str, _: str) -> str:
    try:
        return str(highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return ""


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
