import ctypes

import pypdfium2
import pytest
from PIL import Image

from support.projects import Sandbox

SCENE = """
import matplotlib.pyplot as plt
import figmake
figure, axes = plt.subplots(figsize=(8, 5))
axes.imshow([[1, 2, 3], [3, 1, 0]])
axes.set(xlabel="Width", ylabel="Height")
figmake.record(width=figure.get_figwidth())
print("once", file=open("runs.txt", "a"))
"""
CONFIG = """
variants:
  journal: {style: journal.mplstyle, width: 3.4in, formats: pdf}
  slide: {style: ggplot, width: 254mm, height: 4in, dpi: 50, formats: [png, svg]}
scenes:
  map: {variants: [journal, slide], alt: A map}
"""


def font_sizes(page):
    size, sizes = ctypes.c_float(), set()
    for text in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]):
        pypdfium2.raw.FPDFTextObj_GetFontSize(text, size)
        matrix = text.get_matrix()
        sizes.add(round(size.value * (matrix.a**2 + matrix.b**2) ** 0.5, 2))
    return sizes


@pytest.mark.parametrize(
    "ending",
    ["plt.show()", "plt.savefig('map.png')", "plt.savefig('map.png', bbox_inches='tight')"],
)
def test_each_variant_has_its_size_and_text_keeps_its_points(tmp_path, ending):
    files = {"scenes/map.py": SCENE + ending, "journal.mplstyle": "font.size: 8"}
    project = Sandbox(tmp_path, files | {"config.yaml": CONFIG})
    project.figmake("build")
    names = {"map.png", "map.journal.pdf", "map.slide.png", "map.slide.svg"}
    assert set(project.manifest["assets"]) == names
    page = pypdfium2.PdfDocument(project.read("assets/map.journal.pdf"))[0]
    assert page.get_width() / 72 == pytest.approx(3.4, abs=0.001)
    assert font_sizes(page) == {8}
    assert Image.open(tmp_path / "assets/map.slide.png").size == (500, 200)
    assert project.manifest["values"] == {"map.width": 8}
    assert project.read("runs.txt") == b"once\n"
    project.figmake("check")

    project.write("journal.mplstyle", "font.size: 7")
    project.figmake("build")
    assert font_sizes(pypdfium2.PdfDocument(project.read("assets/map.journal.pdf"))[0]) == {7}


def test_check_enforces_what_a_journal_asks(tmp_path):
    config = """
        variants:
          print:
            style: s.mplstyle
            formats: [pdf, png]
            embedded_fonts: true
            min_font_size: 7
            min_dpi: 300
        scenes: {map: {variants: [print]}}
        """
    files = {"scenes/map.py": SCENE, "s.mplstyle": "xtick.labelsize: 5", "config.yaml": config}
    project = Sandbox(tmp_path, files)
    project.figmake("build")
    output = project.figmake("check", status=1)
    assert "map.print.pdf: has a font that is Type 3" in output
    assert "min_font_size of 7" in output
    for suffix in ("pdf", "png"):
        assert f"map.print.{suffix}: has 100 dpi, under its min_dpi of 300" in output
    assert "assets/map.png" not in output

    project.write("s.mplstyle", "pdf.use14corefonts: True\nsavefig.dpi: 300")
    project.figmake("build")
    assert "has a font that is not embedded" in project.figmake("check", status=1)
    project.write("s.mplstyle", "pdf.fonttype: 42\nsavefig.dpi: 300")
    project.figmake("build")
    project.figmake("check")


def test_a_missing_style_names_the_variant(tmp_path):
    project = Sandbox(tmp_path, {"scenes/map.py": SCENE, "config.yaml": CONFIG})
    output = project.figmake("build", status=1)
    assert "journal.mplstyle" in output
    assert "variant 'journal'" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("code", "sizes", "expected"),
    [
        (
            "figure.clear(), figure.set_figwidth(12), figure.set_figheight(6), plt.axes()",
            "width: 6in",
            (300, 150),
        ),
        ("plt.savefig('map.png', bbox_inches='tight')", "width: 9in, height: 2in", (450, 100)),
        (
            "from matplotlib.animation import FuncAnimation\n"
            "FuncAnimation(figure, axes.set_title, 3).save('map.gif', dpi=20)",
            "width: 4in",
            (200, 125),
        ),
    ],
)
def test_other_ways_to_choose_a_size(tmp_path, code, sizes, expected):
    config = f"variants: {{v: {{dpi: 50, {sizes}}}}}\nscenes: {{map: {{variants: v}}}}"
    Sandbox(tmp_path, {"scenes/map.py": SCENE + code, "config.yaml": config}).figmake("build")
    assert [Image.open(path).size for path in tmp_path.glob("assets/map.v.*")] == [expected]
