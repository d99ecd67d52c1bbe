"""Where a step's stored arrays lie: in `.figmake/arrays/`, or committed."""

from pathlib import Path

from figmake.project.layout import Project
from figmake.project.records import Record


def committed_arrays(project: Project, name: str) -> str:
    """The path from the root at which a step's arrays are committed."""
    return project.output_name(f".arrays/{name}.npz")


def arrays_path(project: Project, recorded: str, actual: str) -> Path:
    """The path in `.figmake/arrays/` for arrays with the SHA-256 `actual`.

    That differs from `recorded`, the record's, if the arrays differ by rounding.
    """
    stem = recorded if actual == recorded else f"{recorded}.{actual}"
    return project.cache / "arrays" / f"{stem}.npz"


def array_files(project: Project, name: str, record: Record) -> dict[Path, str]:
    """The files that may hold a step's arrays, best first, each with the SHA-256 it must have."""
    if not record.arrays:
        return {}
    files = {arrays_path(project, record.arrays, record.arrays): record.arrays}
    if digest := record.written.get(committed_arrays(project, name)):
        files = {project.root / committed_arrays(project, name): digest} | files
    stand_ins = sorted((project.cache / "arrays").glob(f"{record.arrays}.*.npz"))
    files |= {path: path.stem.partition(".")[2] for path in stand_ins}
    return {path: digest for path, digest in files.items() if path.is_file()}


def find_arrays(project: Project, name: str, record: Record) -> Path | None:
    return next(iter(array_files(project, name, record)), None)
