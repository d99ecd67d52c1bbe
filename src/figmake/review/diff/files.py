"""Which files were added, removed or changed, grouped by picture."""

import filecmp

from figmake.compare.pictures import difference
from figmake.errors import FigmakeError
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import Manifest
from figmake.review.diff.model import FileChange, PictureChange, Status, Version


def versions(project: Project, manifest: Manifest) -> dict[str, Version]:
    """The files that the manifest lists and that are there. Frames go by their folder's name."""
    groups: dict[str, list[str]] = {}
    for name, asset in manifest.assets.items():
        if project.shown_asset(name):
            label = project.output_name(name) if is_in_place(name) else name
            key = f"{label.rpartition('/')[0]}/" if asset.role == "frame" else label
            groups.setdefault(key, []).append(name)
    found = {}
    for key, names in groups.items():
        names.sort(key=lambda name: (len(name), name))  # frame 10000 follows frame 9999
        paths, asset = [*map(project.asset_path, names)], manifest.assets[names[0]]
        frames = len(paths) if asset.role == "frame" else asset.frames_drawn
        found[key] = Version(paths, asset, sum(path.stat().st_size for path in paths), frames)
    return found


def changed_pictures(
    before: dict[str, Version], after: dict[str, Version], renamed: dict[str, str]
) -> list[PictureChange]:
    """The pictures whose files differ. `renamed` maps a picture's old name to its new one."""

    def key(name: str, version: Version) -> tuple[str, str]:
        old = version.asset.picture
        return renamed.get(old, old), name.replace(old, renamed.get(old, old), 1)

    olds, news = ({key(*item): item[1] for item in side.items()} for side in (before, after))
    files: dict[str, list[FileChange]] = {}
    for picture, name in sorted(olds | news):
        old, new = olds.get((picture, name)), news.get((picture, name))
        files.setdefault(picture, []).append(FileChange(name, _status(old, new), old, new))
    was = {new: old for old, new in renamed.items()}
    pictures = [
        PictureChange(name, sorted(files[name], key=_order), was.get(name)) for name in files
    ]
    return [picture for picture in pictures if picture.status != "same"]


def _order(file: FileChange) -> tuple[bool, bool, int]:
    asset = file.sides[-1].asset
    return asset.role == "poster", asset.theme == "dark", asset.scale


def _status(before: Version | None, after: Version | None) -> Status:
    if before is None or after is None:
        return "added" if after else "removed"
    if (before.frames, len(before.paths)) != (after.frames, len(after.paths)):
        return "changed"
    pairs = zip(before.paths, after.paths, strict=True)
    unequal = [(old, new) for old, new in pairs if not filecmp.cmp(old, new, shallow=False)]
    try:
        if any(difference(old, new) for old, new in unequal):
            return "changed"
    except FigmakeError:  # one of them is damaged
        return "changed"
    return "noise" if unequal else "same"
