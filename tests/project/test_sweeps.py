import pytest

from support.projects import plot
from support.watched import FRONT_ENDS, Watched

LOG = """import figmake
given = figmake.params()
print("-".join(map(str, given.values())), file=open("ran.log", "a"), flush=True)
"""


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_one_changed_file_of_a_glob_reruns_one_member(tmp_path, front_end):
    files = {
        "scenes/curve.py": LOG + plot("open(given.file).read()", then="plt.savefig('fit.png')"),
        "config.yaml": "scenes: {curve: {foreach: {file: data/*.csv}, alt: 'Of {file.label}'}}",
        "data/m31.csv": "1",
        "data/m 33.csv": "2",
    }
    project = Watched(tmp_path, files)
    project.front_end = front_end
    assert project.build() == {"data/m31.csv", "data/m 33.csv"}
    assert len(set(project.assets().values())) == 3
    project.write("data/m31.csv", "3")
    project.write("data/m81.csv", "4")
    (tmp_path / "data/m 33.csv").unlink()
    assert project.build() == {"data/m31.csv", "data/m81.csv"}
    assert set(project.assets()) == {"fit-m31.png", "fit-m81.png", "manifest.json"}


def test_members_have_their_own_streams_and_a_step_needs_one_or_all(tmp_path):
    config = """
        experiments:
          fit: {foreach: {n: [1, 2], model: {flat: 0, steep: 9}}}
          one: {needs: [fit-2-steep]}
          every: {needs: [fit]}
          each: {foreach: {n: [1, 2]}, needs: ["fit-{n}-flat"]}
        """
    scripts = {
        "fit": "figmake.record(value=figmake.rng().random(), sum=given.n + given.model)",
        "one": "figmake.record(value=figmake.results('fit-2-steep').sum)",
        "every": "fits = figmake.results('fit')\n"
        "figmake.record(value=[one.sum for n in fits.values() for one in n.values()])",
        "each": "figmake.record(value=figmake.results(f'fit-{given.n}-flat').sum)",
    }
    files = {f"scripts/experiments/{name}.py": LOG + code for name, code in scripts.items()}
    project = Watched(tmp_path, files | {"config.yaml": config})
    assert project.build("one") == {"2-9", ""}
    project.build()
    assert [project.value(name) for name in ("one", "every", "each-2")] == [11, [1, 10, 2, 11], 2]
    draws = {name: value for name, value in project.manifest["values"].items() if value != 0}
    assert len({project.value(f"fit-{n}-{m}") for n in (1, 2) for m in ("flat", "steep")}) == 4

    project.replace("config.yaml", "fit: {foreach: {n: [1, 2]", "fit: {foreach: {n: [0, 1, 2]")
    assert project.build() == {"0-0", "0-9", ""}
    assert project.value("fit-2-flat") == draws["fit-2-flat.value"]
    assert project.build("-F", "fit") == {f"{n}-{m}" for n in range(3) for m in (0, 9)}


def test_listed_combinations_and_a_member_with_keys_of_its_own(tmp_path):
    config = """
        scenes:
          fig: {foreach: [{a: 0.10, b: x}, {a: 2, b: y}, {a: 3, b: z}], args: ["--a={a}"]}
          fig-2-y: {formats: svg}
          fig-3-z: {skip: true}
        """
    script = plot(before="import figmake, sys\nfigmake.record(value=sys.argv[1])")
    project = Watched(tmp_path, {"scenes/fig.py": script, "config.yaml": config})
    project.build()
    assert set(project.manifest["assets"]) == {"fig-0.10-x.png", "fig-2-y.svg"}
    assert project.value("fig-0.10-x") == "--a=0.10"


@pytest.mark.parametrize(
    ("foreach", "message"),
    [
        ("{file: data/*.csv}", "data/*.csv"),
        ("{n: []}", "a key with some values"),
        ("[1, 2]", "key: value"),
        ("{n: [a, A]}", "two members would both be called 'a'"),
        (
            "{" + ", ".join(f"{key}: {list(range(30))}" for key in "abcdefg") + "}",
            "limit of 20,000",
        ),
    ],
)
def test_mistakes(tmp_path, foreach, message):
    config = f"scenes:\n  a:\n    foreach: {foreach}"
    output = Watched(tmp_path, {"scenes/a.py": "", "config.yaml": config}).figmake(
        "build", status=1
    )
    assert "config.yaml:3" in output
    assert message in output
