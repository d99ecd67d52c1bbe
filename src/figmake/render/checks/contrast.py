"""Whether a reader can tell one colour from another."""

from typing import Any

import numpy as np

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
# Contrast ratios as in WCAG, where 1 is none. A ratio shows less on a dark ground than on a light
# one: black on dark grey is lost at 1.3, while a pale rule on white is plain at 1.15.
_LEAST_ON_DARK = 1.5
_LEAST_ON_LIGHT = 1.08
_LEAST_FOR_WORDS = 1.3
_DARK = 0.18
# A difference of hue, on a scale of 0 to 1, that shows by itself, as yellow does on white.
_LEAST_HUE = 0.2


def luminance(rgb: Any) -> Any:
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ _LUMINANCE


def is_dark(rgb: Any) -> Any:
    return luminance(rgb) < _DARK


def stands_out(ink: Any, ground: Any, *, words: bool = False) -> Any:
    """Whether `ink` can be seen on `ground`. Colours are RGB from 0 to 1, along the last axis."""
    ratio = (luminance(ink) + 0.05) / (luminance(ground) + 0.05)
    on_light = _LEAST_FOR_WORDS if words else _LEAST_ON_LIGHT
    least = np.where(is_dark(ground), _LEAST_ON_DARK, on_light)
    return (np.maximum(ratio, 1 / ratio) >= least) | (np.ptp(ink - ground, axis=-1) >= _LEAST_HUE)
