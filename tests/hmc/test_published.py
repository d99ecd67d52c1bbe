"""The experiments give the tutorial's published numbers when they are given its settings.

`tutorial/` holds those settings, the numbers, and the generator's state at the start of each cell
of the tutorial's own notebook. The project's config.yaml and streams.json play no part, so they can
be edited freely.
"""

import csv
import hashlib
import json
import shutil
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

from support.projects import REPOSITORY, Sandbox

TUTORIAL = Path(__file__).with_name("tutorial")
CONFIG = yaml.safe_load((TUTORIAL / "config.yaml").read_text())
STATES = json.loads((TUTORIAL / "streams.json").read_text())["states"]
PUBLISHED = {
    row["name"]: row["value"]
    for row in csv.DictReader((TUTORIAL / "published.tsv").read_text().splitlines(), delimiter="\t")
}

# Long runs on the banana are chaotic, so with other arithmetic they are other, equally valid, runs.
# These ranges hold what 30 other seeds gave, with room to spare.
CHAOTIC = {
    "long_run.median_swing": (1.1, 1.4),
    "long_run.median_error": (0.007, 0.013),
    "long_run.largest_error": (0.2, 10_000),
    "long_run.acceptance": (0.965, 0.997),
    "divergences.small_step.acceptance": (0.975, 0.993),
    "divergences.small_step.divergent": (0, 20),
    "divergences.small_step.tail_share": (0.028, 0.065),
    "divergences.large_step.acceptance": (0.55, 0.82),
    "divergences.large_step.divergent": (450, 3_500),
    "divergences.large_step.tail_share": (0.002, 0.3),
}


@cache
def has_tutorial_arithmetic():
    """Whether the C library rounds `pow` and normal draws as it did for the tutorial."""
    squares = [x**2 for x in np.random.default_rng(0).standard_normal(200_000).tolist()]
    return hashlib.sha256(np.array(squares, "<f8")).hexdigest().startswith("fa1f158637b07be1")


def tutorial_project(folder):
    """Today's samplers and experiments, under the tutorial's settings."""
    shutil.copytree(REPOSITORY / "scripts", folder / "scripts")
    return Sandbox(folder, {"config.yaml": (TUTORIAL / "config.yaml").read_text()})


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    project = tutorial_project(tmp_path_factory.mktemp("values"))
    shutil.copy(TUTORIAL / "streams.json", project.root)
    print(project.figmake("build", *CONFIG["experiments"], status=None))
    return project.manifest["values"]


@pytest.fixture(scope="module")
def derived_states(tmp_path_factory):
    project = tutorial_project(tmp_path_factory.mktemp("states"))
    print(project.figmake("streams", status=None))
    written = project.root / "streams.json"
    return json.loads(written.read_text())["states"] if written.exists() else {}


def test_every_published_number_is_listed():
    assert len(PUBLISHED) == 82
    assert {name.partition(".")[0] for name in PUBLISHED} == set(CONFIG["experiments"])


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_number(values, name):
    if name in CHAOTIC and not has_tutorial_arithmetic():
        low, high = CHAOTIC[name]
    else:
        printed = Decimal(PUBLISHED[name])
        half_digit = Decimal("0.5").scaleb(printed.as_tuple().exponent)
        low, high = float(printed - half_digit), float(printed + half_digit)
    value = values.get(name)
    assert isinstance(value, int | float) and low <= value <= high


@pytest.mark.parametrize("experiment", STATES)
def test_streams_derives_the_state_that_the_notebook_had(derived_states, experiment):
    if experiment == "ess" and not has_tutorial_arithmetic():
        pytest.skip("it starts where a chaotic run ends")
    assert derived_states.get(experiment) == STATES[experiment]


def test_the_project_starts_from_the_notebooks_states_while_it_has_its_settings():
    config = yaml.safe_load((REPOSITORY / "config.yaml").read_text(encoding="utf-8"))
    if any(config.get(key) != CONFIG[key] for key in ("seed", "sequences")) or any(
        config["experiments"][name].get("params") != entry["params"]
        for name, entry in CONFIG["experiments"].items()
    ):
        pytest.skip("config.yaml no longer has the tutorial's settings")
    assert json.loads((REPOSITORY / "streams.json").read_text())["states"] == STATES
