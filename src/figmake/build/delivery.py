"""Put a step's new results into the project, whether they come from a run or from the cache."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from figmake.build.assets import Assets
from figmake.build.caching import cache_step, may_restore, result_on_disk, usable_results
from figmake.build.freshness import Freshness
from figmake.build.settling import Before, with_committed_results, with_known_machines
from figmake.cache.results import Result, ResultCache
from figmake.project.config import Step
from figmake.project.files import copy_atomically, digest_of, move_atomically, sha256_of
from figmake.project.layout import displace
from figmake.project.records import Record
from figmake.project.stored_arrays import array_files, arrays_path, committed_arrays


class Delivery:
    """Publishes or restores one step's results. Create it before the step's outputs change."""

    def __init__(self, freshness: Freshness, step: Step, folder: Path) -> None:
        self._freshness, self._step, self._folder = freshness, step, folder
        self._project = freshness.project
        self._cache = ResultCache(self._project)
        self._assets = Assets(self._project)
        self.notes = self._assets.notes
        self.before = None
        if record := freshness.record(step.name):
            result = (
                self._cache.result_of(step.name, record) or result_on_disk(freshness, step.name)[0]
            )
            changed = freshness.changed_inputs(step, record)
            self.before = Before(record, changed, result.written, self._cache.fetch, folder)

    def set_aside(self) -> None:
        """Before a run that may give the same results, copy the outputs that the cache lacks."""
        freshness, before = self._freshness, self.before
        if not before or not before.has_same_inputs({}) or before.record.untracked:
            return
        assets = {self._project.output_name(n): a.sha256 for n, a in before.record.assets.items()}
        committed = {
            path: digest
            for path, digest in before.files.items()
            if digest in before.record.written.values()
        }
        for path, digest in (assets | committed).items():
            now, key = freshness.fingerprints, f"file:{path}"
            is_converted = now[key] != digest and path in committed and now.verifies(key, digest)
            if is_converted or (now[key] == digest and not self._cache.holds(digest)):
                copy_atomically(self._project.root / path, before.place_for(path, digest))

    def restore(self, *, whole: bool) -> bool:
        """Publish a cached result in place of a run. False if the cache has none that will do."""
        for result in usable_results(self._freshness, self._cache, self._step, whole=whole):
            record = result.record
            assets = {
                name: self._fetch(asset.sha256, f"/assets/{name}")
                for name, asset in record.assets.items()
            }
            files = {
                path: self._fetch(digest, path) for path, digest in self._lacking(result).items()
            }
            arrays = self._fetch(result.arrays, "/arrays") if result.arrays else None
            if all([*assets.values(), *files.values(), arrays or not result.arrays]):
                for path, draft in files.items():
                    move_atomically(Path(str(draft)), self._project.root / path)
                self._freshness.fingerprints.forget_files()
                self.publish(
                    record, {name: Path(str(draft)) for name, draft in assets.items()}, arrays
                )
                return True
        return False

    def restore_uncommitted(self) -> list[str]:
        """Restore and list a fresh step's git-ignored files, if lost or from another branch."""
        name, restored = self._step.name, []
        result = self.before and self._cache.result_of(name, self.before.record)
        for path, digest in self._lacking(result).items() if result else ():
            is_free = may_restore(self._freshness, self._cache, name, path, digest)
            if is_free and (draft := self._fetch(digest, path)):
                move_atomically(draft, self._project.root / path)
                restored.append(path)
        self._freshness.fingerprints.forget_files()
        return restored

    def publish(
        self,
        record: Record,
        drafts: dict[str, Path],
        arrays: Path | None,
        overwritten: Collection[str] = (),
        *,
        is_portable: bool = True,
    ) -> None:
        """Publish and cache a result. `record` must be sealed, and its written files in place."""
        freshness, name, before = self._freshness, self._step.name, self.before
        if before and before.has_same_inputs(record.inputs) and not record.untracked:
            record = with_committed_results(freshness, self._step, before, record, drafts)
        if (
            before
            and record.arrays == before.record.arrays
            and (path := committed_arrays(freshness.project, name)) in before.record.written
        ):
            record = replace(record, written=record.written | {path: before.record.written[path]})
        if arrays:
            self._keep_arrays(record, arrays)
        record = with_arrays_as_configured(freshness, self._step, record)
        record = with_known_machines(before, record) if before else record
        self._assets.publish(name, record, drafts, overwritten)
        freshness.forget(name)
        if is_portable:
            cache_step(freshness, self._cache, name)

    def _lacking(self, result: Result) -> dict[str, str]:
        now = self._freshness.fingerprints
        return {
            path: digest
            for path, digest in result.written.items()
            if not now.verifies(f"file:{path}", digest)
        }

    def _fetch(self, digest: str, name: str) -> Path | None:
        draft = self._folder / "restored" / digest_of(name) / Path(name).name
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft if self._cache.fetch(digest, draft) else None

    def _keep_arrays(self, record: Record, draft: Path) -> None:
        """Store the new arrays, unless those that the record was made with are still here."""
        for path, digest in array_files(
            self._project, self._step.name, replace(record, written={})
        ).items():
            if sha256_of(path) == digest:
                return
            path.unlink()
        move_atomically(draft, arrays_path(self._project, str(record.arrays), sha256_of(draft)))


def with_arrays_as_configured(freshness: Freshness, step: Step, record: Record) -> Record:
    """Commit the step's arrays or stop doing so, which needs no run."""
    project, name = freshness.project, committed_arrays(freshness.project, step.name)
    path, written = project.root / name, dict(record.written)
    digest = written.pop(name, None)
    is_intact = path.is_file() and sha256_of(path) == digest
    local = array_files(project, step.name, replace(record, written={}))
    source = next(
        (file for file in local if not is_intact and sha256_of(file) == local[file]), None
    )
    if not (step.settings.commit_arrays and record.arrays):
        if is_intact and record.arrays:
            move_atomically(path, arrays_path(project, record.arrays, str(digest)))
        elif path.exists():
            displace(project.root, path)
        with suppress(OSError):
            path.parent.rmdir()
    elif source:
        copy_atomically(source, path, project.cache_folder("run"))
        written[name] = local[source]
    elif digest:
        written[name] = digest
    return replace(record, written=dict(sorted(written.items())))
