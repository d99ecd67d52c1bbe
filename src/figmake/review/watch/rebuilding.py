"""One round of a watch: build what was saved, and remember what is still wrong."""

import os
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from figmake.build.building import build
from figmake.build.locking import only_build
from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.discovery import CONFIG_FILES, find_root, is_root
from figmake.project.files import relative, signature_of
from figmake.project.layout import Project
from figmake.project.manifest import Manifest
from figmake.project.records import read_records
from figmake.publish import article_paths, embed
from figmake.publish.comments import Syntax, find_comments
from figmake.publish.markers import Marker, find_markers
from figmake.review.gallery.entries import Notice
from figmake.review.watch.cancelling import Superseded, cancelled_when
from figmake.review.watch.scope import steps_to_build

# A site's HTML keeps the markers of its sources, so it does not count.
_SYNTAXES: dict[str, Syntax] = {".md": "markdown", ".qmd": "markdown", ".rst": "rst"}
_STRUCTURE = {
    *(f"file:{name}" for name in CONFIG_FILES),
    "folder:scenes",
    "folder:scripts/experiments",
}


class Rebuilder:
    def __init__(
        self, root: Path, listener: Callable[[Outcome], object], pauses: Path | None
    ) -> None:
        self.project: Project | None = None  # the last one that could be read
        self.failures: dict[str, Outcome] = {}
        self.problems: list[str] = []  # those of the project as a whole
        self.warnings: list[str] = []
        self.outputs: set[str] = set()  # the pictures, below the root
        self.inputs = _STRUCTURE  # all that a build reads, named as in records
        self.prose: set[str] = set()  # the articles and exports that no step reads
        self.scripts: set[str] = set()
        self._hints: list[str] = []
        self._old_documents: set[str] | None = None
        self._root, self._pauses = root, pauses
        self._listener = listener
        self._is_loaded = False
        self._complete = False  # whether every save so far has been built
        self._published: set[str] = set()

    @property
    def notices(self) -> list[Notice]:
        label = "Error" if self._is_loaded else "Building has stopped"
        return [
            *(Notice("bad", label, problem) for problem in self.problems),
            *(Notice("warn", "Warning", warning) for warning in self.warnings),
            *(Notice("warn", "Hint", hint) for hint in self._hints),
        ]

    def load(self) -> Project | None:
        try:
            self.project = Project.load(self._root)
        except (FigmakeError, OSError) as error:
            self.problems, self._complete, self._is_loaded = [str(error)], False, False
            return None
        self.problems, self._is_loaded = [], True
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
            print("Starting again, since a running step or what it read has changed.", flush=True)
        except (FigmakeError, OSError) as error:
            self.problems.append(str(error))

    def list_inputs(self, project: Project) -> None:
        read = {f"file:{step.script}" for step in project.steps.values() if step.script}
        read.update(*(outcome.inputs for outcome in self.failures.values()))
        with suppress(FigmakeError):  # the build has reported it
            records = read_records(project).values()
            read.update(*(record.inputs for record in records))
            self.outputs = {project.output_name(name) for one in records for name in one.assets}
        self.scripts = {str(self._root / step.script) for step in project.steps.values()}
        articles = set(map(str, article_paths(project)))
        self.inputs = _STRUCTURE | read | {f"file:{path}" for path in articles}
        self.inputs |= {f"glob:{article.path}" for article in project.config.articles}
        files = {os.path.normpath(self._root / key.partition(":")[2]) for key in read}
        self.prose = (articles | self._published) - files

    def look_for_unlisted(self, project: Project, files: Iterable[str]) -> None:
        """Hint at documents missing from `articles` that have markers or are new in this watch."""
        listed, self._hints = {os.path.realpath(path) for path in article_paths(project)}, []
        documents = {file for file in files if os.path.splitext(file)[1] in _SYNTAXES}
        self._old_documents = documents if self._old_documents is None else self._old_documents
        for path in sorted(documents if is_root(self._root) else ()):
            is_likely = path not in self._old_documents or _has_markers(path, signature_of(path))
            if (
                is_likely
                and os.path.realpath(path) not in listed
                and find_root(Path(path).parent) == self._root
            ):
                name, config = relative(path, project.root), project.config.file
                self._hints.append(f"To preview {name}, list it under `articles` in {config}.")

    def _build(self, project: Project, targets: Collection[str]) -> None:
        result = build(
            project, targets, pauses=self._pauses, listener=self._note_outcome, after=self._embed
        )
        for outcome in result.outcomes.values():
            self._note(outcome)
        for note in result.notes:
            print(note, flush=True)
        if not result.ok and all(outcome.status != "failed" for outcome in self.failures.values()):
            self.problems.append("Snakemake met an error, which it has printed in the terminal.")

    def _note_outcome(self, outcome: Outcome) -> None:
        self._note(outcome)
        self._listener(outcome)

    def _note(self, outcome: Outcome) -> None:
        if outcome.ok:
            self.failures.pop(outcome.name, None)
        else:
            self.failures[outcome.name] = outcome

    def _embed(self, project: Project, manifest: Manifest) -> None:
        warnings: list[str] = []
        try:
            self._published.update(map(str, embed(project, manifest, warnings.append)))
        except FigmakeError as error:
            self.problems.append(str(error))
        for warning in warnings:
            print(f"Warning: {warning}", file=sys.stderr, flush=True)
        self.warnings = warnings


@lru_cache(maxsize=4096)
def _has_markers(path: str, _signature: object) -> bool:
    with suppress(OSError):
        text = Path(path).read_text("utf-8", "replace")
        comments = find_comments(text, _SYNTAXES[Path(path).suffix])
        return any(isinstance(one, Marker) for one in find_markers(comments, lambda _: False))
    return False
