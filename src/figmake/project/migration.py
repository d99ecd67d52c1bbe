"""Read a record of format 1 as one of format 2."""

from typing import Any

from figmake.project.files import is_log_name

UNKNOWN = "unknown"  # the hash of an output that format 1 only named


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """Convert a record of format 1, which is told by its list of written files.

    The result has no checksum, which marks it as migrated.
    """
    if not isinstance(data.get("written"), list):
        return data
    inputs = dict(data["inputs"])
    if not data["assets"] and not _may_draw_other_numbers(data):
        inputs.pop("library:figmake", None)
    written = {path: UNKNOWN for path in data["written"] if not is_log_name(path)}
    return data | {"inputs": inputs, "written": written}


def _may_draw_other_numbers(data: dict[str, Any]) -> bool:
    """Whether the step may now draw other random numbers than when its record was made.

    0.1.0 seeded workers, and libraries that make generators of their own, in another way.
    """
    inputs = data["inputs"]
    libraries = {key for key in inputs if key.startswith("library:") and inputs[key] != "absent"}
    has_others = libraries - {"library:figmake", "library:numpy", "library:python"}
    may_have_workers = "inputs" in data["settings"]
    is_affected = "random:" in inputs and bool(has_others or may_have_workers)
    return is_affected and inputs.get("library:figmake") == "0.1.0"
