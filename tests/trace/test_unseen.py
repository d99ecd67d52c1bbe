"""What a step reads where Python cannot see it, with strace as the witness."""

import os
import re
import shutil
import sys
from pathlib import Path

import h5py
import matplotlib
import pandas as pd
import pytest

from support.projects import FIGMAKE
from support.watched import Watched, experiment, scene

FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
C = """
import ctypes, json, pathlib, sys
c = ctypes.CDLL(None)
def read(name):
    descriptor = c.open(os.fsencode(name), 0)
    assert descriptor > 0, name
    return c.lseek(descriptor, 0, 2)
"""
POOL = "import multiprocessing, pathlib\nif __name__ == '__main__':\n"
POOL += "    multiprocessing.get_context('{}').Pool(1)"
POOL += ".apply(pathlib.Path('pool', chr(97) + '.txt').read_text)"
# The code that reads, and the files that it needs beside those of `write_data`.
CORPUS = {
    "literal": (C + "read('plain.bin')", ["plain.bin"]),
    "with_spaces": (C + "read('my data/a b.bin')", ["my data/a b.bin"]),
    "in_a_command": (C + "read('load --from=cmd.bin now'.split()[1][7:])", ["cmd.bin"]),
    "f_string": (
        C + "[read(f'runs/run_{n:02d}.bin') for n in (1, 2)]",
        ["runs/run_01.bin", "runs/run_02.bin"],
    ),
    "percent": (C + "read('step%03d.bin' % 7)", ["step007.bin"]),
    "formatted": (C + "read('{}/{name}.dat'.format('fmt', name='x'))", ["fmt/x.dat"]),
    "added": (C + "n = 3\nread('part' + str(n) + '.raw')", ["part3.raw"]),
    "joined": (
        C + "A, N = 'deep', 'j.bin'\nB = os.path.join(A, 'er')\nread(f'{B}/{N}')",
        ["deep/er/j.bin"],
    ),
    "beside": (
        C + "read(pathlib.Path(__file__).with_name('near.bin'))",
        ["scripts/experiments/near.bin"],
    ),
    "listed": (C + "[read(entry.path) for entry in os.scandir('many')]", ["many/1", "many/2"]),
    "in_settings": (C + "read(json.load(open('settings.json'))['file'])", ["named/there.bin"]),
    "in_params": (C + "read(figmake.params().file)", ["param.bin"]),
    "in_a_variable": (C + "read(os.environ['FOLDER'] + '/v.bin')", ["varied/v.bin"]),
    "font": ("from PIL import ImageFont\nImageFont.truetype('f.ttf', 9).getlength('a')", []),
    "numpy_": (
        "import numpy as np\nnp.fromfile('np.raw', 'u1'), np.loadtxt('np.txt')",
        ["np.raw", "np.txt"],
    ),
    "frames": ("import pandas as pd\npd.read_csv('a.csv'), pd.read_parquet('parts')", []),
    "hdf5_link": ("import h5py\nh5py.File('outer.h5')['link'][()]", []),
    "sqlite_": (
        "import sqlite3\nc = sqlite3.connect(':memory:')\n"
        "c.execute(\"attach 'b.db' as b\").execute('select * from b.t')",
        [],
    ),
    "duck_bare": ("import duckdb\nduckdb.sql('select * from a.csv').fetchall()", []),
    "duck_glob": ("import duckdb\nduckdb.sql(\"from 'parts/*.parquet'\").fetchall()", []),
    "duck_view": (
        "import duckdb\nduckdb.connect('v.duckdb', read_only=True).sql('from t').fetchall()",
        [],
    ),
    "duck_file": ("import duckdb\nduckdb.sql(open('query.sql').read()).fetchall()", []),
    "forked": (POOL.format("fork"), ["pool/a.txt"]),
    "spawned": (POOL.format("spawn"), []),
    "joblib_": (
        "import joblib, numpy\n"
        "joblib.Parallel(2)([joblib.delayed(numpy.loadtxt)(chr(106) + '.txt')])",
        ["j.txt"],
    ),
    "python_": (
        "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'], check=True)",
        ["k.txt"],
    ),
}


