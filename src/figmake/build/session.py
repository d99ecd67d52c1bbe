"""What the processes of one build share, through `.figmake/run/`."""

import hashlib
import pickle
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from figmake.build.freshness import Freshness
from figmake.build.plan import Plan, make_plan
from figmake.build.snakefile import snakefile_with_own_rules
from figmake.project.files import move_atomically
from figmake.project.layout import Project

STAMPS = ".figmake/stamps"
PARTS = ".figmake/run/parts"
Status = Literal["built", "restored", "fresh", "failed", "skipped"]


@dataclass(frozen=True)
class Outcome:
    name: str
    status: Status
    reasons: list[str] = field(default_factory=list)
    output: str = ""
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    seconds: float = 0
    inputs: list[str] = field(default_factory=list)  # what a failed run touched, as in a record
    generator_state: dict[str, Any] | None = None

    @property
    def ok(self) -> bool:
        return self.status in ("built", "restored", "fresh")


def job_id(name: str) -> str:
    """A step's name in a form that is safe in Snakemake's patterns, a shell and any file system."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        return name
    readable = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return f"_{readable}.{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


@dataclass(frozen=True)
class Session:
    project: Project
    plan: Plan
    own_rules: bool
    debugged: tuple[str, ...] = ()  # the steps that get the terminal
    failed: frozenset[str] = frozenset()  # in earlier rounds of this build
    on_cluster: bool = False
    pauses: Path | None = None  # where a watch keeps the paused forks of its steps

    @classmethod
    def planned(
        cls, project: Project, freshness: Freshness, names: Collection[str], forced: Collection[str]
    ) -> Self:
        """A build of these steps, or of all if none is named."""
        own_rules = snakefile_with_own_rules(project) is not None
        return cls(project, make_plan(freshness, names, forced, own_rules=own_rules), own_rules)

    @classmethod
    def load(cls, root: Path) -> Self:
        session: Self = pickle.loads((root / ".figmake" / "run" / "session.pickle").read_bytes())
        return session

    def share(self) -> None:
        """Clear what earlier builds left, and save this session for its jobs to load."""
        shutil.rmtree(self.project.cache / "run", ignore_errors=True)
        for part in ("run/work", "run/outcomes", "run/claims"):
            self.project.cache_folder(part)
        (self.project.cache / "run" / "session.pickle").write_bytes(pickle.dumps(self))

    @cached_property
    def names(self) -> dict[str, str]:
        """The selected steps by their jobs' ids."""
        return {job_id(name): name for name in self.plan.selected}

    @property
    def work(self) -> Path:
        """Holds a folder for each step that is running."""
        return self.project.cache / "run" / "work"

    @property
    def claims(self) -> Path:
        return self.project.cache / "run" / "claims"

    @property
    def outcomes(self) -> Path:
        return self.project.cache / "run" / "outcomes"

    def stamp(self, name: str) -> str:
        """The file, below the root, that is all that Snakemake knows of a step's outputs."""
        return f"{STAMPS}/{job_id(name)}"

    def parts(self, name: str) -> Path | None:
        """Holds the frames that a split scene's parts draw, if they are jobs."""
        is_split = self.project.steps[name].settings.split > 1 and name in self.plan.pending
        return self.project.root / PARTS / job_id(name) if is_split and self.on_cluster else None

    def outcome(self, name: str) -> Outcome | None:
        path = self.outcomes / job_id(name)
        return pickle.loads(path.read_bytes()) if path.exists() else None

    def is_broken(self, name: str) -> bool:
        return name in self.failed or not (self.outcome(name) or Outcome(name, "fresh")).ok

    def announce(self, outcome: Outcome) -> None:
        draft = self.outcomes.with_name(f"{job_id(outcome.name)}.draft")
        draft.write_bytes(pickle.dumps(outcome))
        move_atomically(draft, self.outcomes / job_id(outcome.name))
