"""The largest step that keeps HMC's acceptance on target, as the dimension grows.

Beskos, Pillai, Roberts, Sanz-Serna and Stuart (2013), "Optimal tuning of the hybrid Monte Carlo
algorithm", Bernoulli 19, 1501, predict that it falls as the fourth root of the dimension.
"""

import math

import figmake
from mcmc.oscillator import ExactStarts

SCALED = figmake.markup(r"$\varepsilon\,d^{1/4}$")
settings, rng = figmake.params(), figmake.rng()


def largest_step(starts: ExactStarts) -> float:
    low, high = settings.search_between
    for _ in range(settings.bisections):
        middle = 0.5 * (low + high)
        acceptance = starts.acceptance(middle, math.ceil(settings.path_length / middle))
        low, high = (middle, high) if acceptance >= settings.acceptance else (low, middle)
    return float(low)


rows = []
for dimension in settings.dimensions:
    step = largest_step(ExactStarts(settings.starts, dimension, rng))
    scaled_step = step * dimension**0.25
    figmake.record(**{f"d{dimension}": {"step": step, "scaled_step": scaled_step}})
    rows.append({"Dimensions d": dimension, "Largest step ε": step, SCALED: scaled_step})

figmake.record(
    settings=settings,
    hmc_shrinks=rows[0]["Largest step ε"] / rows[-1]["Largest step ε"],
    walk_shrinks=math.sqrt(settings.dimensions[-1] / settings.dimensions[0]),
)
figmake.table("summary", rows, {"Dimensions d": ",", "Largest step ε": ".3f", SCALED: ".2f"})
