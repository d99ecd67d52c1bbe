"""Derive where each step of a sequence starts, as if they shared one generator in that order."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from figmake.build.building import build
from figmake.build.session import Outcome
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.streams import STREAMS_FILE, write_states


def derive_states(project: Project, listener: Callable[[Outcome], object] | None = None) -> None:
    if not project.config.sequences:
        raise FigmakeError(
            f"{project.config.file} has no `sequences:`, so there is nothing to derive."
        )
    states: dict[str, dict[str, Any]] = {}
    project = replace(project, config=replace(project.config, states=states))
    for sequence in project.config.sequences:
        state = dict(np.random.default_rng(project.config.seed).bit_generator.state)
        for name in sequence:
            states[name] = state
            outcome = build(project, [name], force=[name], listener=listener).outcomes[name]
            if not outcome.ok:
                raise FigmakeError(f"'{name}' did not build, so {STREAMS_FILE} stays as it was.")
            state = outcome.generator_state or state
    write_states(project.root / STREAMS_FILE, project.config)
