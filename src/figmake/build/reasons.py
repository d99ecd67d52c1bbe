"""Say in words how an input has changed."""

from figmake.project.files import LFS_ADVICE, is_lfs_pointer, relative
from figmake.project.layout import Project
from figmake.project.records import LIBRARY_KINDS
from figmake.trace.fingerprints import ABSENT, CONTENT_KINDS, Fingerprints
from figmake.trace.libraries import version_in


def describe(project: Project, fingerprints: Fingerprints, key: str, before: str, now: str) -> str:
    kind, _, subject = key.partition(":")
    if key.startswith(LIBRARY_KINDS):
        was, is_now = version_in(before), version_in(now)
        is_rebuilt = was == is_now or (kind in ("package", "program") and now != ABSENT)
        return (
            f"the installed files of {subject} changed"
            if is_rebuilt
            else f"{subject} was {was} and is now {is_now}"
        )
    if kind in CONTENT_KINDS and (paths := fingerprints.paths(subject)):
        subject = relative(paths[0], project.root)
        if is_lfs_pointer(paths[0]):
            return f"{subject} {LFS_ADVICE}"
    special = {
        "random": "the seed changed",
        "colors": f"`themes.{subject}` changed in {project.config.file}",
        "result": f"the results of {subject} changed",
        "outputs": f"the files of {subject} changed",
        "env": f"the variable {subject} changed",
        "variables": f"a variable with {' or '.join(subject.split(','))} in its name changed",
        "pythonpath": "PYTHONPATH changed",
        "font": f"the font {subject} {'was installed' if before == ABSENT else 'changed'}",
        "folder": f"the listing of {subject} changed",
        "glob": f"the matches of {subject} changed",
        "matches": f"the matches of {subject} changed",
        "times": f"the time of {subject} changed",
    }
    change = "appeared" if before == ABSENT else "is gone" if now == ABSENT else "changed"
    return special.get(kind, f"{subject} {change}")
