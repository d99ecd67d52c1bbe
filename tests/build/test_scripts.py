"""What a script gets from `import figmake`."""

import json
import sys

import numpy as np

from support.watched import Watched, experiment, scene

DRAWS = experiment(
    "[figmake.rng().random(), np.random.rand(), random.random(), np.random.default_rng().random(),"
    " np.random.default_rng().random(), np.random.RandomState().rand()]",
    "import random, numpy as np",
)


def test_each_step_has_a_stream_of_its_own(tmp_path):
    files = {f"scripts/experiments/{name}.py": DRAWS for name in ("b", "stated")}
    project = Watched(tmp_path, files | {"config.yaml": "experiments: {stated: {seed: 7}}"})
    project.build()
    alone = project.value("b")
    assert project.value("stated")[0] == np.random.default_rng(7).random()
    project.write("scripts/experiments/a.py", DRAWS)
    project.build("--force")
    assert project.value("b") == alone
    assert len({*alone, *project.value("a")}) == 12
    project.write("config.yaml", "seed: 1")
    project.build("b")
    assert not set(alone) & set(project.value("b"))


def test_a_sequence_gives_independent_steps_the_numbers_of_one_generator(tmp_path):
    # An odd number of 32-bit draws leaves half of a 64-bit one buffered.
    draws = experiment("figmake.rng().integers(1000, size=3, dtype='uint32')")
    files = {f"scripts/experiments/{name}.py": draws for name in "ab"}
    project = Watched(tmp_path, files | {"config.yaml": "seed: 3\nsequences: [[b, a]]"})
    project.figmake("streams")
    project.build("--force")
    notebook = np.random.default_rng(3)
    expected = [notebook.integers(1000, size=3, dtype="uint32").tolist() for _ in "ba"]
    assert [project.value(name) for name in "ba"] == expected

    project.replace("scripts/experiments/b.py", "size=3", "size=4")
    assert project.build() == {"b"}
    project.replace("config.yaml", "seed: 3", "seed: 4")
    assert project.build() == {"a", "b"}
    assert project.value("a") != expected[1]


def test_values_tables_and_arrays_arrive_whole(tmp_path):
    computes = """
        import figmake, numpy as np
        figmake.record(walk={"tau": np.float32(0.5), "ok": np.True_}, far=np.inf, lost=[np.nan])
        figmake.table("runs", [{"d": 2, "tau": 7.25}, {"d": 10}], {"tau": ".1f"})
        grid = np.arange(6).reshape(2, 3)
        figmake.store(walk={"values": grid}, file=2.5)
        grid += 1
        """
    checks = """
        import figmake
        results = figmake.results("e")
        assert results.walk.values.tolist() == [[0, 1, 2], [3, 4, 5]]
        assert (results.walk.tau, results["file"], results.far) == (0.5, 2.5, float("inf"))
        """
    files = {"scripts/experiments/e.py": computes, "scenes/s.py": scene(before=checks)}
    project = Watched(tmp_path, files | {"config.yaml": "scenes: {s: {needs: e}}"})
    project.build()

    def refuse(constant):
        raise ValueError(constant)

    manifest = json.loads(project.read("assets/manifest.json"), parse_constant=refuse)
    assert manifest["values"] == {
        "e.walk.tau": 0.5,
        "e.walk.ok": True,
        "e.far": "inf",
        "e.lost": ["nan"],
    }
    assert manifest["tables"]["e.runs"]["rows"] == [[2, 7.25], [10, None]]


def test_misuse_is_explained(tmp_path):
    misuses = {
        "figmake.results('other')": "to the `needs:` of",
        "figmake.params().stepsize": "Did you mean 'step_size'?",
        "figmake.record(x=object())": "Record numbers, quantities, text",
        "figmake.record(x=[0] * 10**6)": "Use figmake.store",
        "figmake.store(x=[None])": "cannot be stored",
        "figmake.table('t', [{'tau': 1}], {'taus': 'd'})": "Did you mean 'tau'?",
    }
    files = {
        f"scripts/experiments/e{n}.py": experiment("0", code) for n, code in enumerate(misuses)
    }
    files["config.yaml"] = "experiments: {e1: {params: {step_size: 1}}}"
    output = Watched(tmp_path, files).figmake("build", status=1)
    assert [message for message in misuses.values() if message not in output] == []


def test_a_scene_stays_a_normal_script(tmp_path):
    prints = "import figmake, helper\nprint('got', figmake.results('e').x * figmake.params().n)"
    project = Watched(
        tmp_path,
        {
            "config.yaml": "scenes: {s: {needs: e, params: {n: 2}}}",
            "scripts/helper.py": "",
            "scripts/experiments/e.py": experiment("0", "figmake.store(x=[1, 2])"),
            "scenes/s.py": scene(before=prints, then=""),
        },
    )
    project.environment = {"PYTHONPATH": "scripts"}
    assert "got [2 4]" in project.run(sys.executable, "scenes/s.py")


def test_themes_come_from_one_simulation(tmp_path):
    project = Watched(
        tmp_path,
        {
            "config.yaml": "defaults: {themes: [light, dark]}\nscenes: {s: {needs: e}}",
            "scripts/experiments/e.py": experiment(),
            "scenes/s.py": scene("figmake.results('e').value", "import figmake"),
        },
    )
    project.build()
    assert project.read("ran.log").split().count(b"e") == 1
    themes = {name: asset["theme"] for name, asset in project.manifest["assets"].items()}
    assert themes == {"s.png": "light", "s.dark.png": "dark"}
