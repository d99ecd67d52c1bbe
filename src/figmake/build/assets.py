"""Publish into `assets/`. It loses no file, and leaves none half written."""

import itertools
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from figmake.build.freshness import Freshness
from figmake.build.last_good import LastGood, back_up
from figmake.build.locking import locked
from figmake.errors import FigmakeError
from figmake.project.files import move_atomically, sha256_of, write_atomically
from figmake.project.layout import Project, displace, is_in_place
from figmake.project.manifest import Manifest, serialise
from figmake.project.records import Record, name_clash, read_record, read_records, recorded_names
from figmake.project.stored_arrays import committed_arrays
from figmake.trace.fingerprints import ABSENT, Fingerprints


class Assets:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.notes: list[str] = []

    def publish(
        self, name: str, record: Record, drafts: Mapping[str, Path], overwritten: Collection[str]
    ) -> None:
        """Move a step's outputs into place, and then write its record, which has their hashes.

        The script itself has written the `overwritten` ones, which hide what stood there.
        """
        with locked(self._project, "assets"):
            last_good = LastGood(self._project)
            last_good.put_back(overwritten)
            last_good.restore_record(name)
            before = read_record(self._project, name) or Record()
            recorded = {file: asset.sha256 for file, asset in before.assets.items()}
            present = {file: self._hash(file, recorded.get(file)) for file in record.assets}
            if unexplained := [
                f for f, now in present.items() if now not in (None, recorded.get(f))
            ]:
                recorded |= self._take_over(name, unexplained)
                foreign = [f for f in unexplained if f not in recorded]
                self._spare_data(
                    name, record, [f for f in foreign if present[f] != record.assets[f].sha256]
                )
                self._refuse_to_overwrite(
                    [
                        f
                        for f in foreign
                        if f not in overwritten and present[f] != record.assets[f].sha256
                    ]
                )
            self._remove(before, keep=record)
            for file, asset in record.assets.items():
                if present[file] not in (None, asset.sha256, recorded.get(file)):
                    self._back_up(file)
                if present[file] != asset.sha256 or self._hash(file) is None:
                    move_atomically(drafts[file], self._project.asset_path(file))
            self._write_record(name, record)
            last_good.update({*before.assets, *record.assets})

    def replace_record(self, name: str, record: Record) -> None:
        with locked(self._project, "assets"):
            self._write_record(name, record)

    def clear_removed_steps(self) -> None:
        for name in set(recorded_names(self._project)) - self._project.steps.keys():
            with locked(self._project, "assets"):
                record = read_record(self._project, name) or Record()
                # A paper may include what is in place, whether or not figmake builds it.
                files = {f: a for f, a in record.assets.items() if not is_in_place(f)}
                self._remove(replace(record, assets=files), keep=Record())
                if (arrays := self._project.root / committed_arrays(self._project, name)).exists():
                    displace(self._project.root, arrays)
                self._record_path(name).unlink()
                LastGood(self._project).update([*record.assets, f".records/{name}.json"])
            self.notes += [f"Removed {self._name(file)}: its scene is gone." for file in files]

    def write_manifest(self, manifest: Manifest) -> None:
        path, content = self._project.manifest_path, serialise(manifest)
        if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content:
            return
        if path.exists() and not self._is_our_manifest(path):
            self._back_up(path.name)
        write_atomically(path, content, self._project.cache_folder("run"))

    @staticmethod
    def _is_our_manifest(path: Path) -> bool:
        try:
            return serialise(Manifest.read(path)) == path.read_bytes().replace(b"\r\n", b"\n")
        except FigmakeError:
            return False

    def _take_over(self, name: str, files: list[str]) -> dict[str, str]:
        """Claim files from steps that may have stopped writing them. Returns their hashes."""
        freshness = Freshness(self._project)
        # Some file systems ignore case, so names that differ only in it clash everywhere.
        wanted = {file.casefold() for file in files}
        taken: dict[str, str] = {}
        for other in recorded_names(self._project):
            record = freshness.record(other) if other != name else None
            if not record or not (shared := [f for f in record.assets if f.casefold() in wanted]):
                continue
            step = self._project.steps.get(other)
            if step and not freshness.reasons(step):
                raise name_clash(self._name(shared[0]), other, name)
            taken |= {file: record.assets[file].sha256 for file in shared}
            kept = {file: asset for file, asset in record.assets.items() if file not in shared}
            reason = f"{name} now writes {self._name(shared[0])}"
            self._write_record(other, replace(record, assets=kept, untracked=reason))
        return taken

    def _spare_data(self, name: str, record: Record, files: list[str]) -> None:
        records = read_records(self._project) | {name: record} if files else {}
        for file, reader in itertools.product(files, records):
            is_read = records[reader].inputs.get(f"file:{self._name(file)}", ABSENT) != ABSENT
            if is_read and file not in Manifest.read(self._project.manifest_path).assets:
                raise FigmakeError(
                    f"Its picture would replace {self._name(file)}, which '{reader}' reads as "
                    "data. Give one of the two another name."
                )

    def _refuse_to_overwrite(self, files: list[str]) -> None:
        """Raise if one of these unrecorded files is outside `assets/`.

        There, only the script itself may write over a file that no record lists.
        """
        for file in filter(is_in_place, files):
            raise FigmakeError(
                f"{self._name(file)} is in the way of one of its formats or variants, "
                "and figmake did not write it. Move or delete that file."
            )

    def _name(self, file: str) -> str:
        return self._project.output_name(file)

    def _remove(self, record: Record, keep: Record) -> None:
        for file in record.assets.keys() - keep.assets.keys():
            path, now = self._project.asset_path(file), self._hash(file, record.assets[file].sha256)
            if now and keep.inputs.keys() & {
                f"file:{self._name(file)}",
                f"exists:{self._name(file)}",
            }:
                continue  # the script wrote it once, and relies on it from now on
            if self._name(file) in keep.written:
                continue
            if now == record.assets[file].sha256:
                displace(self._project.root, path)
                if is_in_place(file):
                    self.notes.append(
                        f"{self._name(file)} is no longer made, and is now in .figmake/displaced/"
                    )
            elif now is not None and not is_in_place(file):
                self._back_up(file)
            if path.parent != self._project.assets and not is_in_place(file):
                with suppress(OSError):
                    path.parent.rmdir()

    def _hash(self, file: str, expected: str | None = None) -> str | None:
        """An asset's SHA-256, or None if absent. `expected` if only git's line endings differ."""
        path = self._project.asset_path(file)
        if path.is_file():
            if (digest := sha256_of(path)) == expected or not expected:
                return digest
            return (
                expected
                if Fingerprints(self._project.root).verifies(f"file:{self._name(file)}", expected)
                else digest
            )
        return "not a file" if os.path.lexists(path) else None

    def _back_up(self, file: str) -> None:
        place = back_up(
            self._project,
            self._project.asset_path(file),
            file.lstrip("./") if is_in_place(file) else file,
        )
        self.notes.append(f"{self._name(file)} was not as figmake wrote it; its backup is {place}")

    def _record_path(self, name: str) -> Path:
        return self._project.records / f"{name}.json"

    def _write_record(self, name: str, record: Record) -> None:
        if record != read_record(self._project, name):  # git may have changed its line endings
            scratch = self._project.cache_folder("run")
            write_atomically(self._record_path(name), record.serialised(), scratch)
        LastGood(self._project).update([f".records/{name}.json"])
