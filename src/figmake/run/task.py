"""What one run of a script is given, and what it hands back."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from figmake.capture.options import CaptureOptions
from figmake.project.config import THEMES, Settings
from figmake.project.files import digest_of
from figmake.project.layout import Project, Step, root_of_step, step_name
from figmake.project.manifest import Table, Value
from figmake.project.records import Record, read_record
from figmake.project.stored_arrays import find_arrays
from figmake.run.randomness import Start


@dataclass(frozen=True)
class Upstream:
    """What a needed step left behind."""

    values: dict[str, Value]
    arrays: Path | None
    fingerprint: str


@dataclass(frozen=True)
class Task:
    step: Step
    root: Path
    start: Start
    argv: list[str]  # the script as it would be typed in `folder`, and its arguments
    folder: Path  # the working folder
    capture: CaptureOptions
    import_path: list[Path] = field(default_factory=list)
    upstream: dict[str, Upstream] = field(default_factory=dict)
    in_build: bool = True  # if not, it has the terminal, and nothing is traced
    draws: bool = True  # an experiment's figures are left to matplotlib
    claims: Path | None = None  # the holder in whose name it claims the files that it writes
    rolls_back: bool = False  # whether what it changes in the project is to be undone

    @classmethod
    def of_step(cls, project: Project, step: Step, theme: str | None = None) -> "Task":
        settings = step.settings
        records = {name: read_record(project, name) for name in settings.needs}
        upstream = {
            name: Upstream(
                record.values,
                find_arrays(project, name, record),
                result_fingerprint(record),
            )
            for name, record in records.items()
            if record
        }
        capture = CaptureOptions(
            step.name,
            project.root,
            project.assets,
            settings.formats,
            settings.outputs,
            settings.max_frames,
            settings.poster_frame,
            settings.retina,
            theme,
            project.config.themes[theme or "light"],
        )
        argv, start = [step.script, *settings.args], start_of(project, step)
        root, import_path = project.root, project.import_path
        return cls(
            step, root, start, argv, root, capture, import_path, upstream, draws=step.is_scene
        )

    @classmethod
    def of_script(cls, script: Path) -> "Task":
        """For a script that runs outside a build, with its step's settings if it is one."""
        script = Path(os.path.abspath(script))
        if root := root_of_step(script):
            project = Project.load(root)
            if step := project.steps.get(step_name(script.name)):
                return replace(cls.of_step(project, step), in_build=False)
        step, folder = Step(script.stem, script.name, Settings()), script.parent
        capture = CaptureOptions(step.name, folder, colors=THEMES["light"])
        start = Start.derived(0, step.name)
        return cls(step, folder, start, [script.name], folder, capture, in_build=False)


@dataclass
class Report:
    """What the script's main process has to tell. The rest is in the capture's journal."""

    status: int = 0  # as a shell would give it
    error: str | None = None
    missing_file: str | None = None  # a relative path that the script failed to find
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
    arrays = property(lambda self: self.folder / "arrays.npz")
    capture = property(lambda self: self.folder / "capture")
    trace = property(lambda self: self.folder / "trace")
    rollback = property(lambda self: self.folder / "rollback")


def start_of(project: Project, step: Step) -> Start:
    if step.settings.seed is not None:
        return Start(step.settings.seed)
    return Start.derived(project.config.seed, step.name, project.config.states.get(step.name))


def result_fingerprint(record: Record) -> str:
    return digest_of([record.arrays, record.values])
