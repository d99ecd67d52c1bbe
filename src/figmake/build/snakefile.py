"""A project's Snakefile: the lines that use figmake's rules, and whether it has more."""

import os
import re
from pathlib import Path

from figmake.project.files import write_atomically
from figmake.project.layout import Project

SNAKEFILES = ("Snakefile", "workflow/Snakefile")
SNAKEFILE = """\
import figmake


module figures:
    snakefile:
        figmake.RULES


use rule * from figures
"""


def snakefile_with_own_rules(project: Project) -> Path | None:
    """The project's Snakefile, if it does more than use figmake's rules."""
    if project.config.rules:
        rules = f"include: {os.path.join('..', project.config.rules)!r}\n\n\n{SNAKEFILE}"
        write_atomically(path := project.cache_folder(".") / "Snakefile", rules.encode())
        return path
    for path in (project.root / name for name in SNAKEFILES):
        if path.is_file():
            words = _words(path.read_text(encoding="utf-8-sig", errors="replace"))
            return path if words != _words(SNAKEFILE) and "figmake" in words else None
    return None


def _words(code: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", code))
