"""Targets, options, the user's own rules and clusters."""

import sys

import pytest
from PIL import Image

from figmake.build.snakefile import SNAKEFILE
from support.projects import REPOSITORY
from support.watched import FRONT_ENDS, Watched, experiment, scene

AWKWARD = "café {x} 'n' $HOME"
CHAIN = {
    "config.yaml": "scenes: {plot: {needs: data}}",
    "scripts/experiments/data.py": experiment("5"),
    "scenes/plot.py": scene("figmake.results('data').value", "import figmake"),
    f"scenes/{AWKWARD}.py": scene(then="print('a word from the scene'); plt.show()"),
    "scenes/saves.py": scene(then="plt.savefig('elsewhere/named.png')"),
}
OWN_RULES = """
rule prepare:
    input: "raw.txt"
    output: "clean.txt"
    shell: "tr a-z A-Z < {input} > {output}"

rule paper:
    input: "assets/plot.png", "assets/logo.png", "assets/manifest.json"
    output: "paper.bin"
    shell: "cat assets/plot.png article.md > {output}"
"""


@pytest.fixture(params=FRONT_ENDS)
def front_end(request):
    """These are about Snakemake, so neither is left to `make test-snakemake`."""
    return request.param


def test_targets_are_names_or_asset_paths(make):
    project = make(CHAIN)
    assert project.build("assets/plot.png") == {"data", "plot"}
    assert project.build(AWKWARD, "saves") == {AWKWARD, "saves"}
    assert "a word from the scene" in project.output and "plot.png" not in project.output
    assert project.build("-F", "assets/named.png", f"assets/{AWKWARD}.png") == {AWKWARD, "saves"}
    assert project.build("-F", "plot") == {"data", "plot"}
    assert set(project.manifest["assets"]) == {"plot.png", "named.png", f"{AWKWARD}.png"}


def test_a_misspelt_target_gets_a_suggestion(tmp_path):
    assert "Did you mean 'plot'?" in Watched(tmp_path, CHAIN).figmake("build", "polt", status=1)


def test_a_dry_run_and_the_graph_change_nothing(make):
    project = make(CHAIN)
    assert project.build("-n") == set()
    assert "would run  plot: never built" in project.output
    assert project.build("--dag") == set()
    assert "digraph" in project.output and "plot" in project.output and "->" in project.output
    assert not (project.root / "assets").exists()


