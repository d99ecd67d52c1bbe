"""No word of the author's is lost between markers."""

import random
import re
import subprocess
import sys

import pytest

from figmake.errors import FigmakeError
from support.projects import REPOSITORY

MARKERS = ["value ess.ratio", "value ess.text", "value k.K", "figure still", "table ess.rates"]
PROSE = [
    "which I find surprisingly large",
    "<b>Note.</b> This is all mine, and it stays",
    "这张图显示了轨迹",
    "ภาพนี้แสดงวิถีการเคลื่อนที่ของอนุภาค",
    "| my | own | row | here |",
    '<img src="my-own-photo-of-it.jpg" alt="Mine">',
]


@pytest.mark.parametrize("path", ["a.md", "a.qmd", "a.html"])
@pytest.mark.parametrize("seed", range(15))
def test_prose_anywhere_between_markers_is_kept_and_reported(science, seed, path):
    chance = random.Random(seed)
    marker, prose = chance.choice(MARKERS), chance.choice(PROSE)
    start = "Is " * marker.startswith("value") + f"<!-- {marker} -->"
    text = f"{start}<!-- / -->"
    text = science.fill(text, path) if seed % 3 else text
    gaps = [gap.start() for gap in re.finditer(r"(?m)$|(?=<!--)", text)]
    at = chance.choice([gap for gap in gaps if len(start) <= gap <= text.rindex("<!--")])
    edited = f"{text[:at]} {prose}{text[at:]}"
    with pytest.raises(FigmakeError, match="would erase text"):
        science.fill(edited, path)
    assert science.read(path) == edited


@pytest.mark.parametrize(
    ("marker", "old", "new"),
    [
        ("value ess.ratio", "168.4", "168 times"),
        ("table ess.rates", "23%", "99%"),
        ("table ess.rates", "23%", "≤ 23%"),
        ("table ess.rates", "23%", "23%*"),
        ("figure fit", "With", "For"),
    ],
)
def test_so_is_a_small_edit(science, marker, old, new):
    filled = science.fill(f"<!-- {marker} --><!-- / -->")
    with pytest.raises(FigmakeError, match="would erase text"):
        science.fill(filled.replace(old, new))


@pytest.mark.parametrize("old", ["?", "TODO", "figure goes here", "待定", "1e-05", "1, 2, 3" * 20])
def test_a_placeholder_is_replaced_and_can_be_recovered(publication, old):
    assert old not in publication.fill(f"Is <!-- value ess.ratio -->{old}<!-- / -->")
    assert f"article.md:1: value ess.ratio\n{old}" in publication.read(".figmake/replaced.txt")


def test_our_own_text_is_replaced_even_after_a_formatter_and_git(science):
    text = "Is <!-- value ess.text --><!-- / -->\n\n<!-- table ess.rates -->\n<!-- / -->"
    filled = science.fill(text)
    tidied = (
        re.sub(r" *\| *", "|", filled)
        .replace("-----", "-")
        .replace("&#42;", "\\*")
        .replace("\n", "\r\n")
    )
    science.values("ess", text="Now it says something else").table("ess.rates", ["other"], [[1]])
    assert science.fill(tidied).replace("\r\n", "\n") == science.fill(text)


def test_a_merge_conflict_is_a_fault_and_an_example_of_one_is_not(publication):
    conflict = "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> theirs\n"
    publication.fill(f"```\n{conflict}```\n")
    with pytest.raises(FigmakeError, match=r"article\.md:3: resolve this merge conflict"):
        publication.fill(f"Title\r\n\r\n{conflict}")


def test_no_pattern_is_possessive():
    """Python before 3.11.5 misreads those, and Debian 12 has 3.11.2."""
    check = """
import pkgutil, re, importlib, figmake.publish, figmake.typeset
for package in (figmake.publish, figmake.typeset):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, re.Pattern):
                re.compile(value.pattern, value.flags | re.DEBUG)
"""
    parsed = subprocess.check_output([sys.executable, "-c", check], cwd=REPOSITORY, text=True)
    assert "MAX_REPEAT" in parsed
    assert "POSSESSIVE" not in parsed and "ATOMIC" not in parsed
