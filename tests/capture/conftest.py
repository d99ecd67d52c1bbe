import io
import linecache
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import animation
from PIL import Image

from figmake import user_code
from figmake.capture import endings
from figmake.capture import source as trees
from figmake.capture.collect import collect
from figmake.capture.context import CaptureContext
from figmake.capture.journal import Journal
from figmake.capture.options import CaptureOptions
from figmake.capture.session import Capture
from figmake.patching import Patches
from figmake.project.files import move_atomically
from figmake.run.script import run_script
from support.projects import REPOSITORY

# Small figures with no ticks keep each frame cheap.
PRELUDE = """\
import numpy as np
import os
from matplotlib import animation, pyplot as plt
from PIL import Image
plt.rcParams.update({"figure.figsize": (1.2, 0.8), "figure.dpi": 50})
def canvas():
    fig, ax = plt.subplots()
    ax.set(xlim=(-1, 10), ylim=(-1, 10), xticks=[], yticks=[])
    return fig, ax.plot([0], [0], "o-")[0]
def move(i):
    line.set_data([0, i % 10], [0, i % 7])
    return (line,)
"""


@dataclass
class Result:
    assets: dict
    notes: list
    folder: Path

    @property
    def names(self):
        return sorted(self.assets)

    def pixels(self, name):
        with Image.open(self.folder / name) as image:
            return np.asarray(image.convert("RGBA"))

    def frames(self, picture="scene"):
        return [self.pixels(file) for file in sorted((self.folder / picture).iterdir())]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The script's folder, which is also the working folder."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(user_code, "NOT_THE_USERS", (*user_code.NOT_THE_USERS, str(REPOSITORY)))
    return folder


@pytest.fixture
def write(home):
    def write(source, name="scene.py"):
        script = home / name
        script.write_text(PRELUDE + textwrap.dedent(source), encoding="utf-8")
        linecache.checkcache()
        for function in filter(
            lambda f: hasattr(f, "cache_clear"), (vars(trees) | vars(endings)).values()
        ):
            function.cache_clear()
        return script

    return write


@pytest.fixture
def render(write, home, tmp_path):
    """Captures in this process, which is quick. `test_like_python.py` goes through the commands."""

    def render(source, *, in_place=False, **options):
        number = len(list(tmp_path.iterdir()))
        folder, drafts = None if in_place else tmp_path / f"out{number}", tmp_path / f".{number}"
        drafts.mkdir()
        script, options = write(source), CaptureOptions("scene", home, folder, **options)
        with Patches() as patches, matplotlib.rc_context():
            capture = Capture(CaptureContext(options, drafts), patches)
            capture.watch_files()
            capture.watch_figures()
            with suppress(SystemExit):
                run_script(patches, [str(script)])
            capture.figures.finish()
            capture.figures.show_what_is_left()
        collection = collect(options, drafts, Journal.read(drafts))
        with collection.moving():
            for target, draft in collection.drafts.items():
                move_atomically(draft, target)
        folder = folder or home
        assets = {path.relative_to(folder).as_posix(): a for path, a in collection.assets.items()}
        return Result(assets, list(dict.fromkeys(collection.notes)), folder)

    return render


@pytest.fixture
def stock(write):
    """Run a script with matplotlib alone. Gives the frames that it saves with Pillow's writer."""

    def stock(source):
        frames = []

        def grab_frame(writer, **savefig_kwargs):
            file = io.BytesIO()
            writer.fig.savefig(file, format="tiff", dpi=writer.dpi, **savefig_kwargs)
            frames.append(np.asarray(Image.open(file)))

        plt.switch_backend("agg")
        with pytest.MonkeyPatch.context() as patch, matplotlib.rc_context(), Patches() as undo:
            patch.setattr(animation.PillowWriter, "grab_frame", grab_frame)
            patch.setattr(animation.PillowWriter, "finish", lambda writer: None)
            run_script(undo, [str(write(source, "stock.py"))])
        plt.close("all")
        return frames

    return stock
