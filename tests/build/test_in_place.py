"""Pictures that stay where their scripts save them."""

import re

from support.projects import plot
from support.watched import Watched, scene

CONFIG = """
articles: [post.md]
exports: {latex: paper/figures.tex}
defaults: {in_place: true, alt: A number}
scenes:
  one: {script: ch1/make.py, folder: ch1}
  two: {script: ch2/make.py, folder: ch2}
"""


def book(root):
    script = scene("open('n.txt').read()", then="plt.savefig('fig1.png')")
    files = {"ch1/make.py": script, "ch2/make.py": script, "ch1/n.txt": "1", "ch2/n.txt": "2"}
    post = "<!-- figure ch2/fig1 -->\n<!-- / -->\n"
    project = Watched(root, files | {"config.yaml": CONFIG, "post.md": post, ".gitignore": "*.log"})
    project.build()
    return project


def test_two_chapters_each_have_a_fig1_and_nothing_is_copied(tmp_path):
    project = book(tmp_path)
    pictures = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("[!.]*/**/*.png")}
    assert pictures == {"ch1/fig1.png", "ch2/fig1.png"}
    assert b'src="ch2/fig1.png"' in project.read("post.md")
    assert b"ch1/fig1.png" in project.read("paper/figures.tex")
    project.figmake("check", "--all")
    project.figmake("report", "--out", "review/gallery.html")
    assert b"ch1/fig1" in project.read("review/gallery.html")


def test_they_are_checked_diffed_restored_and_kept_through_a_failure(tmp_path):
    project = book(tmp_path)
    project.commit()
    first = project.read("ch1/fig1.png")
    project.write("ch1/n.txt", "7")
    assert "ch1/fig1.png: differs" in project.figmake("check", status=1)
    assert project.read("ch1/fig1.png") == first
    project.build()
    project.figmake("diff")
    assert set(re.findall(r"ch\d/fig1", project.read(".figmake/diff.md").decode())) == {"ch1/fig1"}

    project.write("ch1/n.txt", "1")
    (tmp_path / "ch2/fig1.png").unlink()
    project.build()
    assert "built" not in project.output
    assert project.changed() == []

    project.write("ch1/make.py", plot("9", then="plt.savefig('fig1.png')\n1 / 0"))
    project.build(status=1)
    assert project.read("ch1/fig1.png") == first


def test_the_matplotlibrc_of_the_working_folder_applies(tmp_path):
    project = book(tmp_path)
    project.write("ch1/matplotlibrc", "savefig.dpi: 120")
    project.build()
    widths = {name: facts["width"] for name, facts in project.manifest["assets"].items()}
    assert widths == {"../ch1/fig1.png": 120, "../ch2/fig1.png": 60}


def test_dropping_a_step_leaves_the_papers_figure(tmp_path):
    project = book(tmp_path)
    project.replace("config.yaml", "  one: {script: ch1/make.py, folder: ch1}\n", "")
    project.build()
    assert (tmp_path / "ch1/fig1.png").exists()
    assert set(project.manifest["assets"]) == {"../ch2/fig1.png"}


def test_themes_and_formats_lie_beside_the_picture(tmp_path):
    config = "scenes: {a: {script: src/a.py, in_place: true, themes: [light, dark], formats: svg}}"
    files = {"src/a.py": plot(then="plt.savefig('figs/a.pdf')"), "config.yaml": config}
    project = Watched(tmp_path, files)
    project.build()
    assert {path.name for path in tmp_path.glob("figs/*")} == {"a.pdf", "a.svg", "a.dark.svg"}
    project.figmake("check", "--all")


def test_the_output_folder_can_move(tmp_path):
    config = "assets: docs/img\narticles: [docs/a.md]\nscenes: {a: {alt: One}}"
    files = {"scenes/a.py": scene(), "docs/a.md": "<!-- figure a -->\n<!-- / -->\n"}
    project = Watched(tmp_path, files | {"config.yaml": config, ".gitignore": "*.log"})
    project.build()
    project.commit()
    assert b'src="img/a.png"' in project.read("docs/a.md")
    assert not (tmp_path / "assets").exists()
    project.write("scenes/a.py", scene(2))
    assert "docs/img/a.png: differs" in project.figmake("check", status=1)
    project.snakemake("docs/img/a.png")
    project.figmake("diff")
    assert b"a.png" in project.read(".figmake/diff.md")
