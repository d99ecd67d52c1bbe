"""Find what a name stands for, or say what the author may have meant."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.layout import Project
from figmake.project.manifest import Asset, Manifest, Value
from figmake.project.records import recorded_names
from figmake.publish.captions import quote_values, step_of
from figmake.publish.picture import Picture
from figmake.typeset.formatting import TextTable, format_table, format_value, members_of
from figmake.typeset.tex import as_math
from figmake.typeset.text import Math, Text, read_markup, read_math

_INDEXED = re.compile(r"(.+)\[(-?\d{1,9})\]")
_LIKE_A_FORMAT = re.compile(r"[^A-Za-z]*([A-Za-z]|sci|sig)?")


class NotBuiltError(FigmakeError):
    """The name may be right, but its step has failed or was not asked for."""


class Catalogue:
    def __init__(self, project: Project, manifest: Manifest) -> None:
        self._project = project
        self._assets = manifest.assets
        self.values = {_composed(name): value for name, value in manifest.values.items()}
        self.tables = {_composed(name): table for name, table in manifest.tables.items()}
        self.pictures: dict[str, Picture] = {}
        self._by_scene: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_file = {
            _composed(name): file
            for file in manifest.assets
            for name in (project.output_name(file), file)
        }
        self._by_last_part: dict[str, list[str]] = defaultdict(list)  # of the pictures in place

        files: dict[str, dict[str, Asset]] = defaultdict(dict)
        for file, asset in manifest.assets.items():
            files[_composed(asset.picture)][file] = asset
        for name, assets in files.items():
            scene = next(iter(assets.values())).scene
            self.pictures[name] = Picture(name, scene, assets)
            self._by_scene[scene][name] = None
            if "/" in name:
                self._by_last_part[name.rpartition("/")[2]].append(name)

    def knows(self, argument: str) -> bool:
        """Whether a marker's argument names anything at all, or starts with a step's name."""
        name, steps = _composed(argument), self._project.steps
        return bool(
            name in steps
            or name in self.pictures
            or name in self._by_last_part
            or step_of(name, steps)
        )

    def value(self, argument: str) -> Text:
        """The text for `NAME` or `NAME FORMAT`, where the name may hold spaces."""
        name, *rest = _composed(argument).rsplit(maxsplit=1)
        has_format = rest and (self._is_value(name) or _LIKE_A_FORMAT.fullmatch(rest[0]))
        if has_format and not self._is_value(argument):
            return self._show(name, rest[0])
        return self._show(argument, "")

    def formula(self, tex: str) -> Math:
        """Read TeX as mathematics, with the values that it quotes filled in."""
        text = Text(read_math(_composed(tex)))
        return Math(as_math(quote_values(text, self._project.steps, self._show)))

    def table(self, name: str) -> TextTable:
        if (table := self.tables.get(_composed(name))) is None:
            raise self._unknown("table", name, self.tables)
        return format_table(table)

    def picture(self, name: str) -> Picture:
        """Find a picture by its name, that of a scene with one picture, or that of a file."""
        name = _composed(name)
        if name in self.pictures:
            return self._described(self.pictures[name])
        if file := self._by_file.get(name):
            return self.picture(self._assets[file].picture).narrowed_to(file)
        choices = self._choices(name)
        if len(choices) == 1:
            return self.picture(choices[0])
        if choices:
            listing = ", ".join(choices[:10]) + (", ..." if len(choices) > 10 else "")
            subject = f"the scene '{name}' has" if name in self._by_scene else f"'{name}' may be"
            raise FigmakeError(f"{subject} several pictures. Name one: {listing}.")
        if name in self._unbuilt:
            raise NotBuiltError(f"'{name}' has not been built.")
        hint = did_you_mean(name, [*self.pictures, *self._by_scene, *self._unbuilt_scenes])
        if self._unbuilt_scenes and not hint:
            raise NotBuiltError(f"no scene that has been built draws '{name}'.")
        raise FigmakeError(f"unknown figure '{name}'.{hint or _listing('figure', self.pictures)}")

    def pictures_by_every_name(self) -> dict[str, Picture]:
        others = [
            name for name in [*self._by_last_part, *self._by_scene] if len(self._choices(name)) == 1
        ]
        return {name: self.picture(name) for name in dict.fromkeys([*self.pictures, *others])}

    def _choices(self, name: str) -> list[str]:
        """The pictures in place that end in this name, or those of this scene, variants aside."""
        drawn = self._by_scene.get(name, ())
        return self._by_last_part.get(name) or list(
            dict.fromkeys(map(self._without_variant, drawn))
        )

    def _without_variant(self, name: str) -> str:
        step = self._project.steps.get(self.pictures[name].scene)
        start, _, end = name.rpartition(".")
        return start if step and end in step.settings.variants and start in self.pictures else name

    def _described(self, picture: Picture) -> Picture:
        if not (step := self._project.steps.get(picture.scene)):
            return picture
        texts = {}
        for key, given in {"alt": step.settings.alt, "caption": step.settings.caption}.items():
            try:
                text = given if isinstance(given, str) else self._text_for(picture, given)
                read = read_markup if step.settings.markup else Text
                texts[key] = quote_values(read(_composed(text)), self._project.steps, self._quote)
            except FigmakeError as error:
                place = f"{self._project.config.file}: scenes.{step.sweep or step.name}.{key}"
                raise FigmakeError(f"{place}: {error}") from error
        return replace(picture, alt=str(texts["alt"]), caption=texts["caption"])

    def _text_for(self, picture: Picture, texts: dict[str, str]) -> str:
        def spellings(name: str) -> list[str]:
            full = [name, self._without_variant(name)]
            return [*full, *(one.rpartition("/")[2] for one in full)]

        drawn = self._by_scene[picture.scene]
        for name in texts.keys() - {one for full in drawn for one in spellings(full)}:
            hint = did_you_mean(name, drawn) or _listing("picture", drawn)
            raise FigmakeError(f"the scene draws no picture '{name}'.{hint}")
        return next((texts[name] for name in spellings(picture.name) if name in texts), "")

    def _quote(self, name: str, spec: str) -> Text:
        try:
            return self._show(name, spec)
        except NotBuiltError:
            return Text("?")

    def _show(self, name: str, spec: str) -> Text:
        return format_value(self.look_up(_composed(name)), spec)

    def _is_value(self, name: str) -> bool:
        return _root(_composed(name), self.values) in self.values

    def look_up(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        whole, dot, part = name.rpartition(".")
        if self._is_value(whole) and (parts := members_of(self.look_up(whole))):
            if dot + part in parts:
                return parts[dot + part]
            raise FigmakeError(f"'{whole}' has no '{part}'. It has: {', '.join(parts)}.")
        if not (indexed := _INDEXED.fullmatch(name)):
            raise self._unknown("value", name, self.values)
        members, index = self.look_up(indexed[1]), int(indexed[2])
        if not isinstance(members, list):
            raise FigmakeError(f"'{indexed[1]}' is not a list. Leave out [{index}].")
        if not -len(members) <= index < len(members):
            raise FigmakeError(f"'{indexed[1]}' has {len(members)} members, counted from 0.")
        return members[index]

    def _unknown(self, noun: str, name: str, names: Collection[str]) -> FigmakeError:
        step = step_of(name, self._project.steps)
        if step in self._unbuilt:
            return NotBuiltError(f"'{step}' has not been built.")
        without_step = [full for full in names if full.endswith(f".{name}")]
        hint = f" Did you mean '{without_step[0]}'?" if without_step else did_you_mean(name, names)
        nearby = [full for full in names if full.startswith(f"{step}.")] or names
        return FigmakeError(f"unknown {noun} '{name}'.{hint or _listing(noun, nearby)}")

    @cached_property
    def _unbuilt(self) -> set[str]:
        steps = self._project.steps
        recording = {step_of(name, steps) for name in [*self.values, *self.tables]}
        return steps.keys() - {*recorded_names(self._project), *self._by_scene, *recording}

    @cached_property
    def _unbuilt_scenes(self) -> list[str]:
        return sorted(name for name in self._unbuilt if self._project.steps[name].is_scene)


def pictures(project: Project, manifest: Manifest) -> dict[str, Picture]:
    """Every picture by name, with the values in its alt text and caption filled in."""
    catalogue = Catalogue(project, manifest)
    return {name: catalogue.picture(name) for name in catalogue.pictures}


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _root(name: str, values: Collection[str]) -> str:
    """The name without its list indices."""
    while name not in values and (indexed := _INDEXED.fullmatch(name)):
        name = indexed[1]
    return name


def _listing(noun: str, names: Collection[str]) -> str:
    if not names:
        return f" No step makes a {noun}."
    if len(names) > 10:
        return " manifest.json lists them all."
    return f" Choose from: {', '.join(names)}."
