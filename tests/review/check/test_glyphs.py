import pytest

from support.projects import Sandbox, plot

HUSH = "import logging, warnings\nwarnings.simplefilter('ignore')\nlogging.disable()"
ANIMATES = """
from matplotlib.animation import FuncAnimation
movie = FuncAnimation(figure, lambda n: figure.texts[0].set_text("ab温"[n]), 3)
plt.show()
"""
BROKEN = {
    "shown": plot("'温'", HUSH),
    "saved": plot("'温'", then="plt.savefig('saved.pdf')"),
    "math": plot("'$x温$'", HUSH),
    "animated": plot(then=ANIMATES),
}
WHOLE = {
    "accents": plot("'é α'"),
    "fallback": plot("'ⓐ'", "plt.rc('font', family=['DejaVu Sans', 'STIXGeneral'])"),
    "by_browser": plot("'温'", "plt.rc('svg', fonttype='none')", "plt.savefig('by_browser.svg')"),
}


@pytest.mark.parametrize(("scenes", "status"), [(BROKEN, 1), (WHOLE, 0)])
def test_text_that_is_drawn_as_boxes_fails_the_check(tmp_path, scenes, status):
    project = Sandbox(tmp_path, {f"scenes/{name}.py": code for name, code in scenes.items()})
    project.figmake("build")
    output = project.figmake("check", status=status)
    assert output.count("its font has no glyph for 温") == status * len(scenes)
