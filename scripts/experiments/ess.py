"""Effective samples per evaluation: a random walk against HMC on the correlated Gaussian."""

import numpy as np

import figmake
from mcmc.autocorrelation import autocorrelation_times, relative_error
from mcmc.chain import run_chain
from mcmc.gaussian import Gaussian
from mcmc.hamiltonian import Hamiltonian
from mcmc.hmc import HMC
from mcmc.random_walk import random_walk
from mcmc.spaces import Array
from mcmc.superposition import superposed_leapfrog

settings, rng = figmake.params(), figmake.rng()
target = Gaussian(**settings.target)
followed = settings.coordinate - 1


def rms_z(positions: Array) -> float:
    """Near 1 if the effective sample sizes are honest.

    Along the principal axes the coordinates are independent with a true mean of 0, so each sample
    mean over its claimed standard error is one standard normal number.
    """
    standardised = target.standardise(positions)
    effective_samples = len(positions) / autocorrelation_times(standardised)
    return float(np.sqrt(np.mean(standardised.mean(axis=0) ** 2 * effective_samples)))


def summarise(positions: Array, acceptance: float, evaluations: int) -> dict[str, float]:
    taus = autocorrelation_times(positions) * evaluations / len(positions)
    tau_in_draws = taus[followed] * len(positions) / evaluations
    return {
        "relative_error": relative_error(tau_in_draws, len(positions)),
        "acceptance": acceptance,
        "run_over_tau": evaluations / taus.max(),
        "tau": taus[followed],
        "per_10k": 10_000 / taus[followed],
        "worst_per_10k": 10_000 / taus.max(),
        "rms_z": rms_z(positions),
    }


start = target.draw(rng)
walk = random_walk(target, start, rng, step_size=target.best_walk_step(), **settings.walk)
kernel = HMC(Hamiltonian(target), **settings.hmc, integrator=superposed_leapfrog)
chain = run_chain(kernel, start, rng, iterations=settings.rolls)
by_walk = summarise(walk.positions, walk.acceptance, settings.walk.proposals)
by_hmc = summarise(chain.positions, chain.acceptance, chain.work[-1])
ratio = by_hmc["per_10k"] / by_walk["per_10k"]
ratio_error = ratio * np.hypot(by_walk["relative_error"], by_hmc["relative_error"])

figmake.record(
    settings=settings,
    walk=by_walk,
    hmc=by_hmc,
    ratio=ratio,
    advantage=figmake.quantity(ratio, ratio_error),
    worst_ratio=by_hmc["worst_per_10k"] / by_walk["worst_per_10k"],
)

walk_work = settings.walk.thin * np.arange(1, len(walk.positions) + 1)
for name, positions, work in (
    ("walk", walk.positions, walk_work),
    ("hmc", chain.positions, chain.work),
):
    shown = work <= settings.shown
    figmake.store(**{name: {"work": work[shown], "trace": positions[shown, followed]}})

columns = {
    "acceptance": ("Acceptance", ".3f"),
    "tau": ("τ, evaluations", ",.1f"),
    "per_10k": ("ESS per 10,000", ".3g"),
    "worst_per_10k": ("Worst ESS per 10,000", ".3g"),
    "run_over_tau": ("Run length in worst τ", ",.0f"),
    "rms_z": ("RMS z", ".2f"),
}
figmake.table(
    "summary",
    [
        {"Sampler": sampler} | {heading: summary[key] for key, (heading, _) in columns.items()}
        for sampler, summary in (("Random walk", by_walk), ("HMC", by_hmc))
    ],
    dict(columns.values()),
)
