"""Hand a build's steps to Snakemake."""

import json
import os
import signal
import sys
import threading
from contextlib import ExitStack

import figmake
from figmake.build.session import Session
from figmake.build.snakefile import snakefile_with_own_rules

# Tells the rules that `figmake build` holds the lock and has made the plan.
COMMAND_VARIABLE = "FIGMAKE_JOB_COMMAND"
# The default scheduler solves an integer program in each round, and the default rate limit
# holds the exit back for a second.
_LOCAL_OPTIONS = ("--scheduler=greedy", "--max-jobs-per-timespan=100000/0s", "--latency-wait=0")
_SECONDS_TO_CANCEL = 10
_LINES_SHOWN = 40


def run_snakemake(session: Session, jobs: int | None, profile: str | None) -> bool:
    """Run Snakemake, and return whether it succeeded. Its log is shown only if it did not."""
    from subprocess import DEVNULL

    from figmake.build.warm_server import job_command
    from figmake.run.processes import Child, python_command

    project = session.project
    log = project.cache / "run" / "snakemake.log"
    # Only `--profile` sends jobs to a cluster.
    variables = {name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"}
    with ExitStack() as stack:
        command = stack.enter_context(job_command(session, local=not profile))
        snakemake = Child.spawn(
            python_command("snakemake", *_options(session, jobs, profile)),
            stdin=DEVNULL,
            cwd=project.root,
            env=variables | {COMMAND_VARIABLE: json.dumps(command)},
            stderr=stack.enter_context(open(log, "wb")),
        )
        stack.enter_context(snakemake)
        try:
            succeeded = snakemake.wait() == 0
        except KeyboardInterrupt:
            if profile:  # let it cancel the jobs that it has submitted
                snakemake.signal(signal.SIGINT)
                deadline = threading.Timer(_SECONDS_TO_CANCEL, snakemake.kill)
                deadline.start()
                snakemake.wait()
                deadline.cancel()
            raise
    if not succeeded:
        ending = log.read_text(errors="replace").splitlines()[-_LINES_SHOWN:]
        print(f"Snakemake failed. The end of {log}:", *ending, sep="\n    ", file=sys.stderr)
    return succeeded


def _options(session: Session, jobs: int | None, profile: str | None) -> list[str]:
    own = snakefile_with_own_rules(session.project) if session.own_rules else None
    options = ["figures", f"--snakefile={own or figmake.RULES}", "--keep-going", "--nolock"]
    options += [] if own else ["--drop-metadata", "--workflow-profile=none"]
    if profile:  # a folder, or a name that Snakemake looks up
        profile = os.path.abspath(profile) if os.path.exists(profile) else profile
        return [*options, f"--profile={profile}", *([f"--jobs={jobs}"] if jobs else [])]
    return [*options, f"--cores={jobs or 'all'}", *_LOCAL_OPTIONS, "--quiet", "progress", "host"]