def test_the_table_is_read_back_from_the_files(make):
    moves = "from matplotlib.animation import FuncAnimation as F\n"
    moves += "a = F(figure, lambda i: figure.texts[0].set_text(i // 2), 6, interval=50)\nplt.show()"
    project = make({"scenes/a.py": scene(then=moves)})
    project.build()
    with Image.open(project.root / "assets/a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((60, 30), 3)
    size = f"{len(project.read('assets/a.gif')) / 1024:.1f}"
    row = next(line for line in project.output.splitlines() if line.startswith("a.gif"))
    assert " ".join(row.split()) == f"a.gif 60 x 30 6 3 50 ms 0.30 s {size} kB built"


def test_own_rules_prepare_inputs_and_use_assets(make):
    project = make(
        {
            "Snakefile": SNAKEFILE + OWN_RULES,
            "config.yaml": "articles: [article.md]\nscenes: {plot: {inputs: [clean.txt]}}",
            "article.md": "Read <!-- value plot.text --><!-- / -->.",
            "raw.txt": "one",
            "assets/logo.png": "a logo",
            "scenes/other.py": scene(),
            "scenes/plot.py": scene(
                "text", "import figmake\ntext = open('clean.txt').read()\nfigmake.record(text=text)"
            ),
        }
    )
    assert project.build() == {"plot", "other"}
    assert project.build() == set()
    project.write("raw.txt", "two")
    assert project.build() == {"plot"}
    project.write("raw.txt", "six")
    project.snakemake("paper.bin")
    assert project.read("paper.bin") == project.read("assets/plot.png") + project.read("article.md")
    assert b"SIX" in project.read("article.md")

    good = project.assets()
    project.write("scenes/plot.py", "1 / 0")
    assert "ZeroDivisionError" in project.snakemake("paper.bin", status=1)
    assert project.assets() == good


def test_no_scene_sees_the_state_of_another(make):
    meddles = "import builtins\nseen = hasattr(builtins, 'mark'), plt.rcParams['font.size']\n"
    meddles += (
        "builtins.mark = plt.rcParams['font.size'] = 20\nimport figmake\nfigmake.record(value=seen)"
    )
    project = make({f"scenes/{name}.py": scene(before=meddles) for name in "abcd"})
    project.build()
    assert [project.value(name) for name in "abcd"] == [[False, 10]] * 4


def test_a_higher_priority_starts_first(tmp_path):
    files = {f"scripts/experiments/{name}.py": experiment() for name in "abc"}
    files["config.yaml"] = "experiments: {b: {priority: 9}, c: {priority: 5}}"
    project = Watched(tmp_path, files)
    project.build("-j1")
    assert project.read("ran.log").split() == [b"b", b"c", b"a"]


def test_with_nothing_to_do_no_large_library_is_imported(tmp_path):
    project = Watched(tmp_path, CHAIN)
    project.build()
    imported = project.run(sys.executable, "-X", "importtime", "-m", "figmake", "build")
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "yaml" in modules
    assert not modules & {"matplotlib", "snakemake", "numpy", "PIL"}


SBATCH = """#!/bin/bash
echo "$@" >> submitted
echo RUNNING > "state.$$"
(if [ -e killed ]; then echo TIMEOUT; else bash "${@: -1}" >&2; echo COMPLETED; fi \\
    > "state.$$") > /dev/null 2>&1 &
echo "$$;cluster"
"""
SQUEUE = '#!/bin/bash\nfor last; do :; done\necho "$(grep . "state.${last#*=}" || echo RUNNING)"\n'


@pytest.fixture
def cluster(make):
    if sys.platform == "win32":
        pytest.skip("the stand-ins for Slurm are shell scripts")
    files = {name: CHAIN[name] for name in ("scripts/experiments/data.py", "scenes/plot.py")}
    config = "scenes: {plot: {needs: data}}\nexperiments: {data: {resources: {mem_mb: 123}}}"
    profile = (REPOSITORY / "profiles/slurm/config.yaml").read_bytes()
    project = make(files | {"config.yaml": config, "slurm/config.yaml": profile})
    for name, script in {"sbatch": SBATCH, "squeue": SQUEUE}.items():
        project.write(f"bin/{name}", script).chmod(0o755)
    project.environment["PATH"] = f"{project.root}/bin:/usr/bin:/bin"
    return project


def test_the_cluster_profile_submits_each_step(cluster):
    assert cluster.build("--profile", "slurm") == {"data", "plot"}
    first, second = cluster.read("submitted").decode().splitlines()
    assert "--mem=123 --time=70 " in first and "--mem=2000 " in second
    assert "plot.png" in cluster.manifest["assets"]
    assert cluster.build("--profile", "slurm") == set()


FLOW = """
import os
import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation

figure = plt.figure(figsize=(1, 0.5), dpi=60)
label = figure.text(0.1, 0.4, "")
def update(i):
    label.set_text(open("late.txt").read() if i == 6 else i)
    figure.draws = getattr(figure, "draws", 0) + 1
FuncAnimation(figure, update, frames=12).save("flow.gif")
print("updates", figure.draws)
"""


def test_the_parts_of_a_split_scene_are_jobs_on_a_cluster(cluster, tmp_path):
    files = {"scenes/flow.py": FLOW, "late.txt": "a"}
    whole = Watched(
        tmp_path / "whole", files | {"config.yaml": "defaults: {themes: [light, dark]}"}
    )
    whole.build()
    for path, content in files.items():
        cluster.write(path, content)
    cluster.write("config.yaml", "scenes: {flow: {split: 3, themes: [light, dark]}}")
    cluster.build("flow", "--profile", "slurm")
    assert len(cluster.read("submitted").splitlines()) == 4
    assert "updates 3" in cluster.output  # to set up, the first frame and the last
    assert cluster.assets() == whole.assets()
    split, unsplit = cluster.record("flow"), whole.record("flow")
    del split["settings"]["split"], split["checksum"], unsplit["checksum"]
    assert split == unsplit
    assert "file:late.txt" in cluster.record("flow")["inputs"]


def test_a_job_that_the_scheduler_kills_fails_the_build(cluster):
    cluster.write("killed", "")
    assert cluster.build("--profile", "slurm", status=1) == set()


def test_a_profile_in_the_environment_submits_nothing(tmp_path):
    profile = "executor: cluster-generic\ncluster-generic-submit-cmd: 'false'\njobs: 1"
    project = Watched(tmp_path, CHAIN | {"slurm/config.yaml": profile})
    project.environment["SNAKEMAKE_PROFILE"] = str(tmp_path / "slurm")
    assert project.build("plot") == {"data", "plot"}
