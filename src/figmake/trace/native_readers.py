"""Trace libraries that open files in C or Rust, where Python cannot see it.

Without this, `unseen.py` would depend on all that the code spells out. A listed function tells
which of those files is meant, also if its name is computed, and whether it is written.
"""

import glob
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import filter as matching
from functools import partial
from typing import Any

from figmake.capture.file_events import ACCESS
from figmake.importing import when_imported
from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import unobserved

# By module, the functions and classes whose first path-like argument is a file that they open.
READERS = {
    "av": ["open"],
    "cv2": ["imread", "VideoCapture"],
    "duckdb": ["connect", "read_*", "from_parquet", "from_csv_auto"],
    "fiona": ["open"],
    "fitsio.fitslib": ["FITS"],
    "h5py": ["File"],
    "lxml.etree": ["parse"],
    "netCDF4": ["Dataset", "MFDataset"],
    "polars": ["read_*", "scan_*"],
    "pyarrow": ["memory_map", "OSFile", "input_stream"],
    "pyarrow.csv": ["read_csv", "open_csv"],
    "pyarrow.dataset": ["dataset", "parquet_dataset"],
    "pyarrow.feather": ["read_table"],
    "pyarrow.ipc": ["RecordBatch*Reader"],
    "pyarrow.json": ["read_json", "open_json"],
    "pyarrow.orc": ["ORCFile"],
    "pyarrow.parquet": ["ParquetFile", "ParquetDataset"],
    "pyogrio": ["read_*"],
    "rasterio": ["open"],
    "soundfile": ["SoundFile"],
    "tables": ["File"],
}
_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
_WRITING = r"[wxa][-bs+]?|r\+"
_LONGEST_PATH = 4096


def watch(trace: Trace) -> None:
    for module, patterns in READERS.items():
        when_imported(module, partial(_listen_to, trace, patterns, partial(_opens, trace)))


def note_source(trace: Trace, source: str) -> None:
    """Depend on a file, on all files below a folder, or on all that match a pattern."""
    with unobserved():
        is_pattern = glob.has_magic(source) and not os.path.exists(source)
        paths = trace.fingerprints.matches(source) if is_pattern else [source]
        kinds = {path: "tree" if os.path.isdir(path) else "file" for path in paths}
    if is_pattern:
        trace.read("glob", source)
    for path, kind in kinds.items():
        sys.audit(ACCESS, "read", path)  # another step may be writing it
        trace.read(kind, path, how="compiled")
        if path.lower().endswith(".shp"):
            for part in _SHAPEFILE_PARTS:
                trace.read("file", path[:-4] + part)


def _listen_to(trace: Trace, patterns: list[str], listener: Any, owner: Any) -> None:
    for name in {name for pattern in patterns for name in matching(dir(owner), pattern)}:
        listen(trace.patches, owner, name, listener)


def _opens(trace: Trace, *arguments: Any, **options: Any) -> None:
    given = [*arguments, *options.values()]
    sources = next((found for argument in given if (found := list(_texts(argument)))), [])
    modes = {mode[0] for mode in given if isinstance(mode, str) and re.fullmatch(_WRITING, mode)}
    for source in filter(trace.concerns, sources):
        if re.match(r"(?!file:)\w\w+://", source):
            trace.lost_track("opens a connection")
        elif source != ":memory:" and len(source) < _LONGEST_PATH:
            if modes.isdisjoint("wx"):
                note_source(trace, source.removeprefix("file://"))
            if modes:
                sys.audit(ACCESS, "write", source)


def _texts(argument: Any) -> Iterator[str]:
    if isinstance(argument, str | os.PathLike):
        yield os.fsdecode(argument)
    elif isinstance(argument, list | tuple):
        for item in argument:
            yield from _texts(item)
