"""Small scripts of ordinary habits. Each runs after `PRELUDE`, in a folder that holds `FILES`."""

import io
import zipfile

from PIL import Image

PRELUDE = """\
import glob, io, os, shutil, subprocess, sys, tempfile, time
from pathlib import Path
import matplotlib.pyplot as plt
import numpy as np
from matplotlib import animation
from PIL import Image
def draw(n=1, **options):
    figure = plt.figure(figsize=(1.6, 1.2), dpi=50, **options)
    plt.plot([0, n, 1])
    return figure
def digest(path):
    import hashlib
    return hashlib.md5(Path(path).read_bytes()).hexdigest()
"""


def picture(color):
    Image.new("RGB", (8, 8), color).save(file := io.BytesIO(), "png")
    return file.getvalue()


def archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as scans:
        for color in ("red", "blue"):
            scans.writestr(zipfile.ZipInfo(f"{color}.png"), picture(color))
    return file.getvalue()


FILES = {
    "old.png": picture("red"),
    "frames/0.png": picture("blue"),
    "frames/7.png": picture("blue"),
    "inbox/scan.png": picture("green"),
    "assets/logo.png": picture("black"),
    "scans.zip": archive(),
    "data.txt": "1 2 3\n",
    "scenes/_log.py": "OUT = open('log.csv', 'w')\ndef log(x):\n    OUT.write(f'{x}\\n')\n",
}

