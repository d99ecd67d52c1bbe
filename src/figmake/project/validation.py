"""Turn `config.yaml` into a `Config`, or say which line is wrong."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from figmake.project.config import (
    ARTICLE_TARGETS,
    EXPORTS,
    FORMATS,
    MOST_PARTS,
    THEMES,
    Article,
    Config,
    Step,
    Variant,
)
from figmake.project.discovery import EXPERIMENTS, SCENES, config_file, same_name, scripts_in
from figmake.project.entries import Entry
from figmake.project.steps import StepTable
from figmake.project.sweeps import read_members
from figmake.project.yaml_file import read_yaml

Readers = dict[str, Callable[[Entry], Any]]


def _texts(entry: Entry) -> tuple[str, ...]:
    return tuple(item.text() for item in entry.items())


def _parts(entry: Entry) -> int:
    if entry.integer(1) > MOST_PARTS:
        raise entry.expected(f"at most {MOST_PARTS:,} parts")
    return entry.integer()


def _choices(choices: Collection[str], noun: str) -> Callable[[Entry], tuple[str, ...]]:
    return lambda entry: tuple(dict.fromkeys(item.one_of(choices, noun) for item in entry.items()))


def _text_by_picture(entry: Entry) -> str | dict[str, str]:
    if isinstance(entry.value, dict):
        return {picture: text.text().strip() for picture, text in entry.fields()}
    return "" if entry.value is None else entry.text().strip()


def _resources(entry: Entry) -> dict[str, int | str]:
    return {
        name: amount.value if isinstance(amount.value, str) else amount.integer(0)
        for name, amount in entry.fields()
    }


# How a step is run. In `defaults`, these reach experiments too.
_JOB_KEYS: Readers = {
    "timeout": Entry.positive,
    "threads": lambda entry: entry.integer(1),
    "priority": Entry.integer,
    "resources": _resources,
}
_SCRIPT_KEYS: Readers = {
    "params": lambda entry: {name: value.plain() for name, value in entry.fields()},
    "folder": Entry.folder,
    "inputs": _texts,
    "outputs": _texts,
    "args": _texts,
    "seed": lambda entry: entry.integer(0),
    "tolerance": lambda entry: {name: value.positive() for name, value in entry.fields()},
}
_EXPERIMENT_KEYS: Readers = {"frozen": Entry.flag, "commit_arrays": Entry.flag}
# For scenes and variants alike.
_FILE_KEYS: Readers = {
    "formats": _choices(FORMATS, "format"),
    "retina": Entry.flag,
    "embedded_fonts": Entry.flag,
    "min_font_size": Entry.positive,
    "min_dpi": Entry.positive,
}
_VARIANT_KEYS: Readers = {
    "style": _texts,
    "width": Entry.inches,
    "height": Entry.inches,
    "dpi": Entry.positive,
    **_FILE_KEYS,
}
_PICTURE_KEYS: Readers = {
    **_FILE_KEYS,
    "in_place": Entry.flag,
    "themes": _choices(THEMES, "theme"),
    "poster_frame": Entry.integer,
    "max_frames": lambda entry: entry.integer(1),
    "split": _parts,
    "max_kb": Entry.positive,
    "alt": _text_by_picture,
    "caption": _text_by_picture,
    "markup": Entry.flag,
}


def _read(entry: Entry, readers: Readers) -> dict[str, Any]:
    return {key: readers[key](value) for key, value in entry.fields(readers)}


def _article(entry: Entry) -> Article:
    if not isinstance(entry.value, dict):
        return Article(entry.text())
    keys = _read(
        entry,
        {
            "path": Entry.text,
            "target": lambda e: e.one_of(ARTICLE_TARGETS, "target"),
            "copy_to": Entry.text,
            "url": Entry.text,
        },
    )
    if "path" not in keys:
        raise entry.error("an article needs a 'path'.")
    return Article(**keys)


def _themes(entry: Entry) -> dict[str, dict[str, str]]:
    given = {
        theme: {name: color.text() for name, color in colors.fields()}
        for theme, colors in entry.fields(THEMES, "theme")
    }
    return {theme: colors | given.get(theme, {}) for theme, colors in THEMES.items()}


def _sequences(entry: Entry, names: Collection[str]) -> tuple[tuple[str, ...], ...]:
    sequences = entry.items()
    if not all(isinstance(sequence.value, list) for sequence in sequences):
        raise entry.expected("a list of lists, such as [[first, second]]")
    listed = [item.one_of(names, "step") for sequence in sequences for item in sequence.items()]
    if repeated := [name for name in listed if listed.count(name) > 1]:
        raise entry.error(f"'{repeated[0]}' stands twice.")
    return tuple(map(_choices(names, "step"), sequences))


def _variants(entry: Entry) -> dict[str, Variant]:
    for name, variant in entry.fields():
        if name in (*THEMES, "poster") or not re.fullmatch(r"[\w-]+", name):
            raise variant.error("its name must be one word, other than light, dark and poster.")
    return {name: Variant(**_read(one, _VARIANT_KEYS)) for name, one in entry.fields()}


def _assets(entry: Entry) -> str:
    if (folder := entry.folder()).partition("/")[0] in (".", ".git", ".figmake", SCENES):
        raise entry.expected("a folder of its own, below the project's root")
    return folder


def _existing_file(entry: Entry, root: Path) -> str:
    if not (root / entry.text()).is_file():
        raise entry.error(f"there is no file '{entry.text()}'.")
    return entry.text()


def read_config(root: Path) -> tuple[Config, dict[str, Step]]:
    """The config, whose file need not exist, and the steps, each after those that it needs."""
    path = config_file(root)
    scenes, experiments = scripts_in(root, SCENES), scripts_in(root, EXPERIMENTS)
    if shared := sorted(scenes.keys() & experiments.keys()):
        raise same_name(scenes[shared[0]], experiments[shared[0]])
    top = _read(
        Entry(read_yaml(path) if path.exists() else None, file=path.name),
        {
            "seed": lambda entry: entry.integer(0),
            "assets": _assets,
            "rules": lambda entry: _existing_file(entry, root),
            "cache": Entry.text,
            "cache_gb": Entry.positive,
            "articles": lambda entry: tuple(map(_article, entry.items())),
            "exports": lambda entry: _read(entry, dict.fromkeys(EXPORTS, Entry.text)),
            "themes": _themes,
            "variants": _variants,
            **dict.fromkeys(
                ("sequences", "defaults", "scenes", "experiments"), lambda entry: entry
            ),
        },
    )
    picture_keys = _PICTURE_KEYS | {"variants": _choices(top.get("variants", ()), "variant")}
    defaults = _read(top.pop("defaults", Entry(None)), _SCRIPT_KEYS | _JOB_KEYS | picture_keys)
    step_keys: Readers = {
        "script": lambda entry: entry.text().replace("\\", "/"),
        "command": Entry.text,
        "notebook": Entry.flag,
        "skip": Entry.flag,
        "foreach": lambda entry: read_members(entry, root),
        "needs": lambda entry: entry,
        **_SCRIPT_KEYS,
        **_JOB_KEYS,
    }

    def entries(kind: str, keys: Readers) -> dict[str, tuple[Entry, dict[str, Any]]]:
        listed = top.pop(kind, Entry(None)).fields()
        return {name: (entry, _read(entry, step_keys | keys)) for name, entry in listed}

    table, job_defaults = StepTable(root), {k: v for k, v in defaults.items() if k in _JOB_KEYS}
    table.add(scenes, entries("scenes", picture_keys), defaults, are_scenes=True)
    table.add(experiments, entries("experiments", _EXPERIMENT_KEYS), job_defaults, are_scenes=False)
    steps = table.steps(path.name)
    sequences = _sequences(top.pop("sequences", Entry(None)), steps)
    return Config(path.name, **top, sequences=sequences), steps
