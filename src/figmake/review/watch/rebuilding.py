"""One round of a watch: build what was saved, and remember what is still wrong."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from figmake.build.building import build
from figmake.build.locking import only_build
from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.discovery import CONFIG_FILES
from figmake.project.layout import Project
from figmake.project.manifest import Manifest
from figmake.project.records import read_records
from figmake.publish import article_paths, embed
from figmake.review.watch.cancelling import Superseded, cancelled_when
from figmake.review.watch.scope import steps_to_build

_STRUCTURE = {
    *(f"file:{name}" for name in CONFIG_FILES),
    "folder:scenes",
    "folder:scripts/experiments",
}


class Rebuilder:
    def __init__(self, root: Path, listener: Callable[[Outcome], object]) -> None:
        self.project: Project | None = None  # the last one that could be read
        self.failures: dict[str, Outcome] = {}
        self.problems: list[str] = []  # those of the project as a whole
        self.inputs = _STRUCTURE  # all that a build reads, named as in records
        self.prose: set[str] = set()  # the articles and exports that no step reads
        self.scripts: set[str] = set()
        self._root = root
        self._listener = listener
        self._complete = False  # whether every save so far has been built
        self._published: set[str] = set()

    def load(self) -> Project | None:
        try:
            self.project = Project.load(self._root)
        except (FigmakeError, OSError) as error:
            self.problems, self._complete = [str(error)], False
            return None
        self.problems = []
        self.failures = {name: o for name, o in self.failures.items() if name in self.project.steps}
        return self.project

    def rebuild(self, project: Project, saved: set[str], obsolete: Callable[[], bool]) -> None:
        """Build what the saved files affect. Give up early once `obsolete` says so."""
        complete, self._complete = self._complete, False
        try:
            code = saved - self.prose
            targets = steps_to_build(project, code, self.failures) if complete else None
            if targets == []:
                with only_build(project):
                    self._embed(project, Manifest.read(project.manifest_path))
            else:
                with cancelled_when(obsolete):
                    self._build(project, targets or ())
            self._complete = True
        except Superseded:
            print("Starting again, since a script that was running has changed.", flush=True)
        except (FigmakeError, OSError) as error:
            self.problems.append(str(error))

    def list_inputs(self, project: Project) -> None:
        read = {f"file:{step.script}" for step in project.steps.values() if step.script}
        read.update(*(outcome.inputs for outcome in self.failures.values()))
        with suppress(FigmakeError):  # the build has reported it
            read.update(*(record.inputs for record in read_records(project).values()))
        self.scripts = {str(self._root / step.script) for step in project.steps.values()}
        articles = set(map(str, article_paths(project)))
        self.inputs = _STRUCTURE | read | {f"file:{path}" for path in articles}
        self.inputs |= {f"glob:{article.path}" for article in project.config.articles}
        files = {os.path.normpath(self._root / key.partition(":")[2]) for key in read}
        self.prose = (articles | self._published) - files

    def _build(self, project: Project, targets: Collection[str]) -> None:
        result = build(project, targets, listener=self._hear, after=self._embed)
        for outcome in result.outcomes.values():
            self._note(outcome)
        for note in result.notes:
            print(note, flush=True)
        if not result.ok and all(outcome.status != "failed" for outcome in self.failures.values()):
            self.problems.append("Snakemake met an error, which it has printed in the terminal.")

    def _hear(self, outcome: Outcome) -> None:
        self._note(outcome)
        self._listener(outcome)

    def _note(self, outcome: Outcome) -> None:
        if outcome.ok:
            self.failures.pop(outcome.name, None)
        else:
            self.failures[outcome.name] = outcome

    def _embed(self, project: Project, manifest: Manifest) -> None:
        try:
            self._published.update(map(str, embed(project, manifest)))
        except FigmakeError as error:
            self.problems.append(str(error))
