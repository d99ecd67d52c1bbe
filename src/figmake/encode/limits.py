"""The largest animation that figmake accepts."""

from figmake.errors import FigmakeError

MAX_SIDE = 8192
MAX_FRAMES = 100_000


def check_limits(*, width: int = 1, height: int = 1, frames: int = 1) -> None:
    """Refuse a frame size or count past the limits. Give whichever is known, as early as it is."""
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise FigmakeError(
            f"A frame of {width:,} x {height:,} pixels is outside the limit of 1 to {MAX_SIDE:,} "
            "pixels a side. Change the figure's size or dpi."
        )
    if frames > MAX_FRAMES:
        raise FigmakeError(
            f"{frames:,} frames are past the limit of {MAX_FRAMES:,}. "
            "Draw fewer, or stop early with --max-frames."
        )


def beyond_players(width: int, height: int, delay_ms: float) -> str | None:
    """A warning for an MP4 past H.264's level 5.2, whose limits are in blocks of 16 x 16 pixels."""
    across, down, rate = -(-width // 16), -(-height // 16), 1000 / max(delay_ms, 8)
    if across * down <= 36_864 and max(across, down) <= 543 and across * down * rate <= 2_073_600:
        return None
    return (
        f"An MP4 of {width:,} x {height:,} pixels at {rate:.0f} frames a second is beyond H.264 "
        "level 5.2, so many phones and browsers will not play it. Lower the dpi or the rate."
    )
