"""Inputs that an audit hook alone would miss, and reads that must not count as inputs."""

import socket
import sqlite3
from contextlib import closing

import h5py
import netCDF4
import numpy as np
import pandas as pd

from support.watched import Watched, experiment, scene

READERS = {
    "npy": ("import numpy as np", "np.load('x.npy', mmap_mode='r')[0]"),
    "raw": ("import numpy as np", "np.fromfile('x.raw', int)[0]"),
    "csv_": ("import pandas as pd", "pd.read_csv('x.csv').x[0]"),
    "frame": ("import pandas as pd", "pd.read_parquet('x.parquet').x[0]"),
    "parts": ("import pandas as pd", "pd.read_parquet('parts').x[0]"),
    "parquet": ("import pyarrow.parquet as q", "q.read_table('x.parquet')['x'][0].as_py()"),
    "feather": ("import pyarrow.feather as f", "f.read_table('x.feather')['x'][0].as_py()"),
    "arrow_csv": ("from pyarrow import csv", "csv.read_csv('x.csv')['x'][0].as_py()"),
    "hdf5": ("from h5py import File", "File('x' + '.h5')['x'][0]"),
    "netcdf": ("from netCDF4 import Dataset", "Dataset('x.nc')['x'][0]"),
    "sqlite": (
        "import sqlite3",
        "sqlite3.connect('x.db').execute('select * from t').fetchone()[0]",
    ),
    "size": ("", "os.path.getsize('x.txt')"),
}


def write_data(root, number):
    frame = pd.DataFrame({"x": [number]})
    (root / "parts").mkdir(exist_ok=True)
    np.save(root / "x.npy", [number])
    np.array([number]).tofile(root / "x.raw")
    frame.to_csv(root / "x.csv")
    frame.to_parquet(root / "x.parquet")
    frame.to_parquet(root / "parts/0.parquet")
    frame.to_feather(root / "x.feather")
    (root / "x.txt").write_text("x" * number)
    with h5py.File(root / "x.h5", "w") as file:
        file["x"] = [number]
    with netCDF4.Dataset(root / "x.nc", "w") as file:
        file.createDimension("n", 1)
        file.createVariable("x", int, "n")[:] = number
    with closing(sqlite3.connect(root / "x.db")) as database:
        frame.to_sql("t", database, if_exists="replace", index=False)


def test_common_readers_never_go_stale(make):
    project = make(
        {
            f"scripts/experiments/{n}.py": experiment(read, load)
            for n, (load, read) in READERS.items()
        }
    )
    for number in (1, 2):
        write_data(project.root, number)
        project.build()
        assert {name: project.value(name) for name in READERS} == dict.fromkeys(READERS, number)
    assert project.build() == set()


