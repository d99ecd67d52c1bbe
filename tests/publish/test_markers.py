import random
import re

import pytest

from figmake.errors import FigmakeError
from support.publishing import Document, github_html

VALUE = "<!-- value ess.ratio .0f -->old<!-- / -->"
FILLED = "<!-- value ess.ratio .0f -->168<!-- / -->"
FIGURE = "<!-- figure orbit -->\n<!-- / -->"
TABLE = "<!-- table ess.rates -->\n<!-- / -->"

INERT = [
    f"```\n{VALUE}\n```",
    f"~~~ markdown\n{FIGURE}\n~~~",
    f"````\n```\n{VALUE}\n```\n<!-- figure nonsense -->\n````",
    f"# Code\n\n    {VALUE}",
    f"# Code\n\n\t{VALUE}",
    f"Write `{VALUE}` or ``a ` {VALUE}``.",
    f"A span `across\nlines {VALUE}`.",
    f"- item\n\n  ```\n  {VALUE}\n  ```",
    f"1. item\n\n       {VALUE}",
    f"> ```\n> {VALUE}\n> ```",
    f"> - `{VALUE}`\n>\n>       {VALUE}",
    f"| `{VALUE}` |\n|---|\n| `<!-- / -->` |",
    f"<pre>\n\n{VALUE}\n</pre>",
    f"<div><script>'{VALUE}'</script></div>",
    "Escaped \\<!-- figure nonsense -->",
    "<!-- table of contents -->\n\n<!-- figure out why -->",
    "<!-- values -->\n\n<!-- math here -->",
]


@pytest.mark.parametrize("inert", INERT)
def test_code_and_remarks_are_left_alone(publication, inert):
    assert publication.fill(f"{inert}\n\nIs {VALUE}.") == f"{inert}\n\nIs {FILLED}."


