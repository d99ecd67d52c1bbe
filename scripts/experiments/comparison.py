"""One sampler at a fixed cost, warm-up included, judged by its error against the known truth."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import figmake
from mcmc.chain import Kernel, run_chain
from mcmc.gaussian import Gaussian
from mcmc.hamiltonian import Hamiltonian
from mcmc.hmc import HMC
from mcmc.nuts import NUTS
from mcmc.random_walk import random_walk
from mcmc.spaces import Array
from mcmc.warm_up import warm_up

settings = figmake.params()
Generator = np.random.Generator


def after_warm_up(positions: Array) -> Array:
    return positions[int(settings.warm_up_share * len(positions)) :]


def by_walk(target: Gaussian, start: Array, rng: Generator, case: Any) -> Array:
    walk = random_walk(
        target, start, rng, step_size=target.best_walk_step(), proposals=case.evaluations
    )
    return after_warm_up(walk.positions)


def by_stretch(target: Gaussian, start: Array, rng: Generator, case: Any) -> Array:
    from mcmc.stretch import stretch_ensemble  # only this member should wait for emcee

    walkers = settings.stretch.walkers_per_dimension * start.size
    starts = start + settings.stretch.scatter * rng.standard_normal((walkers, start.size))
    positions = stretch_ensemble(target, starts, rng, sweeps=case.evaluations // walkers)
    return after_warm_up(positions).reshape(-1, start.size)


def by_gradients(
    target: Gaussian, start: Array, rng: Generator, case: Any, *, nuts: bool, mass: bool
) -> Array:
    system = Hamiltonian(target)
    kernel: Kernel = NUTS(system, **settings.nuts) if nuts else HMC(system, **case.hmc)
    tuning = int(settings.warm_up_share * case.evaluations)
    start = warm_up(
        kernel,
        start,
        rng,
        gradients=tuning,
        target_acceptance=settings.target_acceptance,
        mass_windows=settings.mass_windows if mass else (),
    )
    return run_chain(kernel, start, rng, gradients=case.evaluations - tuning).positions


class Sampler(NamedTuple):
    label: str
    draw: Callable[[Gaussian, Array, Generator, Any], Array]
    uses_gradients: bool = True


SAMPLERS = {
    "walk": Sampler("Random walk", by_walk, uses_gradients=False),
    "stretch": Sampler("Stretch move", by_stretch, uses_gradients=False),
    "hmc": Sampler("HMC", partial(by_gradients, nuts=False, mass=False)),
    "nuts": Sampler("NUTS", partial(by_gradients, nuts=True, mass=False)),
    "nuts_mass": Sampler("NUTS + mass matrix", partial(by_gradients, nuts=True, mass=True)),
}


def worth(target: Gaussian, draws: Array) -> float:
    """How many independent draws would miss the true means and variances by as much.

    From n of those, the mean of a standard normal has variance 1 / n and its mean square 2 / n.
    """
    standardised = target.standardise(draws)
    errors = [standardised.mean(axis=0), (np.mean(standardised**2, axis=0) - 1) / np.sqrt(2)]
    return float(1 / np.mean(np.square(errors)))


case, sampler = settings.case, SAMPLERS[settings.sampler]
target, shared = (
    Gaussian(case.dimension, settings.correlation),
    np.random.default_rng(settings.start_seed),
)
worths = [
    worth(target, sampler.draw(target, target.draw(shared), rng, case))
    for rng in figmake.rng().spawn(settings.seeds)
]
low, median, high = np.percentile(worths, [0, 50, 100])
figmake.store(worths=worths)
figmake.record(low=low, median=median, high=high, settings=settings)
figmake.record(label=sampler.label, uses_gradients=sampler.uses_gradients)
