"""Choose the files that a folder needs to become a project."""

import re
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from figmake.build.snakefile import SNAKEFILE
from figmake.errors import FigmakeError
from figmake.project.discovery import CONFIG_FILES, SCENES, config_file, scripts_in
from figmake.project.validation import read_config
from figmake.publish.merge_drivers import OPT_IN
from figmake.starter.adoption import config_entries, step_names
from figmake.starter.requirements import figmake_line, requirements_text, shareable_source
from figmake.starter.survey import survey

_HERE = Path(__file__).parent
_EMPTY_CONFIG = _HERE / "files/config.yaml"
_OTHER_ASSETS = "figmake-output"  # where assets/ has the author's own files
_NO_WORK = re.compile(r"(?i)\..*|(readme|licen[sc]e|copying)(\..*)?|venv|env")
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
    adopted: dict[str, str] = field(default_factory=dict)  # what each script has become
    remarks: dict[str, str] = field(default_factory=dict)  # why each other one was left alone
    advice: list[str] = field(default_factory=list)
    modules: set[str] = field(default_factory=set)  # the libraries that its scripts import
    assets: str = "assets"
    extras: str = ""  # of figmake, in brackets


def plan_project(root: Path, example: str | None = None) -> Plan:
    plan = EXAMPLES[example](root) if example else _own_project(root)
    source = shareable_source()
    plan.files = {
        **({} if (root / "workflow/Snakefile").exists() else {"Snakefile": SNAKEFILE.encode()}),
        **(
            {}
            if plan.files.keys() & CONFIG_FILES
            else {_config_name(root): _EMPTY_CONFIG.read_bytes()}
        ),
        "requirements.txt": requirements_text(source, plan.extras, plan.modules).encode(),
        **_dotted_files(plan.assets),
        **plan.files,
    }
    if _has(root, ".gitattributes", lacking=OPT_IN):
        inner = plan.files[".gitattributes"].replace(f"{plan.assets}/".encode(), b"")
        plan.files[f"{plan.assets}/.gitattributes"] = inner
    if _has(root, "requirements.txt", lacking=b"figmake"):
        line = figmake_line(source, plan.extras)
        plan.advice.append(f"For CI, add this to requirements.txt: {line}")
    elif source is None and not (root / "requirements.txt").exists():
        plan.advice.append(
            "Before you use CI, fill in figmake's address in requirements.txt: "
            "this copy did not come from one that others can reach."
        )
    return plan


def _dotted_files(assets: str) -> dict[str, bytes]:
    """The dotfiles for git and CI.

    CI gets this Python's version, since the pinned libraries may not exist for an older one.
    """
    python = f'python-version: "{sysconfig.get_python_version()}"'.encode()
    return {
        f".{name}": content.replace(b'python-version: "3.11"', python).replace(
            b"assets/", f"{assets}/".encode()
        )
        for name, content in _read(_HERE / "files", _DOTTED).items()
    }


def _config_name(root: Path) -> str:
    """The config's file name: figmake.yaml if a config.yaml here is something else's."""
    is_foreign = (root / "config.yaml").exists() and not _is_project(root)
    return CONFIG_FILES[0] if is_foreign else config_file(root).name


def _is_project(root: Path) -> bool:
    config = config_file(root)
    has_our_keys = config.is_file() and re.search(rb"(?m)^scenes:|figmake", config.read_bytes())
    return bool(
        has_our_keys
        or (config.is_file() and scripts_in(root, SCENES) and _is_readable(root))
        or (root / "assets/.records").is_dir()
        or config.name == CONFIG_FILES[0]
    )


def _is_readable(root: Path) -> bool:
    with suppress(FigmakeError):
        return bool(read_config(root))
    return False


def _own_project(root: Path) -> Plan:
    if _is_project(root):
        with suppress(FigmakeError):
            return Plan({}, assets=read_config(root)[0].assets)
        return Plan({})
    if all(_NO_WORK.fullmatch(path.name) for path in root.glob("*") if _holds_work(path)):
        return Plan(_read(_HERE / "sample", ["."]))
    found = survey(root)
    config = _EMPTY_CONFIG.read_text().removesuffix("scenes:\n") + config_entries(found, root)
    assets = _OTHER_ASSETS if any((root / "assets").glob("*")) else "assets"
    config += f"\n# The output folder.\nassets: {assets}\n" * (assets != "assets")
    plan = Plan({_config_name(root): config.encode()}, assets=assets)
    codes = [*found.scenes, *found.experiments]
    names = step_names(found, root)
    for code in codes:
        kind = "scene" if code in found.scenes else "experiment"
        plan.adopted[code.path.relative_to(root).as_posix()] = f"the {kind} {names[code.path]}"
        plan.modules |= code.libraries
    plan.remarks = {
        path.relative_to(root).as_posix(): why for path, why in found.left_alone.items()
    }
    if any(code.is_notebook for code in codes):
        plan.extras = "[notebook]"
        plan.modules.add("IPython")
    if missing := sorted(name for name in plan.modules if not _is_installed(name)):
        plan.advice.append(f"They import what is not installed here: {', '.join(missing)}.")
    plan.advice.append(
        f"A build runs each of those, and it writes what it would under Python, so commit "
        f"your work first. To drop one, delete its entry in {_config_name(root)}."
        if codes
        else f"Nothing here shows or saves a figure. Put a script in {SCENES}/."
    )
    return plan


def _holds_work(path: Path) -> bool:
    if path.is_dir():
        return any(path.iterdir())
    return not (
        path.name == "Snakefile"
        and path.is_file()
        and path.read_text(errors="replace") == SNAKEFILE
    )


def _is_installed(module: str) -> bool:
    with suppress(ImportError, ValueError):
        return find_spec(module) is not None
    return False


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
