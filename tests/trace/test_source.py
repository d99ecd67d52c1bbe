"""The digest of source code, against Python's own parser."""

import ast
import random

import pytest

from figmake.trace.source import code_digest

SOURCE = '''\
"""A docstring.

# with what looks like a comment
"""
import os
def area(width, height=2):
    text = """first\x20

    # second"""
    total = width * \\
        height
    if total:
        return [total, "#", '#',
                f"{text}#{total}"]
    return r"\\"#"
'''
PIECES = ["\n", "\n\n", "  \n", "  # note\n", "#", " ", "x", "1", '"', "\r\n", "\t"]


def tree_of(source):
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return None


@pytest.mark.filterwarnings("ignore")
def test_it_changes_with_the_program_and_not_with_comments_or_blank_lines():
    choices, same = random.Random(1), 0
    for _ in range(3000):
        at, piece = choices.randrange(len(SOURCE)), choices.choice(PIECES)
        edited = (SOURCE[:at] + piece + SOURCE[at:]).encode()
        if tree_of(edited) != tree_of(SOURCE):
            assert code_digest(edited) != code_digest(SOURCE.encode()), edited
        elif "\n" in piece and SOURCE[at] == "\n":
            assert code_digest(edited) == code_digest(SOURCE.encode()), edited
            same += 1
    assert same > 20


@pytest.mark.parametrize(
    "saved",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.rstrip().encode("utf-8-sig"),
        f"# coding: latin-1\n# é\n{SOURCE}\n\n".encode("latin-1"),
    ],
)
def test_it_does_not_depend_on_how_the_file_was_saved(saved):
    assert code_digest(saved) == code_digest(SOURCE.encode())
