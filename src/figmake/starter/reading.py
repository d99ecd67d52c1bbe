"""What a script or notebook would do if it ran, as far as reading it and its helpers can tell."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.discovery import is_notebook
from figmake.project.notebooks import read_cells
from figmake.trace.spellings import spell, written_texts

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time |(?:[\w, ]+= *)?(?:%+\w|!).*|[\w.?]+\?[ \t]*$)")
_RUNS = "__run__"  # what `%run` becomes
_PYTHON_CELL = re.compile(r"\s*%%(?:time|timeit|capture|prun)\b.*")
_RUN = re.compile(r"""%run +(?:-\w+ +)*["']?([^\s"']+?)(?:\.py|\.ipynb)?["']?(?:\s|$)""")


@dataclass(frozen=True)
class Code:
    path: Path
    is_notebook: bool
    helpers: frozenset[Path]
    runs: frozenset[Path]  # those of them that it runs with `%run`
    libraries: frozenset[str]  # the outside modules that it or its helpers import
    names: frozenset[str]  # of the functions, attributes and variables that it may reach
    texts: frozenset[str]  # with * for what is not spelt out
    written: frozenset[str]  # those of them that it gives to something that writes
    obstacle: str | None  # why it cannot run by itself


def read_code(path: Path, root: Path) -> Code | None:
    """Analyse a script or notebook with its helpers. None if it cannot be read as Python."""
    if (tree := _parse(path)) is None:
        return None
    trees, libraries = _with_helpers(path, root)
    runs = frozenset(_run_files(path, tree)) & trees.keys()
    whole = ast.Module([*tree.body, *(one for file in runs for one in trees[file].body)], [])
    nodes = _reached(whole, list(trees.values()))
    names = {
        node.id if isinstance(node, ast.Name) else node.attr
        for node in nodes
        if isinstance(node, ast.Name | ast.Attribute)
    }
    spelt = spell([node for one in trees.values() for node in ast.walk(one)])
    texts = {spelt[node] for node in nodes if node in spelt}
    written = set(written_texts(nodes, spelt))
    helpers = frozenset(trees) - {path}
    return Code(
        path,
        is_notebook(path),
        helpers,
        frozenset(runs),
        libraries,
        frozenset(names),
        frozenset(texts),
        frozenset(written),
        _obstacle(tree),
    )


def forget_files() -> None:
    _parse.cache_clear()


@cache
def _parse(path: Path) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            if not is_notebook(path):
                return ast.parse(path.read_bytes())
            cells = read_cells(path, path.read_bytes())
            return ast.Module([one for cell in cells for one in _statements(cell.source)], [])
    except (SyntaxError, ValueError, OSError, RecursionError, FigmakeError):
        return None


def _without_magic(found: re.Match[str]) -> str:
    statement = "import matplotlib" if re.search("%(pylab|matplotlib)", found[0]) else "pass"
    if run := _RUN.search(found[0]):
        statement = f"{_RUNS}({run[1]!r})"
    return found[1] + ("" if found[0].endswith("%time ") else statement)


def _statements(cell: str) -> list[ast.stmt]:
    """A cell's statements, or none if it does not parse, as IPython may still accept it."""
    cell = cell[header.end() :] if (header := _PYTHON_CELL.match(cell)) else cell
    for source in () if cell.startswith("%%") else (cell, _MAGIC.sub(_without_magic, cell)):
        with suppress(SyntaxError):
            return ast.parse(source.strip()).body
    return []


def _run_files(path: Path, tree: ast.Module) -> Iterator[Path]:
    for node in tree.body:
        match node:
            case ast.Expr(ast.Call(ast.Name(name), [ast.Constant(str(stem))])) if name == _RUNS:
                files = (path.parent / f"{stem}{suffix}" for suffix in (".py", ".ipynb"))
                yield from (Path(os.path.normpath(file)) for file in files if file.is_file())


def _imports(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Each dotted name that may be a module, and the number of dots before it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield f"{node.module or ''}.{alias.name}".lstrip("."), node.level


def _with_helpers(script: Path, root: Path) -> tuple[dict[Path, ast.Module], frozenset[str]]:
    """The script with all local modules that it imports, and the libraries that they import."""
    trees: dict[Path, ast.Module] = {}
    libraries = set()
    waiting = [script]
    while waiting:
        path = waiting.pop()
        if path in trees or (tree := _parse(path)) is None:
            continue
        trees[path] = tree
        waiting += _run_files(path, tree)
        for name, level in _imports(tree):
            # A script may put a folder above it on its path, or the project may be installed.
            above = [*(up for up in script.parents if up.is_relative_to(root)), root / "src"]
            folders = path.parents[level - 1 : level] if level else above
            local = [file for folder in folders for file in _module_files(folder, name)]
            waiting += local
            if not local and not level:
                libraries.add(name.partition(".")[0])
    return trees, frozenset(libraries - sys.stdlib_module_names)


def _module_files(folder: Path, dotted_name: str) -> Iterator[Path]:
    for part in dotted_name.split("."):
        yield from filter(Path.is_file, (folder / f"{part}.py", folder / part / "__init__.py"))
        folder /= part


def _reached(script: ast.Module, trees: list[ast.Module]) -> list[ast.AST]:
    """What running the script may get to, following functions, classes and constants by name."""
    definitions: dict[str, list[ast.AST]] = {}
    for tree in trees:
        for node in tree.body:
            if isinstance(node, _DEFINITIONS):
                definitions.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.Assign) and tree is not script:
                definitions.setdefault(getattr(node.targets[0], "id", ""), []).append(node)
    nodes: list[ast.AST] = []
    waiting: list[ast.AST] = [node for node in script.body if not isinstance(node, _DEFINITIONS)]
    while waiting:
        nodes += (parts := list(ast.walk(waiting.pop())))
        for part in parts:
            if isinstance(part, ast.Name | ast.Attribute):
                waiting += definitions.pop(part.id if isinstance(part, ast.Name) else part.attr, [])
    return nodes


def _obstacle(tree: ast.Module) -> str | None:
    nodes = list(ast.walk(tree))
    if any(level for _, level in _imports(tree)):
        return "is part of a package"
    contexts = {
        type(node.ctx) for node in nodes if isinstance(node, ast.Name) and node.id == "snakemake"
    }
    if contexts == {ast.Load} and "snakemake" not in (name for name, _ in _imports(tree)):
        return "is run by a rule of your Snakefile"
    counts_arguments = any(
        isinstance(node, ast.Try) or "len(sys.argv" in _text(node) for node in nodes
    )
    for node in nodes:
        if _is_required_argument(node) or (
            re.fullmatch(r"sys.argv\[[1-9]\]", _text(node)) and not counts_arguments
        ):
            return "needs arguments"
    return None


def _text(node: ast.AST) -> str:
    is_short = (
        isinstance(node, ast.Subscript) or getattr(getattr(node, "func", None), "id", "") == "len"
    )
    return ast.unparse(node) if is_short else ""


def _is_required_argument(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(_, "add_argument"), [ast.Constant(str(name)), *_], keywords):
            options = {one.arg: getattr(one.value, "value", None) for one in keywords}
            is_positional = name[0] != "-" and options.get("nargs") not in ("?", "*")
            return is_positional or options.get("required") is True
    return False
