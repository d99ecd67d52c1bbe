"""The config entries that make steps of existing scripts, which stay where they are."""

import json
import re
from pathlib import Path

from figmake.project.discovery import EXPERIMENTS, SCENES, scripts_in
from figmake.starter.survey import Survey, working_folder


def step_names(found: Survey, root: Path) -> dict[Path, str]:
    """Each script's step name: that of its file, with its folders too where that is taken."""
    lying = scripts_in(root, EXPERIMENTS) | scripts_in(root, SCENES)
    names = {root / path: name for name, path in lying.items()}
    taken = {name.casefold() for name in lying}  # some file systems ignore case
    for path in (
        code.path for code in [*found.scenes, *found.experiments] if code.path not in names
    ):
        name, folders = path.stem, list(path.relative_to(root).parts[:-1])
        while (name := re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", name)).casefold() in taken:
            name = f"{folders.pop()}-{name}" if folders else f"{name}-2"
        taken.add(name.casefold())
        names[path] = name
    return names


def config_entries(found: Survey, root: Path) -> str:
    names = step_names(found, root)
    lines = []
    for kind, codes in {"scenes": found.scenes, "experiments": found.experiments}.items():
        lines.append(f"{kind}:")
        for code in (code for code in codes if code.path.parent != root / SCENES):
            folder = working_folder(code, root)
            is_usual = folder == (code.path.parent if code.is_notebook else root)
            needs = ", ".join(
                dict.fromkeys(_yaml(names[one]) for one in found.needs.get(code.path, ()))
            )
            inputs = ", ".join(map(_yaml, found.inputs.get(code.path, ())))
            keys = {
                "script": _yaml(code.path.relative_to(root).as_posix()),
                "folder": not is_usual and _yaml(folder.relative_to(root).as_posix()),
                "needs": needs and f"[{needs}]",
                "inputs": inputs and f"[{inputs}]",
                "in_place": kind == "scenes" and "true",
            }
            lines += [
                f"  {_yaml(names[code.path])}:",
                *(f"    {k}: {v}" for k, v in keys.items() if v),
            ]
        # By where they lie, all of these would be steps.
        wanted = {code.path for code in codes} | (found.plotting if kind == "scenes" else set())
        lying = scripts_in(root, SCENES if kind == "scenes" else EXPERIMENTS).items()
        lines += [
            f"  {_yaml(name)}: {{skip: true}}" for name, path in lying if root / path not in wanted
        ]
        lines.append("")
    rules = (
        f"\n# Its rules make the scenes' `inputs`.\nrules: {found.rules}\n" if found.rules else ""
    )
    return "\n".join(lines[:-1]).removesuffix("\n\nexperiments:") + f"\n{rules}"


def _yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z][\w./-]*", text) and text.lower() not in (
        "null",
        "true",
        "false",
        "yes",
        "no",
        "on",
        "off",
    )
    return text if is_plain else json.dumps(text, ensure_ascii=False)
