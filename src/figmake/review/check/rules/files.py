"""Rules about which files are in `assets/`, and whether figmake wrote them."""

from collections.abc import Collection, Iterator

from figmake.project.files import LFS_ADVICE, is_lfs_pointer
from figmake.project.git import Git
from figmake.project.records import manifest_of
from figmake.review.check.chaos import unedited_steps
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import REBUILD, Finding, about_assets, first_few


def manifest_matches_records(evidence: Evidence) -> Iterator[Finding]:
    subject, stored = evidence.project.output_name("manifest.json"), evidence.stored_manifest
    if stored is None:
        damaged = evidence.project.manifest_path.exists()
        yield Finding(subject, "is damaged" if damaged else "is missing", REBUILD)
        return
    recorded = manifest_of(evidence.committed.records)
    edited = [
        name
        for part, entries in vars(recorded).items()
        for name, entry in entries.items()
        if vars(stored)[part].get(name) != entry
    ]
    if edited:
        yield Finding(subject, f"was edited or badly merged, at {first_few(edited)}", REBUILD)


def assets_are_intact(evidence: Evidence) -> Iterator[Finding]:
    def problem(name: str) -> str:
        if not evidence.project.asset_path(name).is_file():
            return "is missing"
        if is_lfs_pointer(evidence.project.asset_path(name)):
            return LFS_ADVICE
        if name not in evidence.committed.manifest.assets:
            return "is not in the manifest"
        return "was altered after figmake wrote it"

    assets = evidence.trial.manifest.assets
    names = assets.keys() - evidence.intact.keys()
    problems = [(name, problem(name)) for name in sorted(names - _left_out_of_git(evidence, names))]
    return about_assets(evidence.project, problems, assets, REBUILD)


def _left_out_of_git(evidence: Evidence, names: Collection[str]) -> set[str]:
    """Pictures that a clone lacks since git ignores them, and that no edit has changed."""
    project, committed, trial = evidence.project, evidence.committed, evidence.trial
    paths = {project.output_name(n): n for n in names if not project.asset_path(n).exists()}
    unedited = unedited_steps(project, committed.records, trial.records)
    return {
        name
        for name in map(paths.__getitem__, Git(project.root).uncommitted(paths))
        if (asset := committed.manifest.assets.get(name))
        and (asset.scene in unedited or asset == trial.manifest.assets[name])
    }


def no_orphans(evidence: Evidence) -> Iterator[Finding]:
    assets = evidence.committed.manifest.assets
    problems = [
        (name, f"is no longer made by '{asset.scene}'")
        for name, asset in assets.items()
        if name not in evidence.trial.manifest.assets
        and (asset.scene in evidence.trial.records or asset.scene not in evidence.project.steps)
    ]
    return about_assets(evidence.project, problems, assets, REBUILD)


def foreign_files(evidence: Evidence) -> Iterator[Finding]:
    """Note files in `assets/` that no step makes. It is no fault: a logo may live there."""
    project, folder = evidence.project, evidence.project.assets
    known = {"manifest.json", *evidence.committed.manifest.assets, *evidence.trial.manifest.assets}
    written = [path for record in evidence.committed.records.values() for path in record.written]
    exports = {
        (project.root / name).resolve() for name in [*project.config.exports.values(), *written]
    }
    paths = [path for path in folder.rglob("*.*") if path.is_file()]
    names = sorted(p.relative_to(folder).as_posix() for p in paths if p.resolve() not in exports)
    unknown = [n for n in names if n not in known and n[0] != "."]
    if unknown:
        problem = f"holds what no scene makes, which is not checked: {first_few(unknown)}"
        yield Finding(
            project.output_name(""), problem, "Delete any that is left over.", fails=False
        )
