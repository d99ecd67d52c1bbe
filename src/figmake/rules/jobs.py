"""Answers the questions that `rules.smk` asks about a build's steps."""

import glob
import json
import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from figmake.build.plan import steps_of_target
from figmake.build.session import PARTS, Session, job_id
from figmake.build.snakefile import snakefile_with_own_rules
from figmake.build.warm_server import cold_command
from figmake.build.workflow import COMMAND_VARIABLE
from figmake.errors import FigmakeError
from figmake.project.config import Settings
from figmake.project.discovery import find_root
from figmake.project.layout import Project
from figmake.project.records import read_records
from figmake.rules.standalone import STEP_RULE, start_build
from figmake.rules.verdict import EVERY_STEP, VERDICTS, articles_wait
from figmake.run.processes import python_command

_SPARE_MINUTES = 10
_LONGEST_MINUTES = 365 * 24 * 60


@contextmanager
def _ending_on_error() -> Iterator[None]:
    """Exit on an error, since Snakemake would skip a rule that raises and use an old file."""
    try:
        yield
    except (FigmakeError, OSError) as error:
        sys.exit(f"figmake: {error}")


class Jobs:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # The user's rules may start builds of their own, which must not inherit this.
        self._given_command = os.environ.pop(COMMAND_VARIABLE, None)
        self._standalone = workflow.is_main_process and not self._given_command
        with _ending_on_error():
            if (root := find_root()) != Path.cwd():
                raise FigmakeError(f"run Snakemake in the project's root, {root}.")
            shared = None if self._standalone else Session.load(root)
            self._project = shared.project if shared else Project.load(root)
        self._snakefile = snakefile_with_own_rules(self._project)
        self.own_rules = shared.own_rules if shared else self._snakefile is not None
        self.verdict_command = python_command("figmake.rules.verdict")

    @cached_property
    def _build(self) -> tuple[Session, list[str]]:
        """The session and job command, made for the first job: no targets are known before."""
        root = self._project.root
        if not self._workflow.is_main_process:  # a job on a cluster reads the Snakefile again
            return Session.load(root), cold_command(str(root))
        with _ending_on_error():
            if self._given_command:
                session, command = Session.load(root), json.loads(self._given_command)
            else:
                session, command = start_build(self._project, self._workflow)
            self._impose(session)
        return session, command

    def _impose(self, session: Session) -> None:
        """Make Snakemake run what the plan calls stale, whatever the timestamps say."""
        project, workflow = self._project, self._workflow
        project.cache_folder("stamps")
        for stamp in (project.root / session.stamp(name) for name in session.plan.selected):
            if not stamp.exists():
                stamp.touch()
        workflow.dag.forcefiles.update(map(session.stamp, session.plan.stale))
        if self.own_rules and articles_wait(project):
            workflow.dag.forcefiles.add(f"{VERDICTS}/{EVERY_STEP}")
        # figmake's lock is held, so a lock on figmake's stamps can only be left from a kill.
        for lock in project.root.glob(".snakemake/locks/*.output.lock"):
            with suppress(FileNotFoundError):
                if re.search(rb"(?m)^\.figmake/", lock.read_bytes()):
                    lock.unlink()
                    lock.with_name(lock.name.replace("output", "input")).unlink()
        workflow.dag_settings.force_incomplete = True
        (project.root / ".snakemake" / ".gitignore").write_text("*\n")

    @property
    def session(self) -> Session:
        return self._build[0]

    @property
    def command(self) -> list[str]:
        return self._build[1]

    def everything(self, _: Any) -> list[str]:
        if self._standalone:
            return [f"{VERDICTS}/{EVERY_STEP}"]
        # `figmake build` gives the verdict itself, and has no use for the jobs of fresh steps.
        return [self.session.stamp(name) for name in self.session.plan.pending]

    def named_targets(self) -> dict[str, list[str]]:
        """A rule for each step or asset that the command line names."""
        words = {word for word in sys.argv[1:] if word[:1] != "-"} if self._standalone else set()
        code = self._snakefile.read_text(errors="replace") if self._snakefile else ""
        words -= {"figures", *re.findall(r"(?m)^\s*(?:rule|checkpoint) +(\w+)", code)}
        jobs = {word: [*map(job_id, steps_of_target(self._project, word))] for word in words}
        jobs |= {
            word: [EVERY_STEP]
            for word in words
            if word in self._shared or self._project.output_name(word) in self._shared
        }
        return {word: [f"{VERDICTS}/{job}" for job in ids] for word, ids in jobs.items() if ids}

    def settings(self, wildcards: Any) -> Settings:
        return self._project.steps[self.session.names[wildcards.step]].settings

    def threads(self, wildcards: Any) -> int:
        settings = self.settings(wildcards)
        return settings.threads * (1 if self.session.on_cluster else settings.split)

    def parts(self, wildcards: Any) -> list[str]:
        are_jobs = self.session.parts(self.session.names[wildcards.step])
        count = self.settings(wildcards).split if are_jobs else 0
        return [f"{PARTS}/{wildcards.step}/{part}.done" for part in range(count)]

    def inputs(self, wildcards: Any) -> list[str]:
        settings = self.settings(wildcards)
        declared = (settings.inputs or ()) if self.own_rules else ()
        files = [os.path.expanduser(path) for path in declared if not glob.has_magic(path)]
        needs = self.session.plan.needs[self.session.names[wildcards.step]]
        return [*map(self.session.stamp, needs), *files]

    def step_rules(self) -> Iterator[tuple[str, str, dict[str, int | str]]]:
        """The name, the pattern of job ids and the resources of each rule that runs steps."""
        groups: dict[tuple[tuple[str, int | str], ...], list[str]] = {}
        for name, step in self._project.steps.items():
            groups.setdefault(tuple(_resources(step.settings).items()), []).append(job_id(name))
        for number, resources in enumerate(sorted(groups, key=len)):
            pattern = "|".join(map(re.escape, groups[resources]))
            yield f"{STEP_RULE}_{number}" if number else STEP_RULE, pattern, dict(resources)

    def judged(self, wildcards: Any) -> list[str]:
        if wildcards.step == EVERY_STEP:
            return [self.session.stamp(name) for name in self.session.plan.selected]
        return [self.session.stamp(self.session.names[wildcards.step])]

    def asset_pattern(self) -> str:
        """Matches the assets that are figmake's, also those that have never been built."""
        scenes = [name for name, step in self._project.steps.items() if step.is_scene]
        unbuilt = (rf"{re.escape(self._project.output_name(name))}\.[\w.@]+" for name in scenes)
        pattern = "|".join([*map(re.escape, [*self._makers, *self._shared]), *unbuilt])
        return pattern.replace(r"\{", r"\x7b").replace(r"\}", r"\x7d")

    def verdict_on_asset(self, wildcards: Any) -> str:
        if (path := wildcards.asset) in self._shared:
            return f"{VERDICTS}/{EVERY_STEP}"
        step = self._makers.get(path) or steps_of_target(self._project, path)[0]
        return f"{VERDICTS}/{job_id(step)}"

    @cached_property
    def _makers(self) -> dict[str, str]:
        records = read_records(self._project).items()
        return {
            self._project.output_name(file): name for name, one in records for file in one.assets
        }

    @property
    def _shared(self) -> list[str]:
        """The files in `assets/` that all steps have a part in."""
        start = self._project.output_name("")
        exports = [path for path in self._project.config.exports.values() if path.startswith(start)]
        return [f"{start}manifest.json", *exports]


def _resources(settings: Settings) -> dict[str, int | str]:
    """A job's resources, with a `runtime` in minutes that lets figmake report its own timeout."""
    runs = max(len(settings.themes), 1) + len(settings.variants)
    minutes = min(runs * settings.timeout / 60 + _SPARE_MINUTES, _LONGEST_MINUTES)
    return {"runtime": math.ceil(minutes), **settings.resources}
