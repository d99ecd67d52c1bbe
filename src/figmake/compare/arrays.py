"""Tell whether arrays differ by more than rounding, without having both at hand."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figmake.project.manifest import RESIDUE

_BLOCK = 1 << 18
_DECIMALS = 9


def rounded_digest(arrays: Mapping[str, NDArray[Any]]) -> str:
    """A digest that is the same for arrays that differ only by rounding, for use in a clone.

    Floats count by their signs, and through weighted sums of their logarithms, so that a small
    element counts as much as a large one. All else is exact.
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
    weights, sums, exact = np.random.default_rng(0), np.zeros(2), hashlib.sha256()
    for start in range(0, numbers.size, _BLOCK):
        block = numbers[start : start + _BLOCK].astype(float)
        block[(abs(block) <= RESIDUE) & (block.clip(-1, 1) * 2**60 % 1 == 0)] = 0
        is_ordinary = np.isfinite(block) & (block != 0)
        kinds = np.sign(np.nan_to_num(block)) * (1 + np.isinf(block)) + 3 * np.isnan(block)
        exact.update(kinds.astype(np.int8).tobytes())
        logarithms = np.log(abs(np.where(is_ordinary, block, 1)))
        sums += ((weights.random((2, block.size)) - 0.5) * logarithms).sum(axis=1)
    rounded = np.round(sums / max(numbers.size, 1) ** 0.5, _DECIMALS) + 0.0
    return f"{rounded.tolist()} {exact.hexdigest()}"
