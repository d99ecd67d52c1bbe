"""Draw a figure as a still, with the same bytes on every run, and say what is wrong with it."""

import io
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.image import imsave

from figmake.encode import Pixels, write_still
from figmake.render.checks.blank import is_blank
from figmake.render.checks.cut_off import overhangs
from figmake.render.checks.vanishing import InkCheck
from figmake.render.display_list.recorder import Recorder
from figmake.render.drawing import Drawing, has_layout_engine, layout_held, savefig
from figmake.render.redrawing import shared_cache
from figmake.render.svg import with_own_ids
from figmake.render.swapping import swapped

_RASTER = {"png", "webp", "jpg", "jpeg", "tif", "tiff"}
NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save_still(
    figure: Figure,
    path: Path,
    *,
    scale: int = 1,
    savefig_kwargs: Mapping[str, Any] | None = None,
    lay_out: bool = True,
) -> list[str]:
    """Save in the format of the path's suffix. Returns the problems seen, such as cut-off text.

    A `scale` above 1 gives a twin of the figure as it is laid out, with exactly that many times
    the pixels a side.
    """
    options = dict(savefig_kwargs or {})
    kind = path.suffix[1:].lower()
    if kind not in _RASTER:
        with nullcontext() if lay_out else layout_held(figure):
            _save_vector(figure, path, kind, options)
        return problems_of(figure, options)
    drawing = _drawing(figure, options)
    if lay_out and scale == 1 and has_layout_engine(figure):
        drawing.lay_out()
    crop = drawing.find_crop()
    if scale == 1:
        recording = drawing.record(crop)
        _write_raster(recording.paint(), path, kind, drawing.dpi, options)
        return problems_in(recording)
    width, height = drawing.canvas_size(crop)
    twin = _drawing(figure, {**options, "dpi": scale * drawing.dpi})
    # The picture is anchored at its lower left, so a fraction of a pixel is left over at the top.
    pixels = twin.record(crop).paint()[-scale * height :, : scale * width]
    _write_raster(pixels, path, kind, twin.dpi, options)
    return []


def problems_in(recording: Recorder) -> list[str]:
    blank = ["it is blank: its axes are empty"] if is_blank(recording) else []
    return [*map(str, overhangs(recording)), *blank]


def problems_of(figure: Figure, savefig_kwargs: Mapping[str, Any]) -> list[str]:
    """The problems of a figure that was saved in a vector format, as far as Agg can tell."""
    recording = _inspect(figure, savefig_kwargs)
    return problems_in(recording) if recording else []


def cut_off_text(figure: Figure, savefig_kwargs: Mapping[str, Any] | None = None) -> list[str]:
    """A message for each text that `savefig` would cut off at an edge."""
    drawing = _drawing(figure, savefig_kwargs or {})
    if has_layout_engine(figure):
        drawing.lay_out()
    return [str(overhang) for overhang in overhangs(drawing.record(drawing.find_crop()))]


def vanishing_ink(figure: Figure, savefig_kwargs: Mapping[str, Any] | None = None) -> list[str]:
    """A message for each artist that cannot be told from what is behind it."""
    recording = _inspect(figure, savefig_kwargs or {})
    return list(InkCheck().inspect(recording).values()) if recording else []


def _drawing(figure: Figure, options: Mapping[str, Any]) -> Drawing:
    return Drawing(figure, options, shared_cache(figure, options.get("dpi")))


def _inspect(figure: Figure, options: Mapping[str, Any]) -> Recorder | None:
    """Record a draw with no warnings or callbacks, so that the script does not notice it.

    Returns None if Agg cannot draw the figure, as with PGF's macros.
    """
    # The dpi of a vector file says nothing of its size on a page.
    drawing = _drawing(figure, {**options, "dpi": "figure"})
    # `catch_warnings` would make Python forget which warnings it has already printed.
    with (
        swapped(warnings, filters=[("ignore", None, Warning, None, 0)]),
        figure.canvas.callbacks.blocked(),
    ):
        try:
            return drawing.record(drawing.find_crop())
        except Exception:
            return None


def _write_raster(
    pixels: Pixels, path: Path, kind: str, dpi: float, options: Mapping[str, Any]
) -> None:
    if kind in ("png", "webp"):
        write_still(pixels, path, dpi=dpi)
        return
    # As in `savefig`, a format without transparency shows white through it.
    with mpl.rc_context({"savefig.facecolor": "white"}):
        kind = {"jpg": "jpeg", "tif": "tiff"}.get(kind, kind)
        imsave(
            path, pixels, format=kind, origin="upper", dpi=dpi, pil_kwargs=options.get("pil_kwargs")
        )


def _save_vector(figure: Figure, path: Path, kind: str, options: Mapping[str, Any]) -> None:
    options = {**options, "format": kind}
    options.pop("pil_kwargs", None)
    if kind in NO_DATE:
        options["metadata"] = {**NO_DATE[kind], **(options.get("metadata") or {})}
    if kind != "svg":
        savefig(figure, path, **options)
        return
    file = io.StringIO()
    savefig(figure, file, **options)
    path.write_bytes(with_own_ids(file.getvalue(), figure).encode())
