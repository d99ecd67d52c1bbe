"""However a step writes, an undo leaves the disk as a run does, and a clone is up to date."""

from support.watched import Watched, experiment

# Each writes below its own folder, HOME, what depends on N.
WRITERS = {
    "renamed_folder": "os.mkdir(HOME + '/new')\nopen(f'{HOME}/new/{N}', 'w').close()\n"
    "shutil.rmtree(HOME + '/done', True)\nos.rename(HOME + '/new', HOME + '/done')",
    "emptied_folder": "shutil.rmtree(HOME)\nos.mkdir(HOME)\nopen(f'{HOME}/{N}.txt', 'w').close()",
    "removed_then_appended": "pathlib.Path(HOME, 't.csv').unlink(True)\n"
    "print(N, file=open(HOME + '/t.csv', 'a'))",
    "compiled": "import duckdb\nduckdb.sql(f'select {N}').to_csv(HOME + '/' + chr(116) + 'csv')",
    "data_set": "import pyarrow, pyarrow.dataset\npyarrow.dataset.write_dataset("
    "pyarrow.table({'n': [N]}), HOME, format='csv', existing_data_behavior='overwrite_or_ignore')",
    "log": "os.makedirs(HOME + '/logs', exist_ok=True)\n"
    "print(N, file=open(HOME + '/logs/loss.csv', 'w'))",
    "outside": "os.makedirs('../.hidden', exist_ok=True)\n"
    "print(N, file=open('../.hidden/n.txt', 'w'))",
}


def test_an_undo(tmp_path):
    def build_with(n):
        for name, code in WRITERS.items():
            start = f"import pathlib, shutil\nN, HOME = {n}, 'out/{name}'\n"
            start += "os.makedirs(HOME, exist_ok=True)\n"
            project.write(f"scripts/experiments/{name}.py", experiment("N", start + code).encode())
        project.build()
        files = [*project.root.glob("out/**/*"), *tmp_path.glob(".hidden/*")]
        return {path: path.read_bytes() for path in files if path.is_file()}

    project = Watched(tmp_path / "project")
    first = build_with(1)
    assert len(first) == len(WRITERS)
    assert first.items().isdisjoint(build_with(2).items())
    assert build_with(1) == first


HABITS = {
    "own_cache": "if not os.path.exists('memo.tmp'):\n    open('memo.tmp', 'w').write('1')\n"
    "open('memo.tmp').read()",
    "joblib_cache": "import joblib, math\n"
    "joblib.Memory('memory.tmp', verbose=0).cache(math.sqrt)(4)",
    "database": "import sqlite3\nc = sqlite3.connect('db.tmp')\n"
    "c.execute('create table if not exists t(x)'), c.commit()",
    "label": "title = 'notes.tmp'",
    "listing": "os.listdir('data')",
}


def test_a_clone_needs_none_of_the_ignored_scratch_files(tmp_path):
    files = {f"scripts/experiments/{name}.py": experiment(1, code) for name, code in HABITS.items()}
    litter = dict.fromkeys(["notes.tmp", "data/a", "data/.ipynb_checkpoints/a"], "1")
    ignored = {".gitignore": "*.tmp\nran.log\n.ipynb_checkpoints"}
    project = Watched(tmp_path / "project", files | litter | ignored)
    project.build()
    project.build("-F")
    assert project.clone().build() == set()


READERS = {
    "copied": "os.environ.copy()['SIM_N']",
    "chained": "__import__('collections').ChainMap(os.environ, {})['SIM_N']",
    "template": "__import__('string').Template('$SIM_N').substitute(os.environ)",
    "in_a_file": "open('title.txt').read().format(**os.environ)",
    "by_prefix": "[v for k, v in os.environ.copy().items() if k.startswith('SIM_')][0]",
    "compiled": "__import__('ctypes').CDLL(None).atoi(os.environb[b'SIM_N'])",
}


def test_a_variable_counts_however_it_is_read(tmp_path):
    files = {f"scripts/experiments/{name}.py": experiment(code) for name, code in READERS.items()}
    project = Watched(tmp_path, files | {"title.txt": "{SIM_N}"})
    for value in "12":
        project.environment["SIM_N"] = value
        project.build()
        assert {str(project.value(name)) for name in READERS} == {value}


def test_an_ignored_output_survives_a_failed_run_and_an_edit_to_it_is_backed_up(tmp_path):
    files = {
        "scripts/experiments/fit.py": experiment(1, "open('fit.dat', 'w').write('good')"),
        "scripts/experiments/use.py": experiment("open('fit.dat').read()"),
        "config.yaml": "experiments: {use: {needs: fit}}",
        ".gitignore": "*.dat\nran.log",
    }
    project = Watched(tmp_path, files)
    project.build()
    project.commit()
    project.replace("scripts/experiments/fit.py", "'good')", "'bad'), 1 / 0")
    project.build(status=1)
    project.git("checkout", "scripts")
    project.build()
    assert project.read("fit.dat") == b"good"

    project.write("fit.dat", "mine")
    project.build("-F")
    assert [path.read_text() for path in tmp_path.glob(".figmake/backup/*/*")] == ["mine"]


def test_a_version_that_the_script_looks_up_counts(tmp_path):
    script = experiment("metadata.version('widget')", "from importlib import metadata")
    project = Watched(tmp_path / "project", {"scripts/experiments/e.py": script})
    project.environment["PYTHONPATH"] = str(tmp_path / "site")
    for version in "12":
        project.write("../site/widget-1.dist-info/METADATA", f"Name: widget\nVersion: {version}")
        project.build()
        assert project.value("e") == version
