import matplotlib as mpl
import pytest

from support.projects import Sandbox
from support.watching import Watch


@pytest.fixture(autouse=True)
def default_rcparams():
    """matplotlib picks up the matplotlibrc of the HMC project from the working folder."""
    with mpl.rc_context():
        mpl.rcdefaults()
        yield


@pytest.fixture
def watching(tmp_path):
    started = []

    def start(files):
        started.append(Watch(Sandbox(tmp_path / "paper", files)))
        return started[-1]

    yield start
    for watch in started:
        watch.process.kill()
        watch.reader.join()
        watch.process.communicate()
