"""What LaTeX reads for `usetex`.

matplotlib caches typeset text by its source alone, so an edit to a file that the source includes
would never show. Each cached file therefore gets a note of what was read for it.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from figmake.patching import Patches, listening
from figmake.project.files import digest_of, sha256_of, write_atomically
from figmake.user_code import unobserved

_OF_THE_DISTRIBUTION = re.compile(r"(?i)texmf-|texlive|miktex|^/(usr|var|etc|opt)/.*texmf")


def watch_inputs(
    patches: Patches, tell: Callable[[str], object], on_use: Callable[[], object]
) -> None:
    cache = _TexCache(tell)
    patches.apply(
        {"matplotlib.texmanager:TexManager.get_custom_preamble": listening(lambda *_: on_use())}
    )
    patches.apply(
        {
            "matplotlib.texmanager:TexManager.make_dvi": cache.make_dvi,
            "matplotlib.texmanager:TexManager.make_png": cache.make_png,
            "matplotlib.texmanager:TexManager._run_checked_subprocess": cache.run,
        }
    )


class _TexCache:
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell
        self._read: list[str] | None = None  # by the last run of LaTeX
        self._verified: set[str] = set()

    def run(self, stock: Any, manager: Any, command: list[str], tex: str, **options: Any) -> Any:
        if command[0] != "latex":
            return stock(manager, command, tex, **options)
        report = stock(manager, ["latex", "-recorder", *command[1:]], tex, **options)
        start = Path(options["cwd"])
        below = [word.partition("=")[2] for word in command if word.startswith("--output-dir")]
        lines = start.joinpath(*below, command[-1]).with_suffix(".fls").read_bytes().splitlines()
        paths = (start / os.fsdecode(line[6:]) for line in lines if line.startswith(b"INPUT "))
        others = {os.path.abspath(path) for path in paths}
        own = str(start / "_")[:-1]
        self._read = [
            p for p in others if not (p.startswith(own) or _OF_THE_DISTRIBUTION.search(p))
        ]
        return report

    def make_dvi(self, stock: Any, manager: Any, tex: str, fontsize: float) -> str:
        self._read = None
        dvi: str = stock(manager, tex, fontsize)
        if dvi not in self._verified:
            with unobserved():
                files = self._verify(Path(dvi), lambda: stock(manager, tex, fontsize))
            self._verified.add(dvi)
            for file in files:
                self._tell(file)
        return dvi

    def make_png(self, stock: Any, manager: Any, tex: str, fontsize: float, dpi: float) -> str:
        dvi = manager.make_dvi(tex, fontsize)
        png: str = stock(manager, tex, fontsize, dpi)
        with unobserved(), _locked(Path(dvi)):
            if os.stat(png).st_mtime_ns < os.stat(dvi).st_mtime_ns:
                os.remove(png)
                stock(manager, tex, fontsize, dpi)
        return png

    def _verify(self, dvi: Path, typeset: Callable[[], object]) -> list[str]:
        """Typeset again if a file in the DVI's note has changed. Returns the files it read."""
        note = dvi.with_suffix(".figmake")
        with _locked(dvi):
            if self._read is None:
                with suppress(OSError, ValueError):
                    files, state = json.loads(note.read_bytes())
                    if state == _state(files):
                        return list(files)
                dvi.unlink(missing_ok=True)
                typeset()
            files = sorted(self._read or ())
            write_atomically(note, json.dumps([files, _state(files)]).encode())
            return files


def _state(files: list[str]) -> str:
    return digest_of([os.environ.get("TEXINPUTS"), *map(sha256_of, files)])


def _locked(dvi: Path) -> Any:
    """A lock on a cached DVI file, since steps that run at once typeset the same labels."""
    from fasteners import InterProcessLock

    return InterProcessLock(dvi.with_suffix(".lock"))
