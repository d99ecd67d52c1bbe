"""Rebuild on save, and show the result in a browser."""

import os
import sys
import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NoReturn

from figmake.build.session import Outcome
from figmake.project.discovery import CONFIG_FILES
from figmake.project.files import relative
from figmake.project.layout import Project
from figmake.review.watch.cancelling import was_edited
from figmake.review.watch.preview import Preview
from figmake.review.watch.rebuilding import Rebuilder
from figmake.review.watch.running import Running
from figmake.review.watch.saves import Saves
from figmake.review.watch.server import Site, State

_FILE_CLOCK_LAG_NS = 20_000_000
# A file that changes during a build was saved by the author, or else written by a script. In
# case it was a script, it may start only so many builds in a row.
_ECHOES = {"code": 20, "input": 3, "other": 1}


def watch(
    root: Path, site: Site, listener: Callable[[Outcome], object], pauses: Path | None
) -> NoReturn:
    def show(state: State) -> Preview:
        preview = Preview(rebuilder.project, rebuilder.failures, rebuilder.notices)
        site.show(
            state, pages=preview.pages(), find_file=preview.files.find if preview.files else None
        )
        return preview

    def hear(outcome: Outcome) -> None:
        listener(outcome)
        if outcome.status != "fresh":
            show("building")

    def is_obsolete(project: Project, running: Running) -> bool:
        steps = running.folders()
        if [name for name in steps if rebuilder.failures.pop(name, None)]:
            show("building")  # without the errors of their last runs
        site.show("building", activity=[running.describe(*step) for step in steps.items()])
        return was_edited(project, steps, saves.peek())

    rebuilder, saves = Rebuilder(root, hear, pauses), Saves(root)
    saved: set[str] = set()
    echoes = 0
    while True:
        started = time.time_ns() - _FILE_CLOCK_LAG_NS
        if project := rebuilder.load():
            if site.version:
                site.show("building")
            else:  # what was built before is worth seeing meanwhile
                show("building")
            rebuilder.rebuild(project, saved, partial(is_obsolete, project, Running(project)))
            rebuilder.look_for_unlisted(project, saves.files)
        preview = show("ready" if project else "stopped")
        for problem in rebuilder.problems:
            print(f"figmake: {problem}", file=sys.stderr, flush=True)

        if project:
            rebuilder.list_inputs(project)
        referred = preview.files.referred if preview.files else set()
        saves.follow(
            rebuilder.inputs | {f"file:{path}" for path in referred - rebuilder.outputs}, started
        )
        saved = saves.take()
        # Saving an article or a step cannot run again the script that may have written it.
        saved -= _echoes_among(saved - rebuilder.prose - rebuilder.scripts, saves.listed(), echoes)
        echoes = echoes + 1 if saved else 0
        saved = saved or saves.wait()


def _echoes_among(changed: set[str], inputs: Collection[str], so_far: int) -> set[str]:
    ignored = set()
    for path in changed:
        is_code = path.endswith((".py", ".ipynb", *CONFIG_FILES))
        kind = "other" if path not in inputs else "code" if is_code else "input"
        if so_far >= _ECHOES[kind]:
            ignored.add(path)
            if kind != "other":
                name = relative(path, os.curdir)
                print(f"{name} changes during every build. Waiting for a save.", flush=True)
    return ignored
