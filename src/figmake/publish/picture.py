"""One picture with all of its files, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os.path import splitext
from typing import NamedTuple

from figmake.errors import FigmakeError
from figmake.project.manifest import Asset
from figmake.typeset.text import Text


class Rendition(NamedTuple):
    file: str
    asset: Asset

    @property
    def dark(self) -> bool:
        return self.asset.theme == "dark"

    @property
    def width(self) -> int:
        """In CSS pixels, so the same at each scale."""
        return self.asset.width // self.asset.scale

    @property
    def height(self) -> int:
        return self.asset.height // self.asset.scale


@dataclass(frozen=True)
class Picture:
    name: str
    scene: str
    files: dict[str, Asset]  # by path from `assets/`
    alt: str = ""
    caption: Text = field(default_factory=Text)

    @property
    def is_animated(self) -> bool:
        return any(asset.role in ("animation", "frame") for asset in self.files.values())

    def animations(self, formats: Sequence[str]) -> list[Rendition]:
        return self._renditions("animation", formats)

    def stills(self, formats: Sequence[str]) -> list[Rendition]:
        return self._renditions("poster", formats) or self._renditions("still", formats)

    def for_print(self, formats: Sequence[str]) -> Rendition | None:
        """The sharpest still for white paper."""
        stills = self.stills(formats)
        return min(stills, key=lambda still: (still.dark, -still.asset.scale), default=None)

    def narrowed_to(self, file: str) -> "Picture":
        """Only that file, the renditions that can stand in for it, and an animation's posters."""
        chosen = self.files[file]

        def stands_in(name: str, asset: Asset) -> bool:
            if chosen.theme == "dark" and asset.theme != "dark":
                return False
            if chosen.role == "animation" and asset.role in ("poster", "still"):
                return True
            return asset.role == chosen.role and splitext(name)[1] == splitext(file)[1]

        if chosen.role == "frame":
            return replace(self, files={file: replace(chosen, role="still")})
        return replace(self, files={n: a for n, a in self.files.items() if stands_in(n, a)})

    def lacks(self, medium: str, *formats: str) -> FigmakeError:
        return FigmakeError(
            f"'{self.name}' has no file that {medium} can show. "
            f"In the config, add {' and '.join(formats)} to the formats of '{self.scene}'."
        )

    def lacks_for_print(self, medium: str, vector: str) -> FigmakeError:
        return self.lacks(medium, *(["poster"] if self.is_animated else []), vector)

    def _renditions(self, role: str, formats: Sequence[str]) -> list[Rendition]:
        """A role's files in the first format that has any, light before dark and small first."""
        for suffix in formats:
            found = [
                Rendition(name, asset)
                for name, asset in self.files.items()
                if asset.role == role and name.lower().endswith(f".{suffix}")
            ]
            if found:
                return sorted(found, key=lambda rendition: (rendition.dark, rendition.asset.scale))
        return []
