"""The fonts that matplotlib knows, from its own list of them, since importing it is slow."""

import json
import os
import sys
from collections.abc import Mapping

from figmake.trace.memo import Memo

_PLACE_VARIABLES = ("MPLCONFIGDIR", "XDG_CACHE_HOME", "HOME", "USERPROFILE")
# The import writes the list if it is missing.
_ASK = """\
import os, matplotlib as m, matplotlib.font_manager as f
print(os.path.join(m.get_cachedir(), f"fontlist-v{f.FontManager.__version__}.json"), end="")
"""


def known_fonts(memo: Memo, environment: Mapping[str, str], version: str) -> dict[str, list[str]]:
    """The names of each family's files, by the family's name in lower case."""

    def ask() -> str:
        import subprocess

        command = [sys.executable, "-P", "-c", _ASK]
        return os.fsdecode(subprocess.run(command, env=environment, capture_output=True).stdout)

    path = memo.recall(["fonts", version, [*map(environment.get, _PLACE_VARIABLES)]], ask)
    with open(path if os.path.exists(path) else ask(), "rb") as file:
        fonts = json.load(file)["ttflist"]
    families: dict[str, set[str]] = {}
    for font in fonts:
        families.setdefault(font["name"].lower(), set()).add(os.path.basename(font["fname"]))
    return {family: sorted(files) for family, files in families.items()}
