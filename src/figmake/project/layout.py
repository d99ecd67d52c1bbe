"""A project: its steps, and where everything lives."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from figmake.errors import FigmakeError
from figmake.project.config import Config, Settings
from figmake.project.files import move_atomically
from figmake.project.streams import STREAMS_FILE, read_states

SCENES = "scenes"
EXPERIMENTS = "scripts/experiments"
# In a scratch copy, the file that names the project which it stands for.
ORIGINAL = ".figmake/original"
# Marks the links that a scratch copy has in place of files, as the start of their targets.
LINK_MARK = "/./"
MAX_STEPS = 20_000


@dataclass(frozen=True)
class Step:
    name: str
    script: str  # below the project's root
    settings: Settings

    @property
    def is_scene(self) -> bool:
        return self.script.startswith(SCENES)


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
        scenes, experiments = _scripts(root, SCENES), _scripts(root, EXPERIMENTS)
        if shared := sorted(scenes.keys() & experiments.keys()):
            both = f"{scenes[shared[0]]} and {experiments[shared[0]]}"
            raise FigmakeError(f"{both} have the same name. Rename one of them.")
        scripts = scenes | experiments
        if len(scripts) > MAX_STEPS:
            raise FigmakeError(f"{len(scripts):,} steps is more than the limit of {MAX_STEPS:,}.")
        config = read_config(root / "config.yaml", scenes, experiments)
        config = replace(config, states=read_states(root / STREAMS_FILE, config))
        steps = {name: Step(name, scripts[name], entry) for name, entry in config.steps.items()}
        return cls(root, config, steps, root / "assets")

    @classmethod
    def find(cls) -> Self:
        """The project that the working folder is in."""
        return cls.load(find_root())

    @property
    def is_trial(self) -> bool:
        """Whether this is a scratch copy of a project."""
        return original_root(self.root) != self.root

    @property
    def import_path(self) -> list[Path]:
        return [self.root / "scripts"]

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
        """Exists while a step's last run has failed although its record verifies."""
        return self.cache / "failed" / name


def cache_folder(root: Path, name: str) -> Path:
    """A folder in `.figmake/`, made if need be, that git ignores whatever the project says."""
    folder = root / ".figmake" / name
    folder.mkdir(parents=True, exist_ok=True)
    if not (rules := root / ".figmake" / ".gitignore").exists():
        rules.write_text("*\n")
    return folder


def find_root() -> Path:
    start = Path.cwd()
    for folder in (start, *start.parents):
        if any((folder / part).is_dir() for part in (SCENES, EXPERIMENTS, "assets/.records")):
            return folder
    raise FigmakeError(
        f"there is no {SCENES}/ folder in {start} or above it. "
        "`figmake init` starts a project, and `figmake render SCRIPT` needs none."
    )


def original_root(root: Path) -> Path:
    """The root of the project that this one is a scratch copy of, or else its own."""
    return Path(os.fsdecode((root / ORIGINAL).read_bytes())) if (root / ORIGINAL).exists() else root


def top_of_copy(root: Path, original: Path) -> Path:
    """A scratch copy lies at the original's whole path, below this folder of its own."""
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
    """In place of deleting a file that is most likely ours, keep the latest of its name."""
    name = path.relative_to(root) if path.is_relative_to(root) else path.name
    with suppress(NotADirectoryError, IsADirectoryError, FileExistsError):
        return move(path, root / ".figmake" / "displaced" / name)
    return move(path, root / ".figmake" / "displaced" / os.urandom(4).hex() / name)


def is_scratch_link(path: str) -> bool:
    """Whether this is a scratch copy's link to a file or folder of the original."""
    return os.path.islink(path) and os.readlink(path).startswith(LINK_MARK)


def root_of_step(script: Path) -> Path | None:
    """The root of the project in which this script is a step, if it lies where steps do."""
    for folder in map(Path, (SCENES, EXPERIMENTS)):
        if script.parent.parts[-len(folder.parts) :] == folder.parts:
            return script.parents[len(folder.parts)]
    return None


def step_name(file_name: str) -> str:
    # macOS may store an accent apart from its letter.
    return unicodedata.normalize("NFC", file_name.rpartition(".")[0])


def _scripts(root: Path, folder: str) -> dict[str, str]:
    files = sorted(os.listdir(root / folder)) if (root / folder).is_dir() else []
    return {
        step_name(file): f"{folder}/{file}"
        for file in files
        if file.endswith(".py") and not file.startswith(("_", "."))
    }
