"""`foreach`: one step for each value, combination of values, or file."""

import glob
import itertools
import math
import re
import unicodedata
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from figmake.project.entries import Entry

MAX_STEPS = 20_000


class Choice(NamedTuple):
    label: str  # in the step's name
    value: Any  # in its params
    text: str  # in place of {key}, as the config spells it


Member = dict[str, Choice]  # by key


def read_members(entry: Entry, root: Path) -> list[Member]:
    """The members of a `foreach`: all combinations of a mapping, or each mapping of a list."""
    if isinstance(entry.value, list):
        members = [{key: _choice(one) for key, one in item.fields()} for item in entry.items()]
    else:
        choices = {key: _choices(values, root) for key, values in entry.fields()}
        if (count := math.prod(map(len, choices.values()))) > MAX_STEPS:
            raise entry.error(f"{count:,} steps is more than the limit of {MAX_STEPS:,}.")
        members = [
            dict(zip(choices, one, strict=True)) for one in itertools.product(*choices.values())
        ]
    if not members or not all(members):
        raise entry.expected("a key with some values, such as {galaxy: [m31, m33]}")
    names = Counter(suffix_of(member).casefold() for member in members)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise entry.error(
            f"two members would both be called '{repeated[0]}'. "
            "Name them, as in {key: {name: value}}."
        )
    return members


def suffix_of(member: Member) -> str:
    return "-".join(choice.label for choice in member.values())


def filled(text: str, member: Member, quote: Any = str) -> str:
    """Fill in a member's `{key}` and `{key.label}`. Other braces, as in captions, stay."""
    return re.sub(r"(?<!\$)\{(\w+)(\.label)?\}", lambda found: _filling(found, member, quote), text)


def _filling(found: re.Match[str], member: Member, quote: Any) -> str:
    if not (choice := member.get(found[1])):
        return found[0]
    return str(quote(choice.label if found[2] else choice.text))


def _choices(entry: Entry, root: Path) -> list[Choice]:
    if isinstance(entry.value, dict):
        return [
            Choice(_label(name, one), one.plain(), one.text() if _is_scalar(one) else name)
            for name, one in entry.fields()
        ]
    if isinstance(entry.value, str) and glob.has_magic(entry.value):
        return _files(entry, root)
    return list(map(_choice, entry.items()))


def _choice(entry: Entry) -> Choice:
    if not _is_scalar(entry):
        raise entry.error(
            "a list or mapping needs a name here, as in {small: [1, 2], large: [8, 9]}."
        )
    return Choice(_label(entry.text(), entry), entry.plain(), entry.text())


def _files(entry: Entry, root: Path) -> list[Choice]:
    """A choice for each matching file, labelled by the pattern's open part, less its suffix."""
    pattern = PurePosixPath(entry.text())
    paths = sorted(
        Path(path).as_posix() for path in glob.glob(entry.text(), root_dir=root, recursive=True)
    )
    if not paths:  # to go on would remove the pictures of all members
        raise entry.error(f"no file matches '{pattern}'.")
    start = next(at for at, part in enumerate(pattern.parts) if glob.has_magic(part))
    end = None if glob.has_magic(pattern.name) else -1
    stems = ("/".join(PurePosixPath(path).parts[start:end]) for path in paths)
    suffix = "" if end or glob.has_magic(pattern.suffix) else pattern.suffix
    return [
        Choice(_label(stem.removesuffix(suffix), entry), path, path)
        for stem, path in zip(stems, paths, strict=True)
    ]


def _label(text: str, entry: Entry) -> str:
    label = re.sub(r"[^\w.+-]+", "_", unicodedata.normalize("NFC", text)).strip(".")
    if not label or len(label) > 100:
        raise entry.error(
            f"'{text[:40]}' cannot be part of a name. Give it one, as in {{name: value}}."
        )
    return label


def _is_scalar(entry: Entry) -> bool:
    return not isinstance(entry.value, dict | list | None)