def test_rows_that_sqlite_has_not_checkpointed_count(tmp_path):
    count = "sqlite3.connect('file:x.db?mode=ro', uri=True).execute('select * from t').fetchall()"
    project = Watched(tmp_path, {"scripts/experiments/e.py": experiment(count, "import sqlite3")})
    with closing(sqlite3.connect(tmp_path / "x.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode=wal; create table t(x);")
        project.build()
        database.execute("insert into t values (5)")
        project.build()
    assert project.value("e") == [[5]]


def test_files_named_beside_an_unknown_compiled_library_count(tmp_path):
    reads = "import ctypes, psutil\nlibc = ctypes.CDLL(None)\nname = pathlib.Path('d') / 'x.bin'"
    size = "libc.lseek(libc.open(bytes(name), 0), 0, 2)"
    project = Watched(
        tmp_path,
        {"d/x.bin": "a", "scripts/experiments/e.py": experiment(size, f"import pathlib\n{reads}")},
    )
    project.build()
    project.write("d/x.bin", "abc")
    project.build()
    assert project.value("e") == 3


def test_a_subprocess_or_connection_always_reruns_until_inputs_are_declared(make):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"import socket; socket.create_connection({server.getsockname()}).close()"
        project = make(
            {
                "raw/a.txt": "1",
                "scripts/experiments/shells.py": experiment("os.popen('cat raw/*').read()"),
                "scripts/experiments/connects.py": experiment("0", connects),
            }
        )
        project.build()
        assert project.build() == {"shells", "connects"}
        assert "starts a subprocess" in project.output and "opens a connection" in project.output
        declared = "{shells: {inputs: [raw]}, connects: {inputs: []}}"
        project.write("config.yaml", f"experiments: {declared}")
        project.build()
    project.write("raw/b.txt", "2")
    assert project.build() == {"shells"}
    assert project.value("shells") == "12"


def test_a_declared_input_that_does_not_exist_is_an_error(tmp_path):
    files = {"scenes/a.py": scene(), "config.yaml": "scenes: {a: {inputs: [dta.csv]}}"}
    assert "'dta.csv' is under `inputs:`" in Watched(tmp_path, files).figmake("build", status=1)


def test_data_at_an_absolute_path_is_tracked_from_a_moved_project(tmp_path):
    data = tmp_path / "elsewhere" / "x.txt"
    script = experiment(f"open({str(data)!r}).read()")
    project = Watched(tmp_path / "a", {"scripts/experiments/e.py": script, data: "1"})
    project.build()
    assert tmp_path.name.encode() not in project.read("assets/.records/e.json")
    (tmp_path / "deeper").mkdir()
    moved = Watched(project.root.rename(tmp_path / "deeper" / "b"))
    assert moved.build() == set()
    data.write_text("2")
    assert moved.build() == {"e"}


def test_a_link_that_points_elsewhere_and_a_module_that_shadows_another_count(tmp_path):
    project = Watched(
        tmp_path,
        {
            "one.txt": "1",
            "two.txt": "2",
            "scripts/_style.py": "WIDTH = 1",
            "scripts/experiments/linked.py": experiment("open(os.path.realpath('latest')).read()"),
            "scenes/imports.py": scene("_style.WIDTH", "import _style"),
        },
    )
    (tmp_path / "latest").symlink_to("one.txt")
    project.build()
    (tmp_path / "latest").unlink()
    (tmp_path / "latest").symlink_to("two.txt")
    project.write("scenes/_style.py", "WIDTH = 2")
    assert project.build() == {"linked", "imports"}


def test_what_a_script_writes_and_reads_back_is_no_input(tmp_path):
    habits = """
        import glob, pathlib, shutil, tempfile
        from PIL import Image
        if not os.path.exists("out"):
            os.makedirs("out")
        plt.savefig("out/a.png")
        Image.open("out/a.png").load(), os.path.getsize("out/a.png"), glob.glob("out/*.png")
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, "x").write_text("x")
            pathlib.Path(folder, "x").read_text()
        pathlib.Path("notes.txt").write_text(os.urandom(4).hex())
        pathlib.Path("notes.txt").read_text()
        list(pathlib.Path(__file__).resolve().parent.glob("*.csv"))
        """
    project = Watched(tmp_path, {"scenes/a.py": scene(then=habits)})
    project.build()
    (tmp_path / "notes.txt").unlink()
    project.write("scenes/b.py", scene())
    assert project.build() == {"b"}


def test_the_time_zone_locale_and_hash_seed_are_the_same_for_everyone(make):
    facts = "[time.ctime(0), locale.setlocale(locale.LC_NUMERIC, ''), *set('abcdefgh')]"
    project = make({"scripts/experiments/e.py": experiment(facts, "import locale, time")})
    project.environment = {"TZ": "Asia/Tokyo", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "1"}
    project.build()
    first = project.value("e")
    project.environment = {"PYTHONHASHSEED": "2"}
    assert project.build("-F") == {"e"}
    assert project.value("e") == first
    assert first[0] == "Thu Jan  1 00:00:00 1970"
