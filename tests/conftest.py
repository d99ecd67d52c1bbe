import matplotlib as mpl
import pytest

from support.projects import Sandbox
from support.watched import Watched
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


@pytest.fixture(params=["figmake", pytest.param("snakemake", marks=pytest.mark.snakemake)])
def front_end(request):
    return request.param


@pytest.fixture
def make(tmp_path, front_end):
    """Makes a project that builds through each front end in turn."""

    def make_project(files):
        project = Watched(tmp_path / "project", files)
        project.front_end = front_end
        return project

    return make_project
