"""Tell git how to merge what figmake writes. A clone does not bring that, so each build sees to it.

A generated file keeps one side's version, which the next build replaces if it is out of date.
"""

import os
import re
import sys
from pathlib import Path

from figmake.project.files import digest_of, relative, signature_of, write_atomically
from figmake.project.git import run_git
from figmake.project.layout import Project, is_in_place, repository_of
from figmake.project.records import UNCOMMITTED, read_records
from figmake.publish.articles import find_pages

# With this in its .gitattributes, or in that of `assets/`, a project says that it wants them.
OPT_IN = b"merge=figmake"


def set_up_merging(project: Project) -> bool:
    """Install the merge drivers if the project opts in. True if they were new to this clone."""
    top, files = (
        repository_of(project.root),
        [folder / ".gitattributes" for folder in (project.root, project.assets)],
    )
    if not (top / ".git").exists() or not any(
        f.is_file() and OPT_IN in f.read_bytes() for f in files
    ):
        return False
    lines, stamp = _attributes(project, top), project.cache_folder(".") / "merging"

    def state() -> str:
        return digest_of([lines, _drivers(), signature_of(top / ".git" / "config")])

    if stamp.exists() and stamp.read_text() == state():
        return False
    if not (place := run_git(top, "rev-parse", "--git-path", "info/attributes")):
        return False
    _replace_block(top / os.fsdecode(place).strip(), project.root.relative_to(top), lines)
    is_new = not run_git(top, "config", "merge.figmake.driver")
    for name, command in _drivers().items():
        run_git(top, "config", "--local", f"merge.{name}.driver", command)
    stamp.write_text(state())
    return is_new


def _drivers() -> dict[str, str]:
    """Each driver's command, by name. If this Python is gone, it falls back on git's own merge."""
    from shlex import quote

    python = quote(Path(sys.executable).as_posix()).replace("%", "%%")
    merge = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    kinds = {"figmake": "generated", "figmake-output": "output", "figmake-article": "article"}
    return {
        name: f"{python} -P -m figmake.publish.merging {kind} %O %A %B || {merge}"
        for name, kind in kinds.items()
    }


def _attributes(project: Project, top: Path) -> list[str]:
    """The gitattributes lines that give each file its driver. A later line wins."""
    outputs: list[str] = []
    for record in read_records(project).values():
        outputs += map(project.output_name, filter(is_in_place, record.assets))
        outputs += (
            path
            for path, mark in record.written.items()
            if mark != UNCOMMITTED
            and not {f"cache:{path}", f"updated:{path}"} & record.inputs.keys()
        )
    pages = find_pages(project, [])
    folders = {project.records, *(page.links.mirror for page in pages if page.links.mirror)}
    generated = [project.output_name("manifest.json"), *project.config.exports.values()]
    rules = [
        (project.assets, "/**", "figmake-output"),
        *((project.root / path, "", "figmake-output") for path in outputs),
        *((folder, "/**", "figmake") for folder in sorted(folders)),
        *((project.root / path, "", "figmake") for path in generated),
        *((page.path, "", "figmake-article") for page in pages),
    ]
    names = ((relative(path, top), *rest) for path, *rest in rules)
    return [
        f'"/{_quoted(name)}{tail}" merge={driver}'
        for name, tail, driver in names
        if not name.startswith("../")
    ]


def _quoted(name: str) -> str:
    """Escape a path for gitattributes: first as a pattern, then as a string in C."""
    pattern = re.sub(r"([*?\[\\])", r"\\\1", name)
    return re.sub(r'[\\"\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", pattern)


def _replace_block(file: Path, project: Path, lines: list[str]) -> None:
    """Rewrite this project's block in the file, and keep the user's and other projects' lines."""
    start, end = (
        f"# {word} of what figmake writes in {project.as_posix()!r}\n" for word in ("Start", "End")
    )
    before, _, rest = (os.fsdecode(file.read_bytes()) if file.exists() else "").partition(start)
    before += "\n" * (not before.endswith("\n") and bool(before))
    # Another branch may have other outputs. That driver does no harm to a file that is none.
    earlier = [line for line in rest.partition(end)[0].splitlines() if line.endswith("-output")]
    block = "".join(f"{line}\n" for line in [*(one for one in earlier if one not in lines), *lines])
    write_atomically(file, os.fsencode(f"{before}{start}{block}{end}{rest.partition(end)[2]}"))
