"""A new project's `requirements.txt`: figmake itself, and the libraries that shape its pictures."""

import json
from collections.abc import Collection
from importlib import metadata
from urllib.parse import urlsplit

_SHAPE_THE_PICTURES = ("matplotlib", "numpy", "pillow")
_PLACEHOLDER = "git+https://HOST/OWNER/figmake@COMMIT"


def shareable_source() -> str | None:
    """Where this figmake was installed from, less any credentials; None if that is private.

    figmake is not on PyPI, where its bare name would find nothing or someone else's package.
    """
    origin = json.loads(metadata.distribution("figmake").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    # A query may be a token, without which the address is of no use.
    if url.scheme == "file" or url.hostname in (None, "localhost", "127.0.0.1", "::1") or url.query:
        return None
    user = "git@" if url.scheme == "ssh" and url.username == "git" else ""
    source = f"{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}"
    if checkout := origin.get("vcs_info"):
        source = f"{checkout['vcs']}+{source}@{checkout['commit_id']}"
    return source + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def figmake_line(source: str | None, extras: str) -> str:
    return f"figmake{extras} @ {source or _PLACEHOLDER}"


def requirements_text(source: str | None, extras: str, modules: Collection[str]) -> str:
    """The text of requirements.txt, which pins those of `modules` that are installed."""
    providers = metadata.packages_distributions() if modules else {}
    names = {name.lower() for module in modules for name in providers.get(module, [])}
    names = (names | set(_SHAPE_THE_PICTURES)) - {"figmake"}
    lines = [figmake_line(source, extras)]
    if source is None:
        lines = ["# For CI and co-authors, say where figmake comes from:", f"# {lines[0]}"]
    lines += ["", "# Committed pictures depend on these versions."]
    lines += [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names)]
    return "\n".join(lines) + "\n"
