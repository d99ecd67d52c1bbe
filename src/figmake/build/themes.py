"""Run a step once for each of its themes, so that the disk ends as the first theme leaves it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from figmake.capture.collect import Collection, collect
from figmake.capture.finding import declared_outputs
from figmake.capture.journal import Journal
from figmake.errors import FigmakeError
from figmake.project.config import THEMES
from figmake.project.layout import Project, Step
from figmake.project.manifest import Asset
from figmake.run.claims import is_shared_log
from figmake.run.guesses import Guesses
from figmake.run.rollback import Rollback
from figmake.run.runner import Runner
from figmake.run.scratch import scratch_copy
from figmake.run.task import Report, Task, Workspace


@dataclass
class Run:
    """Pictures go by their names below `assets/`."""

    workspace: Workspace
    report: Report
    collection: Collection
    assets: dict[str, Asset]
    drafts: dict[str, Path]


def run_themes(
    project: Project, step: Step, folder: Path, holder: Path | None, warm: bool
) -> list[Run]:
    """The light run comes first in the list. It runs last, once the dark one has left no trace."""
    themes = [theme for theme in THEMES if theme in step.settings.themes]
    first = next(iter(themes), None)
    task = replace(Task.of_step(project, step, first), claims=holder)
    workspace = Workspace(folder / (first or "plain"))
    runs = []
    with Runner(workspace, task, warm=warm) as runner:
        for theme in themes[1:]:
            other = Workspace(folder / theme)
            with _leaving_no_trace(project, task, theme, other) as traceless:
                runs.append(_run(Runner(other, traceless, warm=warm), other, traceless))
                with runs[-1].collection.moving():
                    pass  # its drafts are published with the light run's
        return [_run(runner, workspace, task), *runs]


@contextmanager
def _leaving_no_trace(project: Project, like: Task, theme: str, at: Workspace) -> Iterator[Task]:
    """A copy of the project costs time, so it is only for what a rollback would not see."""
    with ExitStack() as stack:
        if in_copy := Guesses.about(like).writes_out_of_sight:
            project = stack.enter_context(scratch_copy(project, alone=False))
        else:
            (rollback := Rollback(at.rollback, project.root)).begin()
            is_spared = partial(is_shared_log, like.claims) if like.claims else None
            stack.callback(rollback.restore, is_spared=is_spared)
        task = Task.of_step(project, like.step, theme)
        yield replace(task, claims=like.claims, rolls_back=not in_copy)


def _run(runner: Runner, workspace: Workspace, task: Task) -> Run:
    report, collection, options = runner.run(), Collection(workspace.capture), task.capture
    try:
        if task.draws and not report.error:
            collection = collect(options, workspace.capture, Journal.read(workspace.capture))
        elif options.outputs and not report.error:
            declared = declared_outputs(options, Journal.read(workspace.capture))
            inside = (Path(path) for path in declared if Path(path).is_relative_to(task.root))
            files = (path.relative_to(task.root).as_posix() for path in inside)
            report.written = sorted({*report.written, *files})
    except FigmakeError as error:
        report.error = str(error)
    names = {path: path.relative_to(str(options.folder)).as_posix() for path in collection.assets}
    assets = {names[path]: asset for path, asset in collection.assets.items()}
    drafts = {names[path]: draft for path, draft in collection.drafts.items()}
    return Run(workspace, report, collection, assets, drafts)
