"""What a rule reports."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from figmake.project.layout import Project
from figmake.project.manifest import Asset

REBUILD = "Run `figmake build`, look at `figmake diff`, and commit the result."


@dataclass(frozen=True)
class Finding:
    subject: str  # a file, value or table
    problem: str
    fix: str
    detail: str = ""  # lines to show as they are, such as a traceback
    fails: bool = True


def about_assets(
    project: Project, problems: Iterable[tuple[str, str]], assets: Mapping[str, Asset], fix: str
) -> Iterator[Finding]:
    """A finding for each (file, problem), but only one for all the frames of an animation."""
    groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for name, problem in problems:
        is_frame = assets[name].role == "frame"
        key = (name.rpartition("/")[0], "") if is_frame else (name, problem)
        groups.setdefault(key, []).append((name, problem))
    for (name, problem), *others in groups.values():
        more = f" and {len(others):,} more in that folder" if others else ""
        yield Finding(project.output_name(name) + more, problem, fix)


def first_few(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
