"""Choose the files that a folder needs to become a project."""

import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from figmake.build.snakefile import SNAKEFILE
from figmake.errors import FigmakeError
from figmake.project.layout import SCENES
from figmake.publish.merge_drivers import ATTRIBUTE_FILES, OPT_IN
from figmake.starter.adoption import scene_paths, scene_source
from figmake.starter.requirements import figmake_line, requirements_text, shareable_source
from figmake.starter.survey import survey

_HERE = Path(__file__).parent
# Stored without their dot, so that git does not obey them here.
_DOTTED = ("gitignore", "gitattributes", "github")
# pyproject.toml copies the same parts of the repository into the wheel.
_HMC_PARTS = (
    "Snakefile",
    "config.yaml",
    "streams.json",
    "matplotlibrc",
    "scenes",
    "scripts",
    "articles",
)


@dataclass
class Plan:
    files: dict[str, bytes]  # by path below the project's root
    remarks: dict[str, str] = field(default_factory=dict)  # on any path, written or not
    advice: list[str] = field(default_factory=list)
    modules: set[str] = field(default_factory=set)  # the libraries that its scripts import
    extras: str = ""  # of figmake, in brackets


def plan_project(root: Path, example: str | None = None) -> Plan:
    plan = EXAMPLES[example](root) if example else _own_project(root)
    source = shareable_source()
    plan.files = {
        "Snakefile": SNAKEFILE.encode(),
        "config.yaml": (_HERE / "files/config.yaml").read_bytes(),
        "requirements.txt": requirements_text(source, plan.extras, plan.modules).encode(),
        **_dotted_files(),
        **plan.files,
    }
    if _has(root, ".gitattributes", lacking=OPT_IN):
        plan.files[ATTRIBUTE_FILES[1]] = plan.files[".gitattributes"].replace(b"assets/", b"")
    if _has(root, "Snakefile", lacking=b"figmake"):
        plan.advice.append(f"Your Snakefile needs these lines to build the scenes:\n\n{SNAKEFILE}")
    if _has(root, "requirements.txt", lacking=b"figmake"):
        line = figmake_line(source, plan.extras)
        plan.advice.append(f"For CI, add this to requirements.txt: {line}")
    elif source is None and not (root / "requirements.txt").exists():
        plan.advice.append(
            "Before you use CI, fill in figmake's address in requirements.txt: "
            "this copy did not come from one that others can reach."
        )
    return plan


def _dotted_files() -> dict[str, bytes]:
    """CI gets this Python, since the pinned libraries may not exist for an older one."""
    python = f'python-version: "{sysconfig.get_python_version()}"'.encode()
    return {
        f".{name}": content.replace(b'python-version: "3.11"', python)
        for name, content in _read(_HERE / "files", _DOTTED).items()
    }


def _own_project(root: Path) -> Plan:
    if any((root / SCENES).glob("*.py")):
        return Plan({})
    found = survey(root)
    if not found.scripts:
        plan = Plan(_read(_HERE / "sample", ["."]))
        if found.left_alone:
            plan.advice.append("None of the Python files here shows or saves a figure to adopt.")
        return plan
    plan = Plan({})
    for scene, script in scene_paths(found.scripts).items():
        plan.files[scene] = scene_source(script, root).encode()
        plan.remarks[scene] = f"runs {script.path.relative_to(root).as_posix()}, which is unchanged"
        plan.modules |= script.libraries
    for path, reason in found.left_alone.items():
        plan.remarks[path.relative_to(root).as_posix()] = reason
    plan.advice.append(f"A build runs each of those scripts. To drop one, delete it in {SCENES}/.")
    return plan


def _hmc_project(root: Path) -> Plan:
    # An editable install has no copy, and lies in the repository itself.
    folder = _HERE / "hmc" if (_HERE / "hmc").is_dir() else _HERE.parents[2]
    plan = Plan(_read(folder, _HMC_PARTS), modules={"emcee"}, extras="[hmc]")
    begun = any((root / name).exists() for name in plan.files if name.startswith(SCENES))
    if not begun and _has(root, "config.yaml", lacking=plan.files["config.yaml"]):
        raise FigmakeError(
            f"{root} has a config.yaml of its own, and the example needs another. "
            "Name a new folder: figmake init hmc --example hmc"
        )
    if find_spec("emcee") is None:
        plan.advice.append("This example needs figmake's `hmc` extra. Add it: pip install emcee")
    return plan


EXAMPLES = {"hmc": _hmc_project}


def _has(root: Path, name: str, *, lacking: bytes) -> bool:
    return (root / name).is_file() and lacking not in (root / name).read_bytes()


def _read(folder: Path, parts: Iterable[str]) -> dict[str, bytes]:
    """The files at or below these paths, without the bytecode that installers add."""
    paths = (
        path for part in parts for path in (folder / part, *sorted((folder / part).rglob("*")))
    )
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and path.parent.name != "__pycache__"
    }
