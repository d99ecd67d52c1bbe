"""Start a script in a process of its own, and see it to its end, for `render` and `build` alike."""

import os
import pickle
import re
import shutil
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from figmake.project.environment import step_environment
from figmake.run.guesses import Guesses
from figmake.run.processes import Child, python_command
from figmake.run.task import Report, Task, Workspace
from figmake.trace.ledger import Hints

MAX_OUTPUT_BYTES = 100_000
_WARNING = re.compile(r"(?m)^.{1,500}:\d+: \w*Warning: .*(?:\n  \S.*)?\n")
BACKGROUND_SECONDS = 10  # for the programs that a step leaves running


class Runner:
    """A step's process starts at once, and its script with `run`.

    `warm` says that this process may be forked: it has no other threads, and a step's environment.
    """

    def __init__(self, workspace: Workspace, task: Task, *, warm: bool = False) -> None:
        self._workspace, self._task = workspace, task
        self._preloads = task.draws and not Guesses.about(task).sets_import_variables
        # An experiment starts afresh, or it would seem to depend on matplotlib.
        self._forks = warm and (
            not task.in_build or (self._preloads and task.step.settings.threads == 1)
        )
        self._warm = warm
        self._exit = ExitStack()
        workspace.capture.mkdir(parents=True)
        workspace.trace.mkdir(exist_ok=True)
        workspace.task.write_bytes(pickle.dumps(task))
        self._is_supervised = task.in_build and not task.debugs
        self._resumer = None
        if task.pauses and self._is_supervised and task.kind != "command":
            from figmake.run.resuming.resumer import Resumer

            self._resumer = Resumer(task.pauses, workspace, task, self._preloads)
        may_resume = self._resumer and self._resumer.candidates
        self._child = self._start() if self._is_supervised and not may_resume else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def run(
        self,
        hints: Callable[[], Hints] | None = None,
        fingerprint: Callable[[str], str] | None = None,
    ) -> Report:
        """Run the script to its end, and return its report.

        To pause, it needs `hints`, and to resume, the `fingerprint` that each input has now.
        """
        with self._exit:
            resumer = self._resumer
            resumed = resumer.resume(fingerprint, self._exit) if resumer and fingerprint else None
            child = resumed[0] if resumed else self._child or self._start()
            if resumer and hints:
                self._exit.enter_context(resumer.granting(hints))
            if not self._is_supervised:
                report = self._wait_in_foreground(child)
            else:
                report = self._supervise(child, is_waiting=not resumed)
        if resumed:
            place, seconds = resumed[1].place, resumed[1].seconds
            report.notes.append(f"It went on from {place}, which saved {seconds:.1f} s.")
        if report.missing_file:
            return self._run_in_other_folder(report)
        return report

    def _start(self) -> Child:
        workspace, task = self._workspace, self._task
        group, streams = self._is_supervised or not _has_terminal(), []
        options: dict[str, Any] = {"cwd": task.folder}
        if self._is_supervised:
            waiting, self._go = os.pipe()
            log = os.open(workspace.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            for descriptor in (waiting, self._go, log):
                self._exit.callback(os.close, descriptor)
            streams = [waiting, log, log]
        if task.in_build:
            # matplotlib must find no matplotlibrc before tracing starts.
            options = {"cwd": workspace.folder, "env": step_environment(task.step.settings.threads)}
        if self._forks:
            return self._exit.enter_context(Child.fork(self._work, streams, group))
        options |= zip(("stdin", "stdout", "stderr"), streams, strict=False)
        flags = ["--warm-up"] * self._preloads
        command = python_command("figmake.run.worker", str(workspace.folder), *flags)
        return self._exit.enter_context(Child.spawn(command, group=group, **options))

    def _work(self) -> None:
        from figmake.run.worker import warm_up, work

        if not self._task.in_build:
            os.chdir(self._task.folder)
            del sys.path[: not sys.flags.safe_path]  # the folder of the `figmake` command
        else:  # or else it would wait for ever for the word of a runner that was killed
            os.close(self._go)
        if self._preloads:
            warm_up()
        work(self._workspace, self._task)

    def _supervise(self, child: Child, *, is_waiting: bool) -> Report:
        timeout, timed_out = self._task.step.settings.timeout, threading.Event()

        def stop() -> None:
            timed_out.set()
            child.kill()

        timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), stop)
        timer.start()
        try:
            if is_waiting:
                os.write(self._go, b"!")
            report = self._report(child.wait())
        finally:
            timer.cancel()
            timer.join()
        if report.error and timed_out.is_set():
            report.error = f"Stopped at its time limit of {timeout:g} s. `timeout:` sets another."
        if not report.error and not child.release(BACKGROUND_SECONDS):
            report.notes.append("It left a program running, whose later work is not collected.")
        report.output = read_output(self._workspace)
        return report

    def _wait_in_foreground(self, child: Child) -> Report:
        """Wait for the script, and pass signals on to it. A terminal sends it Ctrl-C itself."""

        def pass_on(number: int, _: object) -> None:
            if number != signal.SIGINT or not _has_terminal():
                child.signal(number)

        for number in (signal.SIGINT, signal.SIGTERM):
            self._exit.callback(signal.signal, number, signal.signal(number, pass_on))
        report = self._report(child.wait())
        child.release(0)
        return report

    def _report(self, status: int) -> Report:
        report = Report(error="Python exited before the step was complete.", status=1)
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
            report = pickle.loads(self._workspace.report.read_bytes())
        if status < 0:
            report.error = f"Python was ended by a signal: {signal.strsignal(-status)}."
        elif status and status != report.status % 256:
            report.error = f"Python exited with status {status}."
        report.status = 128 - status if status < 0 else status or report.status
        return report

    def _run_in_other_folder(self, failed: Report) -> Report:
        """Rerun a script in the task's other folder, after it missed a file that exists there."""
        script, folder = (
            Path(os.path.abspath(self._task.folder / self._task.argv[0])),
            self._task.other_folder,
        )
        if self._task.step.settings.folder or self._task.folder == folder:
            return failed
        # A path among the arguments was meant from the first folder.
        if any(
            os.path.exists(self._task.folder / w.rpartition("=")[2]) for w in self._task.argv[1:]
        ):
            return failed
        place = "its own folder" if folder == script.parent else "the project's root"
        note = f"{script.name} found no {failed.missing_file}, so it ran again in {place}."
        step = replace(
            self._task.step, settings=replace(self._task.step.settings, folder=str(folder))
        )
        task = replace(
            self._task,
            step=step,
            folder=folder,
            pauses=None,
            argv=[os.path.relpath(script, folder), *self._task.argv[1:]],
        )
        shutil.rmtree(self._workspace.capture)
        self._workspace.report.unlink()
        for name in self._workspace.folder.glob("worker *"):
            name.unlink()
        report = Runner(self._workspace, task, warm=self._warm).run()
        report.notes.insert(0, note)
        return report


def _has_terminal() -> bool:
    with suppress(OSError), open(os.ctermid() if os.name == "posix" else "CONIN$"):
        return True
    return False


def read_output(workspace: Workspace) -> str:
    """The end of what the script has printed, as a terminal would show it."""
    with open(workspace.log, "rb") as log:
        start = log.seek(max(0, os.fstat(log.fileno()).st_size - MAX_OUTPUT_BYTES))
        text = log.read().decode(errors="replace")
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return _without_repeats("\n".join(["..."] * bool(start) + lines).rstrip())


def _without_repeats(output: str) -> str:
    """The output with each warning only once, marked with how often it came."""
    counts = Counter(_WARNING.findall(f"{output}\n"))

    def once(found: re.Match[str]) -> str:
        count = counts.pop(found[0], 0)
        return found[0].replace("\n", f" ({count:,} times)\n", 1) if count > 1 else found[0] * count

    return _WARNING.sub(once, f"{output}\n").rstrip()
