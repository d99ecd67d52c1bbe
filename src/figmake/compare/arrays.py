"""Tell whether arrays differ by more than rounding, without having both at hand."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figmake.project.manifest import RESIDUE

_BLOCK = 1 << 18


def rounded_digest(arrays: Mapping[str, NDArray[Any]]) -> str:
    """The same for arrays that differ only by rounding, so that they can be compared in a clone.

    Floats count through a few weighted sums, to 9 digits of the array's size. All else is exact.
    """
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(repr([name, array.dtype.str, array.shape]).encode())
        if array.dtype.kind in "fc":
            parts = np.ascontiguousarray(array).reshape(-1).view(array.real.dtype)
            digest.update(_rounded_sums(parts).encode())
        else:
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _rounded_sums(numbers: NDArray[Any]) -> str:
    blocks = [numbers[start : start + _BLOCK] for start in range(0, numbers.size, _BLOCK)]
    largest = max((abs(block[np.isfinite(block)]).max(initial=0) for block in blocks), default=0)
    weights, sums, squares = np.random.default_rng(0), np.zeros(2), 0.0
    others = hashlib.sha256()
    for block in blocks:
        is_finite = np.isfinite(block)
        others.update(
            is_finite.tobytes() + np.nan_to_num(block[~is_finite]).astype(float).tobytes()
        )
        finite = np.where(is_finite, block, 0).astype(float)
        finite[(abs(finite) <= RESIDUE) & (finite.clip(-1, 1) * 2**60 % 1 == 0)] = 0
        finite /= float(largest) or 1
        sums += ((weights.random((2, finite.size)) - 0.5) * finite).sum(axis=1)
        squares += (finite * finite).sum()
    size = squares**0.5
    # The factor keeps round numbers away from where rounding turns.
    scale = f"{size * float(largest) / np.pi:.8e}"
    return f"{scale} {(np.round(sums / (size or 1), 9) + 0.0).tolist()} {others.hexdigest()}"
