"""Whether an animation that is being shown is about to be saved."""

import ast
from contextlib import suppress

from figmake.capture.source import (
    calls_in,
    statements_around,
    tree_of,
)
from figmake.user_code import user_frames

_SAVES = {"save", "to_jshtml", "to_html5_video"}


def is_about_to_be_saved(animation: object) -> bool:
    """Whether a later statement of a running function is sure to call its `save`."""
    for frame in user_frames():
        variables = {**frame.f_globals, **frame.f_locals}
        for node in [*reversed(statements_around(frame)), tree_of(frame.f_code.co_filename)]:
            for block in (getattr(node, name, []) for name in ("body", "orelse")):
                is_running = isinstance(block, list) and any(
                    s in statements_around(frame) for s in block
                )
                later = [s for s in block if s.lineno > frame.f_lineno] if is_running else []
                if _saves(later, animation, variables):
                    return True
            if isinstance(node, ast.FunctionDef):
                break
    return False


def _saves(statements: list[ast.stmt], animation: object, variables: dict[str, object]) -> bool:
    for statement in statements:
        match statement:
            case ast.If(test, body, otherwise):
                fails = _value_of(ast.UnaryOp(ast.Not(), test), variables)
                branch = {False: body, True: otherwise}.get(fails, [])  # type: ignore[call-overload]
                if _saves(branch, animation, variables):
                    return True
            case ast.With(body=body) | ast.Try(body=body) if _saves(body, animation, variables):
                return True
            case ast.Expr() | ast.Assign():
                for node in ast.walk(statement):
                    is_save = isinstance(node, ast.Attribute) and node.attr in _SAVES
                    if is_save and _value_of(node.value, variables) is animation:  # type: ignore[attr-defined]
                        return True
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                variables.pop(node.id, None)
    return False


def _value_of(node: ast.expr, variables: dict[str, object]) -> object:
    """Evaluate an expression, or return `...` if that fails or would call the script's code."""
    is_plain = calls_in(node) <= {"len"} and not any(
        type(n) is ast.NamedExpr for n in ast.walk(node)
    )
    with suppress(Exception):
        return eval(ast.unparse(node), dict(variables)) if is_plain else ...
    return ...
