"""What a script can ask for, and what it can publish."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.animation import Animation
    from numpy.random import Generator

    from figmake.run.context import Context
    from figmake.run.values import Namespace


def _context() -> Context:
    from figmake.run.context import current

    return current()


def params() -> Namespace:
    """This step's `params` from the config: `params().step_size` or `params()["step_size"]`."""
    return _context().params


def rng() -> Generator:
    """This step's seeded generator. Every call returns the same one."""
    return _context().randomness.generator()


def results(step: str) -> Namespace:
    """The arrays and values of a step that this one `needs`."""
    return _context().results(step)


def colors() -> Namespace:
    """The named colours of the theme that is being drawn, such as `colors().ink`."""
    return _context().colors()


def record(**values: Any) -> None:
    """Publish values: `record(ratio=1.5, walk={"tau": 7})` gives STEP.ratio and STEP.walk.tau."""
    _context().record(values)


def table(name: str, rows: Any, formats: Mapping[Any, str] | None = None) -> None:
    """Publish the table STEP.name. `formats` maps headings to format specifications.

    `rows` is a data frame, a dict of columns, or a list of dicts from heading to value.
    """
    _context().table(name, rows, formats or {})


def quantity(value: Any, error: Any = None, unit: Any = None) -> Any:
    """A number with its error and unit, for `record` and `table`; for an array, a list of them.

    As in matplotlib's `errorbar`, an asymmetric error is the pair (below, above).
    """
    from figmake.run import quantities

    return quantities.quantity(value, error, unit)


def markup(text: str) -> Any:
    """Mark a value, unit or heading in which `$...$` is mathematics and `[@key]` a citation."""
    from figmake.run.quantities import Markup

    return Markup(text)


def store(**arrays: Any) -> None:
    """Keep arrays, data frames, or dicts of them, for the steps that call `results` on this one."""
    _context().store(arrays)


def show(animation: Animation) -> None:
    """Play an animation in a live notebook's cell, as a GIF. Elsewhere it is like `plt.show`."""
    from figmake.capture.inline import show_inline

    show_inline(animation)
