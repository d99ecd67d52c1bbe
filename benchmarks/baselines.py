"""Write a script's GIF without figmake: `python baselines.py pillow|ffmpeg|blit SCRIPT`.

What the script only shows, or saves as numbered stills, becomes a GIF in the working folder in the
way that its author would most likely choose. `blit` is what an expert writes by hand: it draws the
moving artists over a saved background, and pipes the pixels to ffmpeg.
"""

import runpy
import subprocess
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
from matplotlib import animation
from matplotlib.figure import Figure
from PIL import Image

method, script = sys.argv[1], Path(sys.argv[2])
gif = f"{script.stem}.gif"
Writer = animation.PillowWriter if method == "pillow" else animation.FFMpegWriter
PALETTE = ["-filter_complex", "split[a][b];[a]palettegen[p];[b][p]paletteuse"]
unsaved, stills = [], []
paused = Writer(fps=50)
create, save, savefig = animation.Animation.__init__, animation.Animation.save, Figure.savefig


def remember(self, *arguments, **options):
    create(self, *arguments, **options)
    unsaved.append(self)


def save_with_method(self, path, writer=None, fps=None, **options):
    unsaved.remove(self)
    fps = getattr(writer, "fps", fps) or 1000 / self._interval
    path = Path(path).with_suffix(".gif")
    if method == "blit":
        blit(self, path, fps, options.get("dpi"))
    else:
        save(self, path, Writer(fps=fps), **options)


def blit(movie, path, fps, dpi):
    figure, canvas = movie._fig, movie._fig.canvas
    figure.set_dpi(dpi or figure.dpi)
    frames = list(movie.new_saved_frame_seq())
    canvas.draw()
    figure.set_layout_engine("none")
    movie._func(frames[0], *movie._args)
    leaves = [*figure.texts]
    for axes in figure.axes:
        leaves += [*axes._children, axes.title, axes._left_title]
    moving = [artist for artist in leaves if artist.stale or artist.get_animated()]
    for artist in moving:
        artist.set_visible(False)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for artist in moving:
        artist.set_visible(True)
    size = "{}x{}".format(*canvas.get_width_height())
    source = ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", size, "-r", str(fps), "-i", "-"]
    command = ["ffmpeg", "-v", "error", "-y", *source, *PALETTE, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        for frame in frames:
            movie._func(frame, *movie._args)
            canvas.restore_region(background)
            for artist in moving:
                figure.draw_artist(artist)
            ffmpeg.stdin.write(canvas.buffer_rgba())


def remember_still(self, path, **options):
    savefig(self, path, **options)
    if isinstance(path, str):
        stills.append(path)


def show(*_, **__):
    for shown in list(unsaved):
        shown.save(gif)


def pause(_):
    if not hasattr(paused, "fig"):
        paused.setup(plt.gcf(), gif)
    paused.grab_frame()


matplotlib.use("agg")
matplotlib.use = lambda *_: None
animation.Animation.__init__, animation.Animation.save = remember, save_with_method
if method == "pillow":
    animation.FFMpegWriter = Writer
Figure.savefig, plt.show, plt.pause = remember_still, show, pause

sys.argv, sys.path[0] = [str(script)], str(script.parent)
runpy.run_path(str(script), run_name="__main__")
if hasattr(paused, "fig"):
    paused.finish()
if stills and method == "pillow":
    first, *others = (Image.open(still).convert("RGB") for still in stills)
    first.save(gif, save_all=True, append_images=others, duration=50, loop=0)
elif stills:
    source = ["-r", "20", "-pattern_type", "glob", "-i", str(Path(stills[0]).with_name("*.png"))]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source, *PALETTE, gif], check=True)
