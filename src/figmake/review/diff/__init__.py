"""`figmake diff`: what changed in the pictures and numbers since a commit."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from figmake.build.standing import standings
from figmake.compare.values import changes
from figmake.errors import FigmakeError
from figmake.project.facts import read_facts
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import Asset, Manifest
from figmake.project.records import manifest_of, read_record, recorded_names
from figmake.review.diff import git
from figmake.review.diff.files import changed_pictures, versions
from figmake.review.diff.model import Diff
from figmake.review.diff.renames import renamed_pictures, renamed_steps, with_new_names
from figmake.review.diff.views import add_views


def diff(project: Project, ref: str) -> Diff:
    commit, assets = git.resolve(project.root, ref), project.output_name("")
    with TemporaryDirectory(dir=project.cache_folder("trials")) as scratch:
        checkout = git.Checkout(project.root, commit, Path(scratch))
        checkout.extract(lambda path: path.startswith(assets))
        old = replace(project, root=checkout.root, assets=checkout.root / assets)
        try:
            before = _outputs(old)
        except FigmakeError as error:
            raise FigmakeError(f"{assets}manifest.json cannot be read at '{ref}'.") from error
        after = _outputs(project)
        in_place = filter(is_in_place, before.assets | after.assets)
        checkout.extract({*map(project.output_name, in_place)}.__contains__)
        steps = renamed_steps(old, project, lambda paths: checkout.extract(paths.__contains__))
        before = with_new_names(before, steps)
        before = replace(before, assets=_adopted(old, after) | before.assets)
        after = replace(after, assets=_without_ignored(old, before, after))
        names = renamed_pictures(before, after, steps)
        pictures = changed_pictures(versions(old, before), versions(project, after), names)
        visible = [picture for picture in pictures if picture.status != "noise"]
        add_views(visible)
    return Diff(
        project=project.root.name,
        ref=ref,
        commit=commit,
        pictures=visible,
        noise=[picture.name for picture in pictures if picture.status == "noise"],
        values=list(changes(before, after, steps={})),  # a reviewer sees tolerated changes too
        renamed_steps=steps,
        standings=standings(project),
        lacks_manifest=not project.manifest_path.exists(),
    )


def _outputs(project: Project) -> Manifest:
    """The manifest, with the records' timelines of animations. If it is missing, they stand in."""
    records = {n: record for n in recorded_names(project) if (record := read_record(project, n))}
    path = project.manifest_path
    manifest = Manifest.read(path) if path.exists() else manifest_of(records)
    for record in records.values():
        for name, asset in record.assets.items():
            if manifest.assets.get(name) == replace(asset, timeline=""):
                manifest.assets[name] = asset
    return manifest


def _adopted(old: Project, after: Manifest) -> dict[str, Asset]:
    """The pictures in place as they were, even if that was before figmake built them."""
    assets = {}
    for name, asset in after.assets.items():
        if is_in_place(name) and (path := old.shown_asset(name)):
            with suppress(FigmakeError):
                facts = vars(read_facts(path))
                frames = facts["frames_stored"]
                assets[name] = replace(asset, **facts, frames_drawn=frames, timeline="")
    return assets


def _without_ignored(old: Project, before: Manifest, after: Manifest) -> dict[str, Asset]:
    """The assets of `after`, less git-ignored ones whose hash at the commit shows no change."""
    return {
        name: asset
        for name, asset in after.assets.items()
        if before.assets.get(name) != asset or old.shown_asset(name)
    }
