"""Stored arrays, as an .npz file whose bytes depend on nothing but the arrays."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figmake.errors import FigmakeError
from figmake.run import frames

_PART = "//"  # between the name of a data frame and that of one of its arrays


def to_arrays(name: str, value: Any) -> dict[str, NDArray[Any]]:
    if frames.is_frame(value):
        parts = frames.take_apart(name, value)
        return {f"{name}{_PART}{key}": array for key, array in parts.items()}
    array: NDArray[Any] = np.array(value, order="C")
    if array.dtype.hasobject:
        raise FigmakeError(f"'{name}' is not an array of numbers or text, so it cannot be stored.")
    if np.ma.is_masked(value):
        raise FigmakeError(f"'{name}' has a mask, which would be lost. Store `.filled(np.nan)`.")
    return {name: array}


def write_arrays(arrays: Mapping[str, NDArray[Any]], path: Path) -> None:
    # np.savez takes names as keywords, so it cannot store one called "file".
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_arrays(path: Path) -> dict[str, Any]:
    with np.load(path) as archive:
        stored, ending = {name: archive[name][()] for name in archive.files}, _PART + frames.LAYOUT
    for name in [key.removesuffix(ending) for key in stored if key.endswith(ending)]:
        keys = [key for key in stored if key.rpartition(_PART)[0] == name]
        stored[name] = frames.put_together({k.rpartition(_PART)[2]: stored.pop(k) for k in keys})
    return stored
