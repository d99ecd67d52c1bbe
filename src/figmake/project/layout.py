"""A project: its steps, and where everything lives."""

import os
import posixpath
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from figmake.project.config import Config, Step
from figmake.project.discovery import find_root
from figmake.project.files import move_atomically, stays_below
from figmake.project.streams import STREAMS_FILE, read_states

# In a scratch copy, the file that names the project which it stands for.
ORIGINAL = ".figmake/original"
# Marks the links that a scratch copy has in place of files, as the start of their targets.
LINK_MARK = "/./"


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config
    steps: dict[str, Step]  # each after those that it needs
    assets: Path

    @classmethod
    def load(cls, root: Path) -> Self:
        # Imported late: a process that runs scripts must not seem to depend on PyYAML.
        from figmake.project.validation import read_config

        root = root.resolve()
        config, steps = read_config(root)
        config = replace(config, states=read_states(root / STREAMS_FILE, config))
        return cls(root, config, steps, root / config.assets)

    @classmethod
    def find(cls) -> Self:
        """The project that the working folder is in."""
        return cls.load(find_root())

    @property
    def is_trial(self) -> bool:
        """Whether this is a scratch copy of a project."""
        return original_root(self.root) != self.root

    def members(self, name: str) -> list[str]:
        """The steps that a name stands for: itself, or all of its sweep."""
        return (
            [name]
            if name in self.steps
            else [s.name for s in self.steps.values() if s.sweep == name]
        )

    def asset_path(self, name: str) -> Path:
        return asset_path(self.assets, name)

    def output_name(self, asset: str) -> str:
        """An asset's path from the root."""
        path = f"{self.config.assets}/{asset}"
        return posixpath.normpath(path) if is_in_place(asset) else path

    def may_have_asset(self, name: str) -> bool:
        """Whether an asset may have this name. No record may get another file shown or removed."""
        path = self.output_name(name)
        return (
            stays_below(path)
            and not name.startswith("/")
            and not (is_in_place(name) and "/." in f"/{path}")
        )

    def shown_asset(self, name: str) -> Path | None:
        """An asset's file for a page to show, or None if missing or linked out of the project."""
        inside = (self.root if is_in_place(name) else self.assets).resolve()
        path = Path(os.path.realpath(self.asset_path(name))) if self.may_have_asset(name) else None
        return path if path and os.path.isfile(path) and path.is_relative_to(inside) else None

    def asset_name(self, path: str) -> str:
        """An asset's name for a path from the root: the reverse of `output_name`."""
        return posixpath.relpath(f"/{path}", f"/{self.config.assets}")

    @property
    def manifest_path(self) -> Path:
        return self.assets / "manifest.json"

    @property
    def records(self) -> Path:
        return self.assets / ".records"

    @property
    def cache(self) -> Path:
        """The folder for all that is not committed."""
        return self.root / ".figmake"

    def cache_folder(self, name: str) -> Path:
        return cache_folder(self.root, name)

    def failure_mark(self, name: str) -> Path:
        """A file that exists while a step's last run has failed although its record verifies."""
        return self.cache / "failed" / name


def cache_folder(root: Path, name: str) -> Path:
    """A folder in `.figmake/`, made if need be, that git ignores whatever the project says."""
    folder = root / ".figmake" / name
    folder.mkdir(parents=True, exist_ok=True)
    if not (rules := root / ".figmake" / ".gitignore").exists():
        rules.write_text("*\n")
    return folder


def is_in_place(asset: str) -> bool:
    """Whether this names a picture that stays where it was saved, as ../figures/a.png does."""
    return asset.startswith("../")


def asset_path(assets: Path, name: str) -> Path:
    """An asset's path, worked out without the disk, where `assets` may be missing or a link."""
    return Path(os.path.normpath(assets / name)) if is_in_place(name) else assets / name


def original_root(root: Path) -> Path:
    """The root of the project that this one is a scratch copy of, or else its own."""
    return Path(os.fsdecode((root / ORIGINAL).read_bytes())) if (root / ORIGINAL).exists() else root


def top_of_copy(root: Path, original: Path) -> Path:
    """The folder below which a scratch copy lies, at the whole path of its original."""
    return Path(*root.parts[: 1 + len(root.parts) - len(original.parts)])


def in_copy(path: str, original: Path, root: Path) -> str:
    """What stands for this path in the copy at `root`. One outside the original stays as it is."""
    is_inside = Path(path).is_relative_to(original)
    return str(root / os.path.relpath(path, original)) if is_inside else path


def repository_of(root: Path) -> Path:
    """The top of the git repository that holds the project, or else its root."""
    top = next((up for up in (root, *root.parents) if (up / ".git").exists()), root)
    return root if top == Path.home() else top  # a repository of dotfiles is none of the project's


def displace(root: Path, path: Path, move: Callable[[Path, Path], None] = move_atomically) -> None:
    """Move a file to `.figmake/displaced/` rather than delete it. The latest of a name is kept."""
    name = path.relative_to(root) if path.is_relative_to(root) else path.name
    with suppress(NotADirectoryError, IsADirectoryError, FileExistsError):
        return move(path, root / ".figmake" / "displaced" / name)
    return move(path, root / ".figmake" / "displaced" / os.urandom(4).hex() / name)


def is_scratch_link(path: str) -> bool:
    """Whether this is a scratch copy's link to a file or folder of the original."""
    return os.path.islink(path) and os.readlink(path).startswith(LINK_MARK)
