"""What journals ask of a file: embedded fonts that are not Type 3, and a least resolution."""

import re
from collections.abc import Iterator
from pathlib import Path

from figmake.project.config import Settings, Variant
from figmake.project.layout import Project
from figmake.project.manifest import Asset
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding

_EMBED = "Set `pdf.fonttype: 42`, `ps.fonttype: 42` or `svg.fonttype: path` in its style."
_RASTERS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
_CSS_DPI = 96  # of a file that states none


def fit_for_print(evidence: Evidence) -> Iterator[Finding]:
    project = evidence.project
    for name, asset in evidence.trial.manifest.assets.items():
        asked, path = _requirements(project, asset), evidence.trial.project.asset_path(name)
        if asset.role not in ("still", "poster") or not path.is_file():
            continue
        if asked.embedded_fonts and (problem := _font_problem(path)):
            yield Finding(project.output_name(name), problem, _EMBED)
        if asked.min_dpi and (dpi := _least_dpi(path)) and round(dpi) < asked.min_dpi:
            problem = f"has {dpi:.0f} dpi, under its min_dpi of {asked.min_dpi:g}"
            yield Finding(
                project.output_name(name), problem, "Raise `dpi`, in the variant or in `savefig`."
            )


def _requirements(project: Project, asset: Asset) -> Settings | Variant:
    settings, variant = project.steps[asset.scene].settings, asset.picture.rpartition(".")[2]
    return project.config.variants[variant] if variant in settings.variants else settings


def _font_problem(path: Path) -> str | None:
    match path.suffix.lower():
        case ".pdf":
            from figmake.encode.pdf import font_kinds

            kinds = font_kinds(path)
        case ".eps" | ".ps":
            kinds = {"Type 3"} if re.search(rb"/FontType 3\b", path.read_bytes()) else set()
        case ".svg":
            kinds = {"not embedded"} if b"<text" in path.read_bytes() else set()
        case _:
            kinds = set()
    return f"has a font that is {min(kinds)}" if kinds else None


def _least_dpi(path: Path) -> float | None:
    if path.suffix.lower() == ".pdf":
        from figmake.encode.pdf import image_resolutions

        return min(image_resolutions(path), default=None)
    if path.suffix.lower() not in _RASTERS:
        return None
    from PIL import Image

    with Image.open(path) as image:
        return float(min(image.info.get("dpi", [_CSS_DPI])))