def write_data(project):
    root, frame = project.root, pd.DataFrame({"x": [1]})
    (root / "parts").mkdir()
    frame.to_parquet(root / "parts/0.parquet")
    for name in ("a.csv", "viewed.csv", "queried.csv"):
        frame.to_csv(root / name)
    shutil.copy(FONTS / "DejaVuSans.ttf", root / "f.ttf")
    with h5py.File(root / "inner.h5", "w") as inner, h5py.File(root / "outer.h5", "w") as outer:
        inner["x"], outer["link"] = 1, h5py.ExternalLink("inner.h5", "x")
    project.run(
        sys.executable, "-c", "import sqlite3; sqlite3.connect('b.db').execute('create table t(x)')"
    )
    project.run(
        sys.executable,
        "-c",
        "import duckdb; duckdb.connect('v.duckdb').sql('create view t as from viewed.csv')",
    )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    files = {name: "1" for _, names in CORPUS.values() for name in names}
    files |= {
        f"scripts/experiments/{name}.py": f"import os, figmake\n{code}"
        for name, (code, _) in CORPUS.items()
    }
    files |= {
        "config.yaml": "experiments: {in_params: {params: {file: param.bin}}}",
        "settings.json": '{"file": "named/there.bin"}',
        "query.sql": "select * from 'queried.csv'",
        "child.py": "open(chr(107) + '.txt')",
        "unrelated.txt": "1",
    }
    project = Watched(tmp_path_factory.mktemp("corpus").resolve(), files)
    project.environment["FOLDER"] = "varied"
    write_data(project)
    project.build()
    return project


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_every_project_file_that_a_process_opens_is_in_its_record(corpus, tmp_path):
    absent = {}
    for name in CORPUS:
        log, script = tmp_path / name, f"scripts/experiments/{name}.py"
        corpus.run(
            "strace",
            "-fyqq",
            "--seccomp-bpf",
            "-e",
            "trace=open,openat",
            "-o",
            log,
            sys.executable,
            "-B",
            script,
        )
        paths = set(map(Path, re.findall(r"= \d+<(.*)>$", log.read_text(), re.M)))
        inside = (path for path in paths if path.is_file() and path.is_relative_to(corpus.root))
        opened = {path.relative_to(corpus.root).as_posix() for path in inside}
        opened = {path for path in opened if not path.startswith(("assets/", "config.yaml"))}
        assert len(opened) > 1, name
        keys = [key.partition(":") for key in corpus.record(name)["inputs"]]
        files = {
            subject for kind, _, subject in keys if kind in ("file", "guess", "code", "database")
        }
        trees = tuple(f"{subject}/" for kind, _, subject in keys if kind == "tree")
        absent[name] = {path for path in opened - files if not path.startswith(trees)}
    assert {name: paths for name, paths in absent.items() if paths} == {}


def test_all_of_them_are_fresh_and_depend_on_little_else(corpus):
    corpus.write("unrelated.txt", "2")
    assert "Nothing to do" in corpus.figmake("build", "-n")
    corpus.write("runs/run_02.bin", "22")
    corpus.write("pool/a.txt", "22")
    plan = corpus.figmake("build", "-n")
    assert set(re.findall(r"would run  (\w+)", plan)) == {"f_string", "forked", "spawned"}


def test_a_spelling_whose_use_was_seen_counts_for_no_other_file(tmp_path):
    code = '''
"""Reads notes.txt."""
def unused(figure, name):
    figure.savefig(f"{name}.pdf")
print("See notes.txt")
name = f"data/{chr(97)}.csv"
'''
    files = dict.fromkeys(["notes.txt", "paper.pdf", "data/b.csv"], "1")
    project = Watched(
        tmp_path,
        files
        | {"data/a.csv": "", "scripts/experiments/e.py": experiment("open(name).read()", code)},
    )
    project.build()
    for name in files:
        project.write(name, "2")
    assert project.build() == set()


def test_a_file_that_is_edited_while_compiled_code_has_it_is_read_again(tmp_path):
    waits = (
        C + "first = read('x.bin')\nopen('started.log', 'w')\nwhile read('x.bin') == 1:\n    pass"
    )
    project = Watched(
        tmp_path, {"x.bin": "1", "scripts/experiments/e.py": experiment("first", waits)}
    )
    build = project.start_build()
    project.wait_for("started.log")
    project.write("x.bin", "123")
    build.communicate()
    assert project.value("e") == 3


