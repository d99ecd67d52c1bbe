"""Find an article's comments, apart from those in code and front matter."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Syntax = Literal["markdown", "myst", "html", "rst"]
LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?!\n).*?\n(\1|\.\.\.)[ \t]*$", re.S | re.M)
_FOOTNOTE = r"\[\^[^\]\s]+\]:"
_BULLET = rf"(?:[-+*:]|\d{{1,9}}[.)])(?=[ \t])|{_FOOTNOTE}"
_CONTAINERS = re.compile(rf"(?:[ \t]*(?:>|{_BULLET}))*[ \t]*")

_INLINE_MATH = r"math\s(?:(?!-->).)*-->(?![ \t]*\n[ \t>]*(?:\n|<!--))"
_MYST_DIRECTIVE = re.compile(
    r"(?ms)^([ \t>]*)(`{3,}|~{3,})\{(?!code|sourcecode|math|raw|eval-rst|mermaid|graphviz)[\w:-]+\}"
    r"(.*?)^([ \t>]*)\2[ \t]*$"
)

# What CommonMark would misread, respelt line for line as something that it reads as intended.
_RESPELLINGS = [
    (re.compile(rf"(?s)<!--(?=[\s>]*(?:value\s|{_INLINE_MATH}))"), "x"),  # part of a paragraph
    (re.compile(rf"^([ \t>]*)(?:{_FOOTNOTE}[ \t]*|:[ \t]+)", re.M), r"\1-   "),  # or a definition
    (re.compile(r'^([ \t>]*)(?:!!! |\?\?\?\+? |===[+!]* (?="))', re.M), r"\1-   # "),  # MkDocs
    (re.compile(r"(?m)^([ \t>]*):{3,}"), r"\1# "),  # MyST and Quarto
]
# No quantifier here is possessive, since Python before 3.11.5 misreads those.
_OLD_CONTENT = re.compile(
    r"(<!--\s*(?:figure|table)\s)([^<]*(?:<(?!!--)[^<]*)*)(?=<!--\s*(?:/|figmake\s))"
)
_CONFLICT = re.compile(r"^<{7}(?: .*)?\n(?=(?s:.*?)^={7}\n(?s:.*?)^>{7}(?: |$))", re.M)
_RST_COMMENT = re.compile(r"^\ufeff?( *)\.\. +(<!--(.*)-->)[ \t]*(?=[\r\n]|\Z)", re.M)
_RST_BULLET = re.compile(r"\s*(?:(?:[-*+]|\w{1,3}[.)]|#\.) +)*")
_RST_CODE_START = re.compile(r"\.\. +(?:code|code-block|sourcecode|math|raw)::.*|(?!\.\. ).*::")

_COMMENT = r"<!--(?P<body>(?:(?!<!--).)*?)-->"
_ODD_SPACE = r"[ \t]?[\r\n]\s*"  # as rewrapping leaves
_IN_HTML = re.compile(
    rf"{_COMMENT}|<(?P<tag>pre|script|style|textarea)[\s>].*?(?:</(?P=tag)>|\Z)", re.S | re.I
)
_IN_PROSE = re.compile(
    rf"""{_COMMENT}
    | (?P<bracketed> \\\( (?:(?!\\\().)*? \\\) | \\\[\s (?:(?!\\\[).)*? \\\] | \$\$ .*? \$\$ )
    | \\[\\`$<]
    | \$`[^`]*`\$
    | (?P<ticks>`+)(?!`) (?: .*? (?<!`)(?P=ticks)(?!`) )?
    # Between two dollar signs that each stand before a number lies prose about prices.
    | (?P<dollars> \$ (?!\s|<!--\s*(?:/|figmake\s)) (?:(?P<price>(?=\d|<!--))|(?!\d|<!--))
        (?:\\.|[^$\\`])+ (?<![\s\[]) \$ (?![\d`]) (?(price)(?!<!--)) )
    """,
    re.S | re.X,
)


class Block(NamedTuple):
    start: int
    end: int
    is_html: bool
    is_row: bool = False


class Comment(NamedTuple):
    start: int
    end: int
    body: str
    line: int  # from 1
    newline: str  # as this line ends
    margin: str | None  # the indent, bullets and quote signs before it; None if it follows text
    block: Block
    starts_block: bool
    is_in_formula: bool = False


def find_comments(text: str, syntax: Syntax) -> Iterator[Comment]:
    if "<!--" not in text:
        return
    markdown = syntax in ("markdown", "myst")
    line_ends = list(LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in line_ends), len(text) + 1]
    newlines = [end[0] for end in line_ends]
    newlines.append(newlines[-1] if newlines else "\n")
    indent = re.compile(r"[ \t>]*" if markdown else r"[ \t]*")
    for found in _RST_COMMENT.finditer(_without_rst_code(text)) if syntax == "rst" else ():
        line, block = bisect_right(starts, found.start(2)) - 1, Block(*found.span(), False)
        yield Comment(
            *found.span(2), found[3].strip(), line + 1, newlines[line], found[1], block, True
        )
    for block in (
        _blocks(text, syntax, starts)
        if markdown
        else [Block(0, len(text), True)] * (syntax == "html")
    ):
        for found, is_in_formula in _comments_in(text, block):
            line = bisect_right(starts, found.start()) - 1
            in_markdown = markdown and (starts[line] == block.start or not block.is_html)
            margin = (_CONTAINERS if in_markdown else indent).match(text, starts[line])
            leading = margin[0] if margin and margin.end() == found.start() else None
            on_top = markdown and starts[line] == block.start and not block.is_row
            first = on_top and leading is not None
            quotes = continuation(text, block).count(">") if markdown else 0
            body = re.sub(
                rf"{_ODD_SPACE}(?:>[ \t]*){{0,{quotes}}}|\xa0", " ", found["body"]
            ).strip()
            yield Comment(
                *found.span(), body, line + 1, newlines[line], leading, block, first, is_in_formula
            )


def find_conflict(text: str, syntax: Syntax) -> int | None:
    """The line of the first merge conflict, or None. An example in a block of code is none."""
    if "<<<<<<<" not in text or ">>>>>>>" not in text:
        return None
    source = LINE_END.sub("\n", text.removeprefix("\ufeff"))
    tokens = _tokens(source, syntax) if syntax in ("markdown", "myst") else []
    code = [range(*token.map) for token in tokens if token.map and token.type == "fence"]
    lines = (source.count("\n", 0, found.start()) for found in _CONFLICT.finditer(source))
    return next((line + 1 for line in lines if not any(line in one for one in code)), None)


def rst_prose(text: str) -> str:
    """The text with its code and its definitions of substitutions blanked out."""
    return re.sub(r"(?m)^ *\.\. +\|.*|``[^`]+``", _blanked, _without_rst_code(text))


def _without_rst_code(text: str) -> str:
    lines, depth = [], None  # the indent of the text that introduces the code
    for line in text.splitlines(keepends=True):
        if depth is not None and not line[: depth + 1].strip():
            line = re.sub(r"\S", "x", line)
        elif bullet := _RST_BULLET.match(line):
            depth = (
                bullet.end() if _RST_CODE_START.fullmatch(line[bullet.end() :].rstrip()) else None
            )
        lines.append(line)
    return "".join(lines)


def _blanked(found: re.Match[str]) -> str:
    return re.sub(r"\S", "x", found[0])


def _comments_in(text: str, block: Block) -> Iterator[tuple[re.Match[str], bool]]:
    """Yield each comment in a block, with whether it lies in a formula."""
    for found in (_IN_HTML if block.is_html else _IN_PROSE).finditer(text, *block[:2]):
        if found["body"] is not None:
            yield found, False
        elif not block.is_html and (found["bracketed"] or found["dollars"]):
            yield from (
                (inner, True) for inner in _IN_HTML.finditer(text, *found.span()) if inner["body"]
            )


def continuation(text: str, block: Block, *, bullet_width: int = 0) -> str:
    """What a further line needs at its start to stay in the block's lists and quotes."""
    margin = _CONTAINERS.match(text, block.start)
    assert margin is not None
    spaced = re.sub(r">(?=[^\s>])", "> ", re.sub(rf"{_FOOTNOTE}[ \t]*", "    ", margin[0]))
    return re.sub(r"[^\s>]+( *)", lambda bullet: " " * max(len(bullet[0]), bullet_width), spaced)


def opens_html_block(text: str, comment: Comment) -> bool:
    """Whether it begins a line of prose, with less than the four spaces that keep it inline."""
    if comment.margin is None or comment.block.is_html:
        return False
    usual = continuation(text, comment.block)
    return comment.starts_block or len(comment.margin.expandtabs(4)) < len(usual.expandtabs(4)) + 4


def _tokens(text: str, syntax: Syntax) -> list["Token"]:
    source = LINE_END.sub("\n", text.removeprefix("\ufeff"))
    if front_matter := _FRONT_MATTER.match(source):
        source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
    # HTML that is about to be replaced must not draw the lines after it into its block.
    source = _OLD_CONTENT.sub(lambda old: old[1] + old[2].replace("<", "x"), source)
    while syntax == "myst" and _MYST_DIRECTIVE.search(source):  # it holds prose
        source = _MYST_DIRECTIVE.sub(r"\1# \3\4#", source)
    for pattern, respelling in _RESPELLINGS:
        source = pattern.sub(respelling, source)
    return _parser().parse(source)


def _blocks(text: str, syntax: Syntax, line_starts: list[int]) -> Iterator[Block]:
    """The paragraphs, headings, table rows and stretches of HTML."""
    for token in _tokens(text, syntax):
        if token.map and token.type in ("paragraph_open", "heading_open", "tr_open", "html_block"):
            first, last = token.map
            yield Block(
                line_starts[first],
                line_starts[last],
                token.type == "html_block",
                token.type == "tr_open",
            )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