@pytest.mark.parametrize("fence", ["---", "+++"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_front_matter_is_left_alone(publication, fence, start):
    front = f"{start}{fence}\r\ntitle: '{VALUE}'\r\n{fence}\r\n"
    assert publication.fill(f"{front}Is {VALUE}") == f"{front}Is {FILLED}"


@pytest.mark.parametrize(
    "text",
    [
        "A stray ` tick\n\nVALUE and ` another",
        "Escaped \\` ticks VALUE \\`",
        "From $5 VALUE to $6",
        "- item\n\n    indented VALUE",
        "text\n      continued VALUE",
        "> ```\n> never closed\n\nIs VALUE",
        '!!! note\n\n    Is VALUE\n\n    === "Tab"\n\n        Is VALUE',
        "Term\n:   Meaning\n\n    Is VALUE",
        "---\n\nIs VALUE\n\n---",
        "Within \\[VALUE, 200\\]",
    ],
)
def test_what_only_looks_like_code_is_filled(publication, text):
    text = text.replace("VALUE", "a VALUE")
    assert publication.fill(text.replace("VALUE", VALUE)) == text.replace("VALUE", FILLED)


@pytest.mark.parametrize(
    ("first", "further", "parents"),
    [
        ("", "", ""),
        ("- ", "  ", "/ul/li"),
        ("1. item\n\n    ", "    ", "/ol/li"),
        ("> ", "> ", "/blockquote"),
        ("> 10) - ", ">       ", "/blockquote/ol/li/ul/li"),
    ],
)
def test_figures_and_tables_stay_in_their_list_or_quote(publication, first, further, parents):
    text = first + f"{FIGURE}\n{TABLE}\nThen *this*.".replace("\n", f"\n{further}")
    page = Document(github_html(publication.fill(text)))
    assert [image.path for image in page.find("img")] == [f"{parents}/p/img"]
    assert page.texts(f"{parents}/table/tbody/tr/td"[1:]) == ["walk", "23%", "HMC", "80%"]
    assert [cell.attributes.get("align") for cell in page.find("th")] == ["left", "right"]
    assert [element.path for element in page.find("em")] == [f"{parents}/p/em"]


def test_figures_and_tables_in_a_cell_a_link_and_indented_html(publication):
    inline = FIGURE.replace("\n", "")
    nested = f"{FIGURE}\n{TABLE}".replace("\n", "\n      ")
    text = f"| a |\n|---|\n| {inline} |\n\n[{inline}](a.md)\n\n<div>\n      {nested}\n</div>\n"
    page = Document(github_html(publication.fill(text)))
    places = ["/table/tbody/tr/td/img", "/p/a/img", "/div/p/img"]
    assert [image.path for image in page.find("img")] == places
    assert page.texts("div/table/tbody/tr/td") == ["walk", "23%", "HMC", "80%"]


def test_an_html_article(publication):
    text = f"<body>\n    <p>`{VALUE}`</p>\n\n    {TABLE}\n<div\n>{FIGURE}</div></body>"
    page = Document(publication.fill(text, "page.html"))
    assert page.text == "`168` samplerrate walk23% HMC80%"
    assert page.find("div/img")


@pytest.mark.parametrize(
    "old", ["to come", "![old](old.png)", "<img>\n\n<p>Old</p>", "<div>", "x\n\n<p>"]
)
def test_old_content_makes_no_difference(publication, old):
    rest = f"<!-- / -->\n{VALUE} is *big* `{VALUE}`\n{TABLE}"
    fresh = publication.fill(f"<!-- figure orbit -->\n{rest}")
    assert publication.fill(f"<!-- figure orbit -->\n{old}\n{rest}") == fresh


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!-- value ess.ratoi .0f --><!-- / -->", "3: unknown value 'ess.ratoi'. .*'ess.ratio'"),
        ("<!-- value ratio .0f --><!-- / -->", "3: unknown value 'ratio'. .*'ess.ratio'"),
        ("<!-- value ess.qqqqqqqq --><!-- / -->", "3: .* Choose from: ess.ratio, ess.big"),
        ("<!-- value ess.ratio .0z --><!-- / -->", "3: the format '.0z' does not suit 168.4321"),
        ("<!-- value ess.ratio[0] --><!-- / -->", "3: 'ess.ratio' is not a list"),
        ("<!-- figure orbti -->\n<!-- / -->", "3: unknown figure 'orbti'. Did you mean 'orbit'"),
        ("<!-- table ess.rate -->\n<!-- / -->", "3: unknown table .* 'ess.rates'"),
        ("<!-- value --><!-- / -->", "3: the marker needs a name"),
        ("<!-- vaule ess.ratio -->1<!-- / -->", "3: unknown kind .* Did you mean 'value'"),
        ("Text\n<!-- / -->", "4: <!-- / --> closes nothing"),
        ("<!-- figure orbit -->\n\nProse.", "3: <!-- figure orbit --> is not closed. Put"),
        *(
            (formula.replace("X", VALUE.replace("old", "")), "3: .* <!-- math x = {ess.ratio:.0f}")
            for formula in ["$x = X$", "So $X$", "\\(x = X\\)", "$$ x = X $$"]
        ),
        ("<!-- math x = {ess.ratio} -->", "3: .* is not closed"),
        ("<!-- math x = {ess.ratio --><!-- / -->", "3: the braces .* do not match"),
        ("<!-- figure nonsense -->", "3: .* is not closed"),
        (f"<!-- figure orbit -->\nProse {VALUE}", "3: .* is not closed"),
        ("<!-- value ess.ratio .0f -->1, prose <!-- vaule x -->2<!-- / -->", "3: .* not closed"),
        ("<!-- value ess.ratio -->1, then\nprose<!-- / -->", "3: .* until line 4, .* erase"),
        (
            "<!-- figure orbit -->\n<img>\n\nI typed this here.\n<!-- / -->",
            "3: .* line 7, .* erase",
        ),
        (f"<!-- figure orbit -->\n{'Much prose. ' * 8}\n<!-- / -->", "3: .* erase"),
        ("<!-- table ess.rates -->\nMy prose, `<!-- table x -->`\n<!-- / -->", "3: .* erase"),
    ],
)
def test_a_fault_names_its_line_and_the_other_markers_are_filled(publication, text, message):
    text = f"Is {VALUE}\n\n{text}".replace("\n", "\r\n")
    with pytest.raises(FigmakeError, match=rf"^article\.md:{message}"):
        publication.fill(text)
    assert publication.read("article.md") == text.replace(VALUE, FILLED)


