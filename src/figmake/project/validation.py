"""Turn `config.yaml` into a `Config`, or say which line is wrong."""

from collections.abc import Callable, Collection
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError
from figmake.project.config import (
    ARTICLE_TARGETS,
    EXPORTS,
    FORMATS,
    THEMES,
    Article,
    Config,
    Settings,
)
from figmake.project.entries import Entry
from figmake.project.yaml_file import read_yaml

Readers = dict[str, Callable[[Entry], Any]]


def _texts(entry: Entry) -> tuple[str, ...]:
    return tuple(item.text() for item in entry.items())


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
    "inputs": _texts,
    "outputs": _texts,
    "args": _texts,
    "seed": lambda entry: entry.integer(0),
    "tolerance": lambda entry: {name: value.positive() for name, value in entry.fields()},
}
_EXPERIMENT_KEYS: Readers = {"frozen": Entry.flag, "commit_arrays": Entry.flag}
_PICTURE_KEYS: Readers = {
    "formats": _choices(FORMATS, "format"),
    "themes": _choices(THEMES, "theme"),
    "retina": Entry.flag,
    "poster_frame": Entry.integer,
    "max_frames": lambda entry: entry.integer(1),
    "max_kb": Entry.positive,
    "alt": _text_by_picture,
    "caption": _text_by_picture,
}


def _read(entry: Entry, readers: Readers) -> dict[str, Any]:
    return {key: readers[key](value) for key, value in entry.fields(readers)}


def _article(entry: Entry) -> Article:
    if not isinstance(entry.value, dict):
        return Article(entry.text())
    keys = _read(
        entry, {"path": Entry.text, "target": lambda e: e.one_of(ARTICLE_TARGETS, "target")}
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


def read_config(path: Path, scenes: Collection[str], experiments: Collection[str]) -> Config:
    """The configuration of a project with these steps. The file need not exist."""
    names = dict.fromkeys([*scenes, *experiments])
    step_keys = {"needs": _choices(names, "step"), **_SCRIPT_KEYS, **_JOB_KEYS}
    scene_keys, experiment_keys = step_keys | _PICTURE_KEYS, step_keys | _EXPERIMENT_KEYS

    def steps(known: Collection[str], noun: str, keys: Readers) -> Callable[[Entry], Any]:
        return lambda entry: {name: _read(step, keys) for name, step in entry.fields(known, noun)}

    top = _read(
        Entry(read_yaml(path) if path.exists() else None),
        {
            "seed": lambda entry: entry.integer(0),
            "cache": Entry.text,
            "cache_gb": Entry.positive,
            "articles": lambda entry: tuple(map(_article, entry.items())),
            "exports": lambda entry: _read(entry, dict.fromkeys(EXPORTS, Entry.text)),
            "themes": _themes,
            "sequences": lambda entry: _sequences(entry, names),
            "defaults": lambda entry: _read(entry, _SCRIPT_KEYS | _JOB_KEYS | _PICTURE_KEYS),
            "scenes": steps(scenes, "scene", scene_keys),
            "experiments": steps(experiments, "experiment", experiment_keys),
        },
    )
    scene_defaults = top.pop("defaults", {})
    job_defaults = {key: value for key, value in scene_defaults.items() if key in _JOB_KEYS}
    entries = top.pop("scenes", {}) | top.pop("experiments", {})
    settings = {
        name: _settings(scene_defaults if name in scenes else job_defaults, entries.get(name, {}))
        for name in names
    }
    return Config(**top, steps={name: settings[name] for name in _needs_first(settings)})


def _settings(defaults: dict[str, Any], own: dict[str, Any]) -> Settings:
    params = defaults.get("params", {}) | own.get("params", {})
    return Settings(**(defaults | own | {"params": params}))


def _needs_first(settings: dict[str, Settings]) -> list[str]:
    try:
        graph = {name: entry.needs for name, entry in settings.items()}
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " needs ".join(reversed(error.args[1]))
        raise FigmakeError(f"config.yaml: the steps form a cycle: {cycle}.") from error