HABITS = {
    "saves": "draw().savefig('a.png')",
    "saves in every format": """
        draw()
        for kind in "png jpg tif webp pdf eps ps svg raw".split():
            plt.savefig(f"a.{kind}")
            print(kind, digest(f"a.{kind}"))
        """,
    "saves with no suffix": "draw(); plt.savefig('a'); plt.savefig('v1.2', format='pdf')",
    "saves over an old picture": "draw(); plt.savefig('old.png'); print(digest('old.png'))",
    "passes options": """
        draw()
        plt.savefig("a.png", metadata={"Author": "Lab"}, pil_kwargs={"compress_level": 1})
        plt.savefig("b.png", transparent=True, bbox_inches="tight", pad_inches=0.3, dpi=33)
        plt.savefig("c.pdf", metadata={"Title": "C"}, facecolor="pink")
        print(Image.open("a.png").info, plt.imread("b.png").shape)
        """,
    "misspells an option": "draw(); plt.savefig('a.png', bbox_inch='tight')",
    "asks for an unknown format": """
        draw().savefig("a.png")
        try:
            plt.savefig("a.docx")
        except ValueError as error:
            print(str(error)[:30], os.path.exists("a.docx"))
        """,
    "saves a laid-out figure twice": """
        draw(layout="constrained")
        for name in "abc":
            plt.ylabel(name)
            plt.savefig(f"{name}.png")
            print(plt.gca().get_position())
        """,
    "saves into streams": """
        draw().savefig(buffer := io.BytesIO())
        plt.savefig(text := io.StringIO(), format="svg")
        with open("a.png", "wb") as file:
            plt.savefig(file)
        print(buffer.getvalue() == Path("a.png").read_bytes(), len(text.getvalue()))
        """,
    "saves pages": """
        from matplotlib.backends.backend_pdf import PdfPages
        with PdfPages("book.pdf") as pages:
            for n in range(2):
                pages.savefig(draw(n))
        """,
    "saves into an open temporary file": """
        with tempfile.NamedTemporaryFile(suffix=".png") as file:
            for n in range(2):
                draw(n).savefig(file.name)
                file.seek(0)
                print(len(file.read()))
        plt.savefig("a.png")
        """,
    "saves through links": """
        os.link("old.png", "hard.png"); os.symlink("frames/0.png", "soft.png")
        draw(1).savefig("hard.png"); draw(2).savefig("soft.png")
        print(digest("old.png"), digest("frames/0.png"), os.path.islink("soft.png"))
        """,
    "keeps a file's mode": "os.chmod('old.png', 0o640); draw().savefig('old.png')",
    "saves and renames": "draw().savefig('part.png'); os.replace('part.png', 'old.png')",
    "saves and removes": "draw().savefig('old.png'); plt.savefig('b.png'); os.remove('old.png')",
    "crops what it saved": """
        draw().savefig("a.png")
        Image.open("a.png").crop((0, 0, 9, 9)).save("a.png")
        """,
    "edits its SVG by id": """
        draw().savefig("a.svg")
        text = Path("a.svg").read_text()
        Path("a.svg").write_text(text.replace('id="axes_1"', 'id="plot"'))
        print("axes_1" in text)
        """,
    "saves without pyplot": """
        from matplotlib.figure import Figure
        figure = Figure(figsize=(1, 1))
        figure.add_subplot().bar(1, 1)
        figure.savefig("a.png")
        """,
    "saves from threads": """
        from concurrent.futures import ThreadPoolExecutor
        figures = [draw(n) for n in range(3)]
        with ThreadPoolExecutor(1) as pool:
            list(pool.map(lambda n: figures[n].savefig(f"t{n}.png"), range(3)))
        """,
    "shows and then saves": "draw(); plt.show(); plt.savefig('a.png')",
    "changes folder": "os.chdir('frames'); draw().savefig('../a.png'); plt.savefig('b.png')",
    "saves beside itself": "draw().savefig(Path(__file__).with_name('a.png'))",
    "saves into assets": "draw().savefig('assets/a.png'); print(digest('assets/a.png'))",
    "copies a logo": "shutil.copy('assets/logo.png', 'frames'); draw().savefig('frames/a.png')",
    "clears its frames": """
        for file in glob.glob("frames/*.png"):
            os.remove(file)
        for n in range(2):
            draw(n).savefig(f"frames/{n}.png")
        print(subprocess.Popen("ls frames", shell=True, stdout=subprocess.PIPE).communicate()[0])
        """,
    "remakes a folder": """
        shutil.rmtree("frames"); os.mkdir("frames"); os.mkdir("unused")
        draw().savefig("frames/a.png")
        print(os.listdir("frames"))
        """,
    "renames a folder": "draw().savefig('frames/a.png'); os.rename('frames', 'done')",
    "unpacks and removes an archive": """
        shutil.unpack_archive("scans.zip", "scans"); os.remove("scans.zip")
        draw(plt.imread("scans/red.png").mean()).savefig("a.png")
        """,
    "has a program move a picture, and fails": "os.system('mv inbox/scan.png scan.png'); 1 / 0",
    "has tar pack what it saved": """
        draw().savefig("frames/0.png")
        subprocess.run(["tar", "cf", "frames.tar", "frames/0.png"], check=True)
        os.system("tar xOf frames.tar | cksum; rm frames.tar")
        """,
    "has compiled code read what it saved": """
        import ctypes
        draw().savefig("old.png")
        libc = ctypes.CDLL(None)
        print(libc.lseek(libc.open(b"old.png", 0), 0, 2))
        """,
    "writes data as a TIFF": "Image.fromarray(np.eye(3, dtype='float32') / 1e4).save('field.tif')",
    "makes a GIF with Pillow": """
        first, *rest = (Image.new("RGB", (8, 8), color) for color in ("red", "blue", "tan"))
        first.save("own.gif", save_all=True, append_images=rest, duration=70)
        print(digest("own.gif"))
        """,
    "leaves files open": """
        import _log
        out = open("out.txt", "w")
        out.write("unflushed"); _log.log(1)
        draw().savefig("a.png")
        """,
    "logs": """
        import logging
        logging.basicConfig(filename="run.log", level="WARNING", format="%(message)s")
        logging.warning("one"); draw().savefig("a.png")
        """,
    "saves at exit": """
        import atexit
        draw()
        atexit.register(lambda: (plt.savefig("last.png"), print("bye")))
        """,
    "saves from a thread that outlives it": """
        import threading
        figure = draw()
        threading.Timer(0.2, lambda: (figure.savefig("late.png"), print("late"))).start()
        """,
    "has an object that says goodbye": """
        class Polite:
            def __del__(self, write=os.write):
                write(1, b"goodbye\\n")
        polite = Polite(); draw().savefig("a.png")
        """,
    "exits with a status": "draw().savefig('a.png'); sys.exit(3)",
    "exits with a message": "sys.exit('no data')",
    "exits early and well": "draw().savefig('a.png'); sys.exit(); print('never')",
    "exits at once": "draw().savefig('a.png'); open('lost.txt', 'w').flush(); os._exit(0)",
    "fails after saving": "draw().savefig('old.png'); plt.savefig('a.png'); [][0]",
    "has its own excepthook": "sys.excepthook = lambda *error: print('oops'); 1 / 0",
    "handles a signal": """
        import signal
        signal.signal(signal.SIGINT, lambda *_: print("handled"))
        signal.raise_signal(signal.SIGINT); draw().savefig("a.png")
        """,
    "looks at itself": """
        import pickle
        class Own: pass
        print(__name__, sys.argv, os.path.relpath(__file__), os.path.relpath(sys.path[0]))
        print(type(pickle.loads(pickle.dumps([Own(), time.sleep, os.stat]))[0]), __spec__)
        draw().savefig("a.png")
        """,
    "reads clocks": """
        plt.ion(); draw()
        clocks = time.time, time.perf_counter, time.monotonic
        before = [clock() for clock in clocks]
        time.sleep(0.2)
        print([clock() - start >= 0.19 for clock, start in zip(clocks, before)])
        """,
    "seeds its generators": """
        import random
        random.seed(1); np.random.seed(2)
        print(random.random(), np.random.rand(), np.random.default_rng(3).random())
        draw(np.random.rand()).savefig("a.png")
        """,
    "measures after a draw": """
        figure = draw()
        dots = plt.scatter([0], [0], c=[0], vmin=0, vmax=3)
        for n in range(4):
            dots.set_array([n]); plt.ylim(0, 10.0 ** (3 * n)); legend = plt.legend(["x" * n])
            plt.draw() if n % 2 else figure.canvas.draw()
            print(dots.get_facecolor(), plt.gca().yaxis.get_offset_text())
            print(legend.get_window_extent(), plt.gca().yaxis.label)
            print(np.asarray(figure.canvas.buffer_rgba()).sum())
            plt.pause(0.001)
        """,
    "leaves a style after clearing": """
        with plt.style.context("ggplot"):
            figure = draw()
            for n in range(4):
                plt.cla(); plt.plot([0, n + 1]); figure.savefig(f"frame{n}.png")
        print(plt.gca().get_xticklabels()[2].get_color())
        figure.savefig("a.png")
        """,
    "counts its draws": """
        figure, draws = draw(), []
        figure.canvas.mpl_connect("draw_event", draws.append)
        plt.savefig("a.pdf"); figure.savefig("a.png"); figure.canvas.draw()
        print(len(draws))
        """,
    "loops until its data ends": """
        rows = iter(range(310))
        figure = plt.figure(figsize=(0.1, 0.1))
        try:
            while True:
                last = rows.__next__()
                figure.savefig("progress.png")
        except StopIteration:
            print(last)
        """,
    "animates with state, shows and saves": """
        figure, calls = draw(), []
        def update(n):
            calls.append(n); plt.title(len(calls))
        movie = animation.FuncAnimation(figure, update, 3)
        plt.show()
        movie.save("a.gif", writer="pillow")
        print(calls, Image.open("a.gif").n_frames)
        """,
    "asks for a line": "draw().show(); print(repr(input('Name? '))); plt.savefig('a.png')",
    "runs a second script": """
        code = "import matplotlib.pyplot as plt; plt.plot([0, 2]); plt.savefig('a.png')"
        subprocess.run([sys.executable, "-c", code], check=True)
        """,
    "forks by hand": """
        if not os.fork():
            draw(2).savefig("child.png"); sys.exit(4)
        print(os.wait()[1] >> 8); draw().savefig("parent.png")
        """,
    "uses joblib": """
        from joblib import Parallel, delayed
        print(Parallel(2)(delayed(lambda n: draw(n).savefig(f"j{n}.png"))(n) for n in range(2)))
        """,
}

# These run under each start method of multiprocessing.
WITH_WORKERS = {
    "saves in a pool": """
        def save(n):
            draw(n).savefig(f"frames/{n}.png")
            return digest(f"frames/{n}.png")
        if __name__ == "__main__":
            with multiprocessing.Pool(2) as pool:
                print(pool.map(save, range(3)), pool.map(time.sleep, [0]))
        """,
    "sends a movie writer to its workers": """
        def save(writer):
            animation.FuncAnimation(draw(), plt.title, 3).save("a.gif", writer)
        if __name__ == "__main__":
            with multiprocessing.Pool(1) as pool:
                pool.map(save, [animation.PillowWriter(4)])
        """,
    "seeds before its workers": """
        np.random.seed(5)
        def sample(_):
            return np.random.rand()
        if __name__ == "__main__":
            from concurrent.futures import ProcessPoolExecutor
            with ProcessPoolExecutor(1) as pool:
                print(list(pool.map(sample, range(2))))
            draw().savefig("a.png")
        """,
    "leaves a process to finish": """
        def work():
            time.sleep(0.3); Image.new("L", (2, 2)).save("slow.png")
        if __name__ == "__main__":
            multiprocessing.Process(target=work).start()
        """,
}
