"""Run a step once for each theme and variant, so that the disk ends as its main run leaves it."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from figmake.build.freshness import Freshness
from figmake.build.parts import accept_parts, draw_part, with_parts
from figmake.capture.collect import Collection, collect
from figmake.capture.finding import declared_outputs
from figmake.capture.journal import Journal
from figmake.errors import FigmakeError
from figmake.project.config import THEMES, Step
from figmake.project.layout import Project
from figmake.project.manifest import Asset
from figmake.project.records import Inputs, Record, read_record
from figmake.run.claims import is_claimed_by_another, is_shared_log
from figmake.run.guesses import Guesses
from figmake.run.rollback import Rollback
from figmake.run.runner import Runner
from figmake.run.scratch import scratch_copy
from figmake.run.task import Report, Task, Workspace
from figmake.trace.census import Census
from figmake.trace.ledger import Hints
from figmake.trace.tally import Findings, tally

_Look = tuple[str | None, str | None]  # a theme and a variant


@dataclass
class Run:
    """One finished run of a step. `assets` and `drafts` are keyed by path from `assets/`."""

    workspace: Workspace
    report: Report
    findings: Findings
    collection: Collection
    assets: dict[str, Asset]
    drafts: dict[str, Path]


class Manner(NamedTuple):
    """How a step is run. None of it bears on the result."""

    holder: Path | None  # in whose name it claims files
    warm: bool
    debugs: bool
    parts: Path | None
    pauses: Path | None


def run_step(project: Project, step: Step, folder: Path, manner: Manner) -> list[Run]:
    """Run a step in each theme and variant, and return the runs, the main one first.

    The main one runs last, once the changes of the others have been undone.
    """
    main, *others = _looks(step)
    task = with_parts(Task.of_step(project, step, *main), manner.parts)
    task = replace(task, claims=manner.holder, debugs=manner.debugs, pauses=manner.pauses)
    workspace, runs = _workspace(folder, main), []
    with Runner(workspace, task, warm=manner.warm) as runner:
        for look in others:
            other = _workspace(folder, look)
            with _leaving_no_trace(project, task, look, other) as traceless:
                traceless = with_parts(traceless, manner.parts)
                runs.append(
                    _run(project, Runner(other, traceless, warm=manner.warm), other, traceless)
                )
                with runs[-1].collection.moving():
                    pass  # its drafts are published with the main run's
        return [_run(project, runner, workspace, task), *runs]


def run_part(project: Project, step: Step, folder: Path, part: int) -> None:
    """Draw one part of a split scene, in a scratch copy, since all parts run the script at once."""

    def inputs(workspace: Workspace, task: Task) -> Inputs | None:
        hints = _hints(project, task, Census(task.root, workspace.folder / "began"), [])
        if Runner(workspace, task).run().error:
            return None
        return tally(task.root, workspace.trace, hints, has_failed=False).inputs

    for look in _looks(step):
        workspace = _workspace(folder / f"work {part}", look)
        shutil.rmtree(workspace.folder, ignore_errors=True)
        workspace.folder.mkdir(parents=True)
        with scratch_copy(project, alone=False) as copy:
            task = with_parts(Task.of_step(copy, step, *look), folder, part)
            draw_part(task, partial(inputs, workspace, task))


def _looks(step: Step) -> list[_Look]:
    themes = [theme for theme in THEMES if theme in step.settings.themes]
    looks: list[_Look] = [(theme, None) for theme in themes] or [(None, None)]
    return [*looks, *((None, name) for name in step.settings.variants)]


def _workspace(folder: Path, look: _Look) -> Workspace:
    theme, variant = look
    return Workspace(folder / (f"variant-{variant}" if variant else theme or "plain"))


@contextmanager
def _leaving_no_trace(project: Project, like: Task, look: _Look, at: Workspace) -> Iterator[Task]:
    """Yield the task for another theme or variant, whose changes to files are then undone.

    A copy of the project costs time, so it is used only for what a rollback would not see.
    """
    with ExitStack() as stack:
        if in_copy := Guesses.about(like).writes_out_of_sight:
            project = stack.enter_context(scratch_copy(project, alone=False))
        else:
            (rollback := Rollback(at.rollback, project.root)).begin()
            is_spared = partial(is_shared_log, like.claims) if like.claims else None
            stack.callback(rollback.restore, is_spared=is_spared)
        task = Task.of_step(project, like.step, *look)
        yield replace(
            task,
            claims=like.claims,
            debugs=like.debugs,
            rolls_back=not in_copy,
            pauses=None if in_copy else like.pauses,
        )


def _run(project: Project, runner: Runner, workspace: Workspace, task: Task) -> Run:
    census = Census(task.root, workspace.folder / "began")
    fingerprint = partial(Freshness(project).fingerprint, task.step)
    read_by_parts = accept_parts(task, fingerprint)
    report = runner.run(partial(_hints, project, task, census, []), fingerprint)
    collection, options = Collection(workspace.capture), task.capture
    declared = []
    try:
        if (task.draws or options.outputs) and not report.error:
            journal = Journal.read(workspace.capture)
            declared = declared_outputs(options, journal)
            collection = collect(options, workspace.capture, journal) if task.draws else collection
    except FigmakeError as error:
        report.error = str(error)
    if report.error and options.variant_name:
        report.error = f"In the variant '{options.variant_name}':\n{report.error}"
    hints = _hints(project, task, census, declared)
    findings = tally(task.root, workspace.trace, hints, has_failed=bool(report.error))
    findings = replace(findings, inputs=read_by_parts | findings.inputs)
    names = {
        path: project.asset_name(path.relative_to(task.root).as_posix())
        for path in collection.assets
    }
    assets = {names[path]: asset for path, asset in collection.assets.items()}
    drafts = {names[path]: draft for path, draft in collection.drafts.items()}
    return Run(workspace, report, findings, collection, assets, drafts)


def _hints(project: Project, task: Task, census: Census, declared: list[str]) -> Hints:
    settings, config = task.step.settings, project.config
    before = read_record(project, task.step.name) or Record()
    articles = (glob.glob(one.path, root_dir=task.root, recursive=True) for one in config.articles)
    generated = [
        *map(project.output_name, ["manifest.json", *before.assets]),
        *config.exports.values(),
        *(path for paths in articles for path in paths),
    ]
    return Hints(
        assets=config.assets,
        script=str(task.root / (task.step.script or "command")),
        texts=[*settings.args, *_texts_in([settings.params, settings.command])],
        packages=["matplotlib"] * (task.draws and task.kind != "command"),
        outputs=declared,
        generated={os.path.normpath(task.root / path) for path in generated},
        before=before,
        census=census,
        is_anothers=partial(is_claimed_by_another, task.claims) if task.claims else lambda _: False,
    )


def _texts_in(params: object) -> list[str]:
    if isinstance(params, dict | list):
        parts = [*params, *params.values()] if isinstance(params, dict) else params
        return [text for part in parts for text in _texts_in(part)]
    return [params] if isinstance(params, str) else []
