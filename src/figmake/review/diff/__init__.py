"""`figmake diff`: what changed in `assets/` since a commit."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from figmake.build.plan import stale_steps
from figmake.compare.values import changes
from figmake.errors import FigmakeError
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import Manifest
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
        checkout.extract(
            {*map(project.output_name, filter(is_in_place, before.assets))}.__contains__
        )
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