def test_times_links_and_variables_found_by_searching(tmp_path):
    values = {
        "newest": "max(os.scandir('runs'), key=lambda entry: entry.stat().st_mtime).name",
        "globbed": "max(__import__('glob').glob('runs/*'), key=os.path.getmtime)[-1]",
        "linked": "os.readlink('latest')[-1]",
        "prefixed": "[v for k, v in os.environ.items() if k.startswith('SIM_')][-1]",
        "suffixed": "[os.environ[k] for k in os.environ if k.lower().endswith('_choice')][-1]",
    }
    files = {f"scripts/experiments/{name}.py": experiment(code) for name, code in values.items()}
    project = Watched(tmp_path, files | {"runs/a": "", "runs/b": ""})
    for second, name in enumerate("ab"):
        os.utime(tmp_path / "runs" / name, (2e9 + second, 2e9 + second))
        (tmp_path / "latest").unlink(missing_ok=True)
        (tmp_path / "latest").symlink_to(f"runs/{name}")
        project.environment[f"SIM_{name.upper()}_CHOICE"] = name
        project.build()
        assert {step: project.value(step) for step in values} == dict.fromkeys(values, name)
    project.environment["UNRELATED"] = "1"
    assert project.build() == set()


def install(project, name, code, version="1.0", requires=(), metadata=True):
    project.write(f"../site/{name}/__init__.py", code)
    for old in project.root.glob(f"../site/{name}-*"):
        shutil.rmtree(old)
    if metadata:
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        project.write(f"../site/{name}-{version}.dist-info/METADATA", "\n".join(lines))
        project.write(
            f"../site/{name}-{version}.dist-info/RECORD",
            f"{name}/__init__.py,sha256={hash(code)},1",
        )


def test_which_packages_are_inputs(tmp_path):
    project = Watched(
        tmp_path / "project",
        {"scripts/experiments/e.py": experiment("big.work()", "import big, bare")},
    )
    project.environment = {"PYTHONPATH": str(tmp_path / "site"), "PYTHONDONTWRITEBYTECODE": "1"}
    big = "import undeclared\ntry:\n import required, optional\nexcept ImportError:\n pass\n"
    big += "def work():\n import lazy"
    install(project, "big", big, requires=["required>=1", "optional; extra == 'fast'"])
    for name in ("required", "optional", "undeclared", "lazy"):
        install(project, name, "")
    install(project, "bare", "", metadata=False)
    project.build()

    install(project, "optional", "", version="2.0")
    assert project.build() == set()
    shutil.rmtree(tmp_path / "site/optional")
    assert project.build() == set()
    for name in ("required", "undeclared", "lazy"):
        install(project, name, "", version="2.0")
        assert project.build() == {"e"}
        assert f"stop and run: pip install {name}==1.0" in project.output
    install(project, "lazy", "X = 1", version="2.0")
    assert project.build() == {"e"}
    install(project, "bare", "X = 1", metadata=False)
    assert project.build() == {"e"}


def test_a_font_that_is_installed_or_replaced_counts(tmp_path):
    from fontTools.ttLib import TTFont

    def install_font(source):
        font = TTFont(FONTS / source)
        for name in font["name"].names:
            name.string = "House" if name.nameID in (1, 4, 16) else name.toUnicode()
        font.save(project.write("../home/.fonts/house.ttf", ""))
        shutil.rmtree(tmp_path / "home/cache")  # matplotlib's list of fonts

    project = Watched(
        tmp_path / "project", {"scenes/a.py": scene(before="plt.rc('font', family='House')")}
    )
    project.environment = {
        "HOME": str(tmp_path / "home"),
        "MPLCONFIGDIR": str(tmp_path / "home/cache"),
    }
    project.build()
    pictures = {project.read("assets/a.png")}
    assert project.build() == set()
    for source in ("DejaVuSerif.ttf", "DejaVuSansMono.ttf"):
        install_font(source)
        assert project.build() == {"a"}
        pictures.add(project.read("assets/a.png"))
    assert len(pictures) == 3


@pytest.mark.tools
def test_what_latex_reads_counts_also_through_other_files(tmp_path):
    typesets = (
        "plt.rcParams.update({'text.usetex': True, 'text.latex.preamble': r'\\usepackage{house}'})"
    )
    files = {"tex/house.sty": r"\input{words}", "tex/words.tex": r"\def\what{a}"}
    project = Watched(tmp_path, files | {"scenes/a.py": scene(r"r'\what'", typesets)})
    project.environment["TEXINPUTS"] = f"{tmp_path / 'tex'}:"
    project.build()
    first = project.read("assets/a.png")
    project.replace("tex/words.tex", "{a}", "{b}")
    assert project.build() == {"a"}
    assert project.read("assets/a.png") != first
    project.replace("tex/words.tex", "{b}", "{a}")
    project.run(*FIGMAKE, "build", "-F")
    assert project.read("assets/a.png") == first
