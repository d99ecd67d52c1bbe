"""Make the steps from the config's entries and the scripts that lie where steps do."""

import os
import re
import shlex
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.config import Settings, Step
from figmake.project.entries import Entry
from figmake.project.sweeps import MAX_STEPS, Member, filled, suffix_of

Keys = dict[str, Any]  # of one entry, as read. `needs` is still an Entry.
_FILLED = ("args", "inputs", "outputs", "folder", "alt", "caption", "params")
# A command draws in its own way.
_OF_MATPLOTLIB = ("themes", "variants", "retina", "args")


class StepTable:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._keys: dict[str, Keys] = {}
        self._origins: dict[str, tuple[bool, str | None, Member]] = {}
        self.sweeps: dict[str, list[str]] = {}

    def add(
        self,
        found: Mapping[str, str],
        entries: Mapping[str, tuple[Entry, Keys]],
        defaults: Keys,
        *,
        are_scenes: bool,
    ) -> None:
        """Add the scenes or the experiments. `found` are the scripts in their folder, by name."""
        given = {
            os.path.normpath(keys["script"]) for _, keys in entries.values() if "script" in keys
        }
        names = [
            name for name in found if name in entries or os.path.normpath(found[name]) not in given
        ]
        own = [name for name, (_, keys) in entries.items() if keys.keys() & {"script", "command"}]
        added = set()
        for name in dict.fromkeys([*names, *own]):
            entry, keys = entries.get(name, (Entry(None), {}))
            if not keys.get("skip"):
                added |= self._add_one(
                    name, entry, self._merged(name, entry, found, defaults, keys), are_scenes
                )
        for name in entries.keys() - {*names, *own}:
            entry, keys = entries[name]
            if name in added:  # one member of a sweep, with keys of its own
                self._keys[name] = _over(self._keys[name], keys)
                if keys.get("skip"):
                    self.sweeps[str(self._origins[name][1])].remove(name)
                    del self._keys[name]
            else:
                noun, place = "scene" if are_scenes else "experiment", entry.key.partition(".")[0]
                hint = did_you_mean(name, [*found, *added]) or " Give it a `script` or `command`."
                raise entry._replace(key=place).error(f"unknown {noun} '{name}'.{hint}")

    def steps(self, config_name: str) -> dict[str, Step]:
        """All steps by name, each after those that it needs."""
        steps = {name: self._step(name) for name in self._keys}
        try:
            order = TopologicalSorter({name: step.settings.needs for name, step in steps.items()})
            return {name: steps[name] for name in order.static_order()}
        except CycleError as error:
            cycle = " needs ".join(reversed(error.args[1]))
            raise FigmakeError(f"{config_name}: the steps form a cycle: {cycle}.") from error

    def _merged(
        self, name: str, entry: Entry, found: Mapping[str, str], defaults: Keys, keys: Keys
    ) -> Keys:
        if name not in found and (
            re.search(r'[\x00-\x1f/\\:*?"<>|]', name) or name[:1] in ("", ".")
        ):
            raise entry.error("this cannot be the name of a file, so it cannot be a step's.")
        if "command" in keys:
            if script := keys.get("script", found.get(name)):
                raise entry.error(f"it has a command and the script {script}. Remove one.")
            return _over({k: v for k, v in defaults.items() if k not in _OF_MATPLOTLIB}, keys)
        script = Path(os.path.normpath(keys.get("script") or found[name])).as_posix()
        if "script" in keys:
            if name in found and found[name] != script:
                raise entry.error(f"{found[name]} has this name too. Rename one of the two.")
            if not (self._root / script).is_file():
                beside = [
                    Path(script).with_name(f.name).as_posix()
                    for f in (self._root / script).parent.glob("*")
                ]
                raise entry.error(f"there is no file '{script}'.{did_you_mean(script, beside)}")
        return _over(defaults, keys) | {"script": script}

    def _add_one(self, name: str, entry: Entry, keys: Keys, is_scene: bool) -> set[str]:
        members = {f"{name}-{suffix_of(one)}": one for one in keys.get("foreach", ())}
        if taken := [one for one in [name, *members] if one in self._keys or one in self.sweeps]:
            raise entry.error(f"two steps would be called '{taken[0]}'. Rename one of them.")
        if members:
            self.sweeps[name] = list(members)
        for full_name, member in (members or {name: {}}).items():
            self._keys[full_name] = keys
            self._origins[full_name] = is_scene, name if members else None, member
        if len(self._keys) > MAX_STEPS:
            raise FigmakeError(
                f"{len(self._keys):,} steps is more than the limit of {MAX_STEPS:,}."
            )
        return set(members)

    def _step(self, name: str) -> Step:
        (is_scene, sweep, member), keys = self._origins[name], dict(self._keys[name])
        script = keys.pop("script", "")
        for key in ("foreach", "skip"):
            keys.pop(key, None)
        if member:
            keys |= {key: _filled(keys[key], member) for key in keys.keys() & _FILLED}
            keys["params"] = keys["params"] | {key: choice.value for key, choice in member.items()}
            if "command" in keys:
                keys["command"] = filled(keys["command"], member, shlex.quote)
        items = keys["needs"].items() if "needs" in keys else []
        named = [self._known(item._replace(raw=filled(item.text(), member))) for item in items]
        keys["needs"] = tuple(
            dict.fromkeys(one for need in named for one in self.sweeps.get(need, [need]))
        )
        labels = tuple(choice.label for choice in member.values())
        return Step(name, script, Settings(**keys), is_scene, sweep, labels)

    def _known(self, need: Entry) -> str:
        name = need.text()
        return name if name in self._keys else need.one_of([*self._keys, *self.sweeps], "step")


def _over(base: Keys, keys: Keys) -> Keys:
    return base | keys | {"params": base.get("params", {}) | keys.get("params", {})}


def _filled(value: Any, member: Member) -> Any:
    if isinstance(value, dict):
        return {_filled(key, member): _filled(one, member) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_filled(one, member) for one in value)
    return filled(value, member) if isinstance(value, str) else value