def test_all_faults_are_listed_and_sound_articles_are_written(publication):
    publication.config["articles"] = ["*.md", "godo.md"]
    publication.write("bad.md", "<!-- figure a -->\n<!-- figure b -->")
    publication.write("good.md", f"Is {VALUE}")
    publication.write("wide.md", f"Is {VALUE}".encode("utf-16"))
    with pytest.raises(FigmakeError) as error:
        publication.embed()
    missing, *faults = str(error.value).splitlines()
    assert missing.endswith("there is no file 'godo.md'. Did you mean 'good.md'?")
    assert [fault.split()[0] for fault in faults] == ["bad.md:1:", "bad.md:2:", "wide.md:1:"]
    assert publication.read("good.md") == f"Is {FILLED}"


def test_markers_of_a_step_that_is_not_built_yet_keep_their_content(publication):
    publication.write("scenes/later.py", "")
    waiting = "<!-- value later.x -->5<!-- / -->\n\n<!-- figure later -->\nold\n<!-- / -->"
    assert publication.fill(f"Is {VALUE} {waiting}") == f"Is {FILLED} {waiting}"
    assert ["has not been built" in warning for warning in publication.warnings] == [True, True]


def random_article(generator):
    """Text in which «» surround all that figmake may change."""
    value, figure, table = (
        f"<!-- {marker} -->«{old}»<!-- / -->"
        for marker, old in [
            ("value ess.ratio .0f", "old"),
            ("figure orbit", "\n"),
            ("table ess.rates", "\nold\n"),
        ]
    )
    live = [f"{value} *starts*", f"é\u2028\x0c {value}  ", f"## {value}", figure, table]
    blocks = []
    for _ in range(generator.randint(1, 6)):
        block = generator.choice(generator.choice([live, INERT[:3] + INERT[5:]]))
        for _ in range(generator.randint(0, 2)):
            first, further = generator.choice([("> ", "> "), ("- ", "  "), ("12. ", "    ")])
            block = first + block.replace("\n", f"\n{further}")
        blocks.append(block)
    text = "\n\n***\n\n".join(blocks) + generator.choice(["", "\n", "\n\n"])
    endings = generator.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
    return generator.choice(["", "\ufeff"]) + re.sub(
        "\n", lambda _: generator.choice(endings), text
    )


@pytest.mark.parametrize("seed", range(100))
def test_only_the_bytes_between_live_markers_change(publication, seed):
    marked = random_article(random.Random(seed))
    filled = publication.fill(re.sub("[«»]", "", marked))
    kept = re.split("«.*?»", marked, flags=re.S)
    assert re.fullmatch("((?!<!-- [^f]|old).)*".join(map(re.escape, kept)), filled, re.S)
    if "\r" in marked and "\n" not in marked.replace("\r\n", ""):
        assert "\n" not in filled.replace("\r\n", "")
    page = Document(github_html(filled))
    assert len(page.find("img")) == marked.count("orbit -->«")
    assert page.texts("td").count("23%") == marked.count("rates -->«")
    assert page.texts("em").count("starts") == marked.count("*starts*")
    assert page.text.count("168") == marked.count(".0f -->«")


@pytest.mark.parametrize("seed", range(30))
def test_a_forgotten_closing_marker_never_costs_text(publication, seed):
    generator = random.Random(seed)
    marked = random_article(generator) + f"\n\n***\n\nIs {VALUE.replace('old', '«»')}"
    closing = generator.choice(list(re.finditer("»<!-- / -->", marked)))
    text = re.sub("[«»]", "", marked[: closing.start()] + marked[closing.end() :])
    with pytest.raises(FigmakeError, match="is not closed"):
        publication.fill(text)
    kept = re.split("«.*?»", marked, flags=re.S)
    assert re.search(
        ".*".join(re.escape(part.removeprefix("<!-- / -->")) for part in kept),
        publication.read("article.md"),
        re.S,
    )
