"""`figmake diff`: what changed in `assets/` since a commit."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from figmake.build.plan import stale_steps
from figmake.compare.values import changes
from figmake.errors import FigmakeError
from figmake.project.facts import read_facts
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import Asset, Manifest
from figmake.review.diff import git
from figmake.review.diff.files import changed_pictures, versions
from figmake.review.diff.model import Diff
from figmake.review.diff.views import add_views


def diff(project: Project, ref: str) -> Diff:
    commit = git.resolve(project.root, ref)
    with TemporaryDirectory(dir=project.cache_folder("trials")) as scratch:
        checkout, assets = (
            git.Checkout(project.root, commit, Path(scratch)),
            project.output_name(""),
        )
        checkout.extract(lambda path: path.startswith(assets))
        old = replace(project, root=checkout.root, assets=checkout.root / assets)
        try:
            before = Manifest.read(old.manifest_path)
        except FigmakeError as error:
            raise FigmakeError(f"{assets}manifest.json cannot be read at '{ref}'.") from error
        after = Manifest.read(project.manifest_path)
        in_place = {*filter(is_in_place, before.assets | after.assets)}
        checkout.extract({*map(project.output_name, in_place)}.__contains__)
        before = replace(before, assets=_adopted(old, after) | before.assets)
        # What git ignores is in no commit, but its hash is.
        same = {
            n
            for n, a in after.assets.items()
            if before.assets.get(n) == a and not old.shown_asset(n)
        }
        after = replace(after, assets={n: a for n, a in after.assets.items() if n not in same})
        pictures = changed_pictures(versions(old, before), versions(project, after))
        visible = [picture for picture in pictures if picture.status != "noise"]
        add_views(visible)
    return Diff(
        project=project.root.name,
        ref=ref,
        commit=commit,
        pictures=visible,
        noise=[picture.name for picture in pictures if picture.status == "noise"],
        values=list(changes(before, after, steps={})),  # a reviewer sees tolerated changes too
        stale=list(stale_steps(project)),
    )


def _adopted(old: Project, after: Manifest) -> dict[str, Asset]:
    """The pictures in place as they were, even if that was before figmake built them."""
    assets = {}
    for name, asset in after.assets.items():
        if is_in_place(name) and (path := old.shown_asset(name)):
            with suppress(FigmakeError):
                facts = read_facts(path)
                assets[name] = replace(asset, **vars(facts), frames_drawn=facts.frames_stored)
    return assets
