"""What one run of a script is given, and what it hands back."""

import os
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from figmake.capture.options import CaptureOptions
from figmake.project.config import THEMES, Settings, Step, Variant
from figmake.project.discovery import (
    EXPERIMENTS,
    SCENES,
    config_file,
    is_notebook,
    is_root,
)
from figmake.project.files import digest_of
from figmake.project.layout import Project
from figmake.project.manifest import Table, Value
from figmake.project.records import Record, read_record
from figmake.project.stored_arrays import find_arrays
from figmake.run.randomness import Start

Kind = Literal["script", "notebook", "command"]


@dataclass(frozen=True)
class Upstream:
    """What a needed step left behind."""

    step: Step
    values: dict[str, Value]
    arrays: Path | None
    fingerprint: str


@dataclass(frozen=True)
class Task:
    step: Step
    root: Path
    start: Start
    argv: list[str]  # the script as it would be typed in `folder`, and its arguments; or a command
    folder: Path  # the working folder
    capture: CaptureOptions
    kind: Kind = "script"
    assets: str = "assets"  # below the root
    import_path: list[Path] = field(default_factory=list)
    upstream: dict[str, Upstream] = field(default_factory=dict)
    in_build: bool = True  # if not, it has the terminal, and nothing is traced
    draws: bool = True  # an experiment's figures are left to matplotlib
    pauses: Path | None = None  # where it leaves paused forks of itself
    claims: Path | None = None  # the holder in whose name it claims the files that it writes
    debugs: bool = False  # it has the terminal, and stops in pdb if it fails
    rolls_back: bool = False  # whether what it changes in the project is to be undone

    @property
    def other_folder(self) -> Path:
        """The other folder that its author may have run it in: its own, or else the root."""
        own = Path(os.path.abspath(self.folder / self.argv[0])).parent
        return self.root if own == self.folder else own

    @classmethod
    def of_step(
        cls, project: Project, step: Step, theme: str | None = None, variant: str | None = None
    ) -> "Task":
        settings, root = step.settings, project.root
        kind = _kind_of(root / step.script, settings)
        # As in Jupyter, a notebook runs in its own folder.
        folder = root / (
            settings.folder or (os.path.dirname(step.script) if kind == "notebook" else "")
        )
        script = os.path.relpath(root / step.script, folder)
        is_adopted = os.path.dirname(step.script) not in (SCENES, EXPERIMENTS)
        return cls(
            step,
            root,
            start_of(project, step),
            [settings.command] if settings.command else [script, *settings.args],
            folder,
            _capture_options(project, step, theme, variant),
            kind,
            project.config.assets,
            [root / "scripts", *[root] * is_adopted],
            _upstream(project, step),
            draws=step.is_scene,
        )

    @classmethod
    def of_script(cls, script: Path) -> "Task":
        """The task for a script that runs outside a build, with its step's settings if any."""
        script = Path(os.path.abspath(script))
        if root := next(filter(is_root, script.parents), None):
            project, path = None, script.relative_to(root).as_posix()
            config = config_file(root)
            is_listed = config.exists() and script.name.encode() in config.read_bytes()
            if is_listed or os.path.dirname(path) in (SCENES, EXPERIMENTS):
                project = Project.load(root)
            for step in project.steps.values() if project else ():
                if project and unicodedata.normalize("NFC", step.script) == unicodedata.normalize(
                    "NFC", path
                ):
                    return replace(cls.of_step(project, step), in_build=False)
        step, folder = Step(script.stem, script.name, Settings()), script.parent
        capture = CaptureOptions(step.name, folder, colors=THEMES["light"])
        start, kind = Start.derived(0, step.name), _kind_of(script, step.settings)
        return cls(step, folder, start, [script.name], folder, capture, kind, in_build=False)


def _kind_of(script: Path, settings: Settings) -> Kind:
    return (
        "command"
        if settings.command
        else "notebook"
        if settings.notebook or is_notebook(script)
        else "script"
    )


def _upstream(project: Project, step: Step) -> dict[str, Upstream]:
    return {
        name: Upstream(
            project.steps[name],
            record.values,
            find_arrays(project, name, record),
            result_fingerprint(record),
        )
        for name in step.settings.needs
        if (record := read_record(project, name))
    }


def _capture_options(
    project: Project, step: Step, theme: str | None, name: str | None
) -> CaptureOptions:
    settings = step.settings
    own = Variant(retina=settings.retina, min_font_size=settings.min_font_size)
    variant = project.config.variants[name] if name else own
    return CaptureOptions(
        step.name,
        project.root,
        project.assets,
        variant.formats or settings.formats,
        settings.outputs,
        settings.max_frames,
        settings.poster_frame,
        variant.retina,
        theme,
        project.config.themes[theme or "light"],
        split=settings.split,
        in_place=settings.in_place,
        labels=step.labels,
        anchors=(read_record(project, step.name) or Record()).anchors,
        variant_name=name,
        variant=variant,
    )


@dataclass
class Report:
    """What the script's main process has to tell. The rest is in the capture's journal."""

    status: int = 0  # as a shell would give it
    error: str | None = None
    missing_file: str | None = None  # a relative path that it would have found in `other_folder`
    was_debugged: bool = False
    output: str = ""
    notes: list[str] = field(default_factory=list)
    is_random: bool = False
    values: dict[str, Value] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    arrays: str | None = None
    rounded_arrays: str | None = None
    generator_state: dict[str, Any] | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    frames_drawn: int = 0
    matplotlib_cache: Path | None = None


@dataclass(frozen=True)
class Workspace:
    """The folder in which one run and its runner exchange files."""

    folder: Path

    task = property(lambda self: self.folder / "task.pickle")
    report = property(lambda self: self.folder / "report.pickle")
    log = property(lambda self: self.folder / "output.log")
    progress = property(lambda self: self.folder / "progress.txt")
    stacks = property(lambda self: self.folder / "stacks.txt")
    arrays = property(lambda self: self.folder / "arrays.npz")
    capture = property(lambda self: self.folder / "capture")
    trace = property(lambda self: self.folder / "trace")
    put_back = property(lambda self: self.folder / "put back")
    rollback = property(lambda self: self.folder / "rollback")


def start_of(project: Project, step: Step) -> Start:
    if step.settings.seed is not None:
        return Start(step.settings.seed)
    return Start.derived(project.config.seed, step.name, project.config.states.get(step.name))


def result_fingerprint(record: Record) -> str:
    return digest_of([record.arrays, record.values])
