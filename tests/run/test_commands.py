import shutil
import sys

import pytest

from support.notebooks import pixels
from support.watched import Watched

PAINTER = """
import sys
from PIL import Image
print("paint", file=open("ran.log", "a"))
Image.new("RGB", (30, 20), open("colour.txt").read()).save(sys.argv[1])
"""
CONFIG = f"""
articles: [a.md]
scenes:
  swatch:
    command: '"{sys.executable}" -I paint.py swatch.png'
    inputs: [paint.py, colour.txt]
    outputs: [swatch.png]
    alt: One colour
"""
TIKZ = r"""\documentclass[tikz]{standalone}
\begin{document}\tikz\draw[fill=red] (0,0) rectangle (2in,1in) node[midway] {$x$};\end{document}
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def test_a_command_is_recorded_cached_embedded_and_kept_safe(tmp_path):
    article = "<!-- figure swatch -->\n<!-- / -->\n"
    files = {"paint.py": PAINTER, "colour.txt": "red", "config.yaml": CONFIG, "a.md": article}
    project = Watched(tmp_path, files | {".gitignore": "ran.log"})
    assert project.build() == {"paint"}
    assert project.build() == set()
    assert b'src="assets/swatch.png"' in project.read("a.md")
    red = project.read("assets/swatch.png")
    project.commit()

    project.write("colour.txt", "blue")
    assert "swatch.png: differs" in project.figmake("check", status=1)
    assert project.read("swatch.png") == red
    project.build()
    project.figmake("diff")
    assert b"swatch.png" in project.read(".figmake/diff.md")

    project.write("colour.txt", "red")
    assert project.build() == set()
    assert project.read("assets/swatch.png") == red

    project.write("colour.txt", "no colour")
    project.build(status=1)
    assert "The command ended with status 1" in project.output
    assert project.read("assets/swatch.png") == red


def test_a_sweeps_values_stay_words_in_a_command(tmp_path):
    config = """
        experiments:
          copy:
            foreach: {file: data/*.txt}
            command: cp {file} {file.label}.out
            inputs: ["{file}"]
            outputs: ["{file.label}.out"]
        """
    project = Watched(tmp_path, {"config.yaml": config, "data/a b;$(false)'.txt": "1"})
    project.build()
    assert [path.read_text() for path in tmp_path.glob("*.out")] == ["1"]


def test_an_output_that_is_not_written_is_an_error(tmp_path):
    config = "scenes: {a: {command: 'true', inputs: [], outputs: [a.png]}}"
    assert "a.png" in Watched(tmp_path, {"config.yaml": config}).figmake("build", status=1)


@needs("dot")
def test_graphviz(tmp_path):
    config = """
        scenes:
          graph:
            command: dot -Tpdf graph.dot -o graph.pdf
            inputs: [graph.dot]
            outputs: [graph.pdf]
            formats: [pdf, png]
        """
    project = Watched(tmp_path, {"config.yaml": config, "graph.dot": "digraph {a -> b}"})
    project.build()
    project.commit()
    short = project.manifest["assets"]["graph.png"]["height"]
    project.figmake("check", "--all")
    project.build("-F")
    assert project.changed() == []
    project.write("graph.dot", "digraph {a -> b -> c}")
    project.build()
    assert project.manifest["assets"]["graph.png"]["height"] > 1.3 * short


@pytest.mark.tools
def test_tikz(tmp_path):
    config = """
        scenes:
          box:
            folder: tikz
            command: pdflatex -interaction=batchmode box.tex
            inputs: [tikz/box.tex]
            outputs: [tikz/box.pdf]
            formats: [pdf, png]
            embedded_fonts: true
        """
    project = Watched(tmp_path, {"config.yaml": config, "tikz/box.tex": TIKZ})
    project.build()
    facts = project.manifest["assets"]["box.pdf"]
    assert (facts["width"], facts["height"]) == pytest.approx((192, 96), abs=1.5)
    assert pixels(project.read("assets/box.png"))[20, 20].tolist() == [255, 0, 0, 255]
    project.figmake("check", "--all")
    project.replace("tikz/box.tex", "red", "blue")
    project.build()
    project.replace("tikz/box.tex", "blue", "red")
    project.build()
    assert "restored" in project.output
    assert pixels(project.read("assets/box.png"))[20, 20].tolist() == [255, 0, 0, 255]
