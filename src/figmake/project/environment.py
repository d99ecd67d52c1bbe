"""The environment of every step, in which personal settings change no output."""

import os

TASK_VARIABLE = "FIGMAKE_TASK"  # tells the interpreters that a script starts which run they are in
# On PYTHONPATH while a script runs, for the interpreters that it starts.
STARTUP = os.path.join(os.path.dirname(os.path.dirname(__file__)), "run", "startup")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "GOTO_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)


def python_path() -> list[str]:
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [os.path.abspath(entry) for entry in entries if entry not in ("", STARTUP)]


def step_environment(threads: int = 1) -> dict[str, str]:
    return {
        **os.environ,
        **dict.fromkeys(_THREAD_COUNTS, str(threads)),
        "PYTHONPATH": os.pathsep.join(python_path()),  # a step starts in another folder
        "LC_ALL": "C",
        "LANG": "C",
        "LANGUAGE": "",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",  # the order of a set of strings
        "PYTHONUNBUFFERED": "1",
        "MATPLOTLIBRC": os.devnull,
        "MPLBACKEND": "agg",
    }
