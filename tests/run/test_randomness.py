"""Unseeded generators are seeded: the same in each run, and apart for each worker and library."""

import multiprocessing
import random
from hashlib import sha256

import numpy as np
import pytest

from support.watched import Watched, experiment

DRAW = """
import random, numpy as np
def draw(*_):
    fresh = np.random.default_rng(), np.random.default_rng(), np.random.RandomState()
    shared = [np.random.rand(), random.random(), figmake.rng().random()]
    np.random.seed(), random.seed()
    later = [np.random.rand(), random.random(), random.Random().random()]
    return [*shared, *(generator.random() for generator in fresh), *later]
def report(number, results):
    results.put((number, draw()))
"""
PROCESSES = """
import multiprocessing
if __name__ == "__main__":
    context = multiprocessing.get_context({method!r})
    results = context.Queue()
    for number in range(3):
        context.Process(target=report, args=(number, results)).start()
    drawn = [numbers for _, numbers in sorted(results.get() for _ in range(3))] + [draw()]
else:
    drawn = None
"""
LOKY = """
from joblib.externals.loky import ProcessPoolExecutor
drawn = [ProcessPoolExecutor(1).submit(draw).result() for _ in range(3)] + [draw()]
"""
PROGRAMS = """
import json, subprocess, sys
if sys.argv[1:]:
    sys.exit(print(draw()))
same = os.environ | {"PYTHONPATH": "elsewhere"}
run = lambda **how: subprocess.check_output([sys.executable, __file__, "worker"], **how)
drawn = [*map(json.loads, [run(), run(env=same), run(env=same)]), draw()]
"""
WORKERS = {
    **{name: PROCESSES.format(method=name) for name in multiprocessing.get_all_start_methods()},
    "loky": LOKY,
    "programs": PROGRAMS,
}


@pytest.mark.parametrize("kind", WORKERS)
def test_each_worker_has_streams_of_its_own_and_the_same_in_each_run(kind, tmp_path):
    project = Watched(
        tmp_path, {"scripts/experiments/e.py": experiment("drawn", DRAW + WORKERS[kind])}
    )
    project.build()
    first = project.value("e")
    assert len({number for numbers in first for number in numbers}) == 4 * 9
    project.build("--force")
    assert project.value("e") == first


def test_no_library_moves_the_users_streams(tmp_path):
    meddles = """
        import random, subprocess, numpy as np
        def meddle():
            np.random.default_rng().random(), np.random.RandomState().rand(), random.Random()
            subprocess.run("true")
        meddle(), np.random.rand(), random.random()
        """
    script = experiment("drawn", DRAW + "pass\n" + PROCESSES.format(method="spawn"))
    files = {"../site/meddler.py": meddles, "../site/meddler-1.dist-info/METADATA": "Version: 1"}
    project = Watched(tmp_path / "project", files | {"scripts/experiments/e.py": script})
    project.environment["PYTHONPATH"] = str(tmp_path / "site")
    project.build()
    alone = project.value("e")
    project.replace(
        "scripts/experiments/e.py", "pass", "import meddler, scipy.stats; meddler.meddle()"
    )
    project.build()
    assert project.value("e") == alone


def test_the_numbers_are_those_of_the_first_release(tmp_path):
    """Worked out here from the seed, since changing them would change every project's results."""
    numbers = (
        "[np.random.default_rng().random(), np.random.rand(), random.random(),"
        " np.random.default_rng().random(), random.Random().random()]"
    )
    project = Watched(tmp_path, {"scripts/experiments/e.py": experiment(numbers, DRAW)})
    project.build()
    seed = int.from_bytes(sha256(b"0 e").digest()[:16])
    entropy = random.Random(f"entropy {seed}")
    assert project.value("e") == [
        np.random.default_rng(seed).random(),
        np.random.RandomState(np.random.SeedSequence(seed).generate_state(4)).rand(),
        random.Random(seed).random(),
        np.random.default_rng(entropy.getrandbits(128)).random(),
        random.Random(entropy.getrandbits(128)).random(),
    ]
