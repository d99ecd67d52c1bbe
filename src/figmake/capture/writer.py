"""`anim.save(path, writer="figmake")`: figmake's drawing and encoding in any script or notebook."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from matplotlib import animation, rc_context
from matplotlib.figure import Figure

from figmake.errors import FigmakeError
from figmake.patching import Patches
from figmake.supported import require_supported_matplotlib

FORMAT_BY_SUFFIX = {".gif": "gif", ".webp": "webp", ".mp4": "mp4", ".m4v": "mp4", "": "frames"}


@animation.writers.register("figmake")
class FigmakeWriter(animation.AbstractMovieWriter):
    """Writes GIF, WebP or MP4 as the path's suffix says, or a folder of PNGs if it has none."""

    def __init__(self, fps: float = 5, *, verify: bool = False, **ignored: object) -> None:
        super().__init__(fps)  # type: ignore[arg-type]
        self._verify = verify

    @classmethod
    def isAvailable(cls) -> bool:
        return True

    def _supports_transparency(self) -> bool:
        return FORMAT_BY_SUFFIX.get(Path(self.outfile).suffix.lower()) != "mp4"

    def setup(self, fig: Figure, outfile: str | Path, dpi: float | None = None) -> None:
        require_supported_matplotlib()
        from figmake.capture.playback import (
            animations_being_saved,
            frame_duration_ms,
            prepare_to_save,
        )
        from figmake.encode import AnimationEncoder, check_limits

        self._duration_ms = frame_duration_ms(self.fps)
        path = Path(outfile)
        if path.suffix.lower() not in FORMAT_BY_SUFFIX:
            raise FigmakeError(f"Cannot write {path.name}: end its name in .gif, .webp or .mp4.")
        path.parent.mkdir(parents=True, exist_ok=True)
        super().setup(fig, path, dpi)
        self._renderer: Any = None
        with Patches() as stack:
            playback = prepare_to_save(animations_being_saved(), None, warnings.warn, stack)
            width, height = self.frame_size
            check_limits(width=width, height=height, frames=playback.length or 1)
            self._encoder = stack.enter_context(
                AnimationEncoder(
                    {FORMAT_BY_SUFFIX[path.suffix.lower()]: path},
                    loop=playback.loop,
                    repeat_delay_ms=playback.repeat_delay_ms,
                )
            )
            self._open = stack.pop_all()

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        from figmake.render import FrameRenderer

        if self._renderer is None:
            self._renderer = self._open.enter_context(
                FrameRenderer(
                    self.fig, dpi=self.dpi, savefig_kwargs=savefig_kwargs, verify=self._verify
                )
            )
        frame = self._renderer.draw()
        self._encoder.add(frame.pixels, self._duration_ms, frame.changed)

    def finish(self) -> None:
        self._open.close()

    @contextmanager
    def saving(
        self, fig: Figure, outfile: str | Path, dpi: float | None, *arguments: Any, **options: Any
    ) -> Iterator[Self]:
        """Write a movie. Unlike matplotlib's, this keeps the old file if the script fails."""
        self.setup(fig, outfile, dpi)
        with self._open, rc_context({"savefig.bbox": None}):
            yield self
