"""What the rules look at: the committed outputs, and those that the code gives now."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from figmake.build.building import BuildResult
from figmake.build.freshness import Freshness
from figmake.build.trial import written_copy
from figmake.compare.files import asset_difference
from figmake.compare.values import Change, changes
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.manifest import Asset, Manifest
from figmake.project.records import Record, manifest_of, read_records
from figmake.publish import EmbeddingPlan
from figmake.review.check.chaos import diverged_steps


@dataclass
class Outputs:
    project: Project
    manifest: Manifest
    records: dict[str, Record]

    def differences(self, later: "Outputs", names: Iterable[str]) -> dict[str, str]:
        """How each of these assets, which both have, differs by more than noise."""
        found = {name: self._difference(later, name) for name in names}
        return {name: difference for name, difference in found.items() if difference}

    def _difference(self, later: "Outputs", name: str) -> str | None:
        old, new = self.manifest.assets[name], later.manifest.assets[name]
        return asset_difference(
            old, new, self.project.asset_path(name), later.project.asset_path(name)
        )


class Run(Outputs):
    """A build into a scratch folder."""

    def __init__(self, project: Project, result: BuildResult) -> None:
        super().__init__(project, result.manifest, read_records(project))
        self.ok = result.ok
        self.outcomes = result.outcomes
        self.built = [name for name, outcome in self.outcomes.items() if outcome.status == "built"]

    def written_by(self, name: str) -> dict[str, Path]:
        """The committed files that a step gave here, by their paths in the project."""
        copies = {
            path: written_copy(self.project, name, path) for path in self.records[name].written
        }
        return {path: copy for path, copy in copies.items() if copy.is_file()}


class Evidence:
    def __init__(self, project: Project, trial: Run, repeat: Run | None) -> None:
        self.project = project
        self.freshness = Freshness(project)
        self.trial = trial
        self.repeat = repeat  # a second run of everything, if one was asked for

    @cached_property
    def stored_manifest(self) -> Manifest | None:
        """The manifest on disk, or None if the file is missing or damaged."""
        path = self.project.manifest_path
        try:
            return Manifest.read(path) if path.exists() else None
        except FigmakeError:
            return None

    @cached_property
    def committed(self) -> Outputs:
        """The committed outputs. Where the manifest and the records disagree, the records win."""
        records = read_records(self.project)
        stored, recorded = vars(self.stored_manifest or Manifest()), vars(manifest_of(records))
        manifest = Manifest(**{part: stored[part] | recorded[part] for part in stored})
        return Outputs(self.project, manifest, records)

    @cached_property
    def intact(self) -> dict[str, Asset]:
        """The committed assets that are still given, and whose bytes are as the manifest says."""
        return {
            name: asset
            for name, asset in self.committed.manifest.assets.items()
            if name in self.trial.manifest.assets
            and self.freshness.fingerprints.verifies(
                f"file:{self.project.output_name(name)}", asset.sha256
            )
        }

    @cached_property
    def value_changes(self) -> list[Change]:
        return list(changes(self.committed.manifest, self.trial.manifest, self.project.steps))

    @cached_property
    def diverged(self) -> set[str]:
        return diverged_steps(self.project, self.committed.records, self.trial.records)

    @cached_property
    def picture_changes(self) -> dict[str, str]:
        comparable = [
            name
            for name, asset in self.intact.items()
            if asset.scene not in self.diverged and self.trial.project.asset_path(name).is_file()
        ]
        return self.committed.differences(self.trial, comparable)

    @cached_property
    def accepted(self) -> Manifest:
        """What the code gives, but with each committed value that is close enough to pass."""
        old, new = self.committed.manifest, self.trial.manifest
        changed = {change.name for change in self.value_changes}
        return Manifest(
            new.assets | {n: a for n, a in self.intact.items() if n not in self.picture_changes},
            {n: v if n in changed else old.values[n] for n, v in new.values.items()},
            {n: t if n in changed else old.tables[n] for n, t in new.tables.items()},
        )

    @cached_property
    def embedding(self) -> EmbeddingPlan:
        return EmbeddingPlan(self.project, self.accepted)
