"""make for the figures of technical writing.

A script needs none of this. These functions are for one that wants more.
"""

import os

from figmake.api import colors, markup, params, quantity, record, results, rng, show, store, table
from figmake.importing import when_imported

__all__ = [
    "RULES",
    "colors",
    "markup",
    "params",
    "quantity",
    "record",
    "results",
    "rng",
    "show",
    "store",
    "table",
]

RULES = os.path.join(os.path.dirname(__file__), "rules", "rules.smk")
"""The Snakemake module that a project's Snakefile uses."""


def _offer_writer(_: object) -> None:
    import figmake.capture.writer  # noqa: F401 (it registers itself)


when_imported("matplotlib.animation", _offer_writer)
