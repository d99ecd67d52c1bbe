"""Which font families a script asks matplotlib for, and which characters no font has."""

from collections.abc import Callable, Iterator
from typing import Any

from figmake.patching import Patches, Wrapper, listening


def watch_families(patches: Patches, tell: Callable[[str], object]) -> None:
    """Call `tell` with each family whose presence on the machine decides which font is used."""
    asked: set[str] = set()

    def scores(manager: Any, families: Any, _: str) -> None:
        import matplotlib

        names = [families] if isinstance(families, str) else list(families)
        settings: Any = matplotlib.rcParams
        lists = [settings.get(f"font.{_generic(name)}") for name in names]
        if (question := repr([names, lists])) not in asked:
            asked.add(question)
            for name, choices in zip(names, lists, strict=True):
                for family in _deciding(manager, choices if isinstance(choices, list) else [name]):
                    tell(family)

    patches.apply({"matplotlib.font_manager:FontManager.score_family": listening(scores)})


def _generic(name: str) -> str:
    return "sans-serif" if name.lower() in ("sans", "sans serif") else name.lower()


def _deciding(manager: Any, choices: list[str]) -> Iterator[str]:
    """Yield the choices up to the first that is installed, less any that comes with matplotlib."""
    import matplotlib

    for family in map(str.lower, choices):
        files = [font.fname for font in manager.ttflist if font.name.lower() == family]
        if not any(file.startswith(matplotlib.get_data_path()) for file in files):
            yield family
        if files:
            return


def missing_glyph_listeners(tell: Callable[[str], object]) -> dict[str, Wrapper]:
    """Patches that call `tell` with each character that no font has, even if warnings are off."""

    def warns(message: str, *arguments: Any, **_: Any) -> None:
        if "does not have a glyph" in message:
            tell(chr(arguments[-1]))

    return {
        "matplotlib._text_helpers:warn_on_missing_glyph": listening(
            lambda code, *_: tell(chr(code))
        ),
        "matplotlib._mathtext:_log.warning": listening(warns),
    }
