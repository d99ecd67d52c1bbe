"""How often HMC accepts on a standard Gaussian, without running a chain.

There every coordinate is the same harmonic oscillator, and a roll moves it by one 2 × 2 matrix.
The energy error of any roll then follows from a start's sums of q², qp and p².
"""

import numpy as np

from mcmc.gaussian import Gaussian
from mcmc.hamiltonian import Hamiltonian
from mcmc.spaces import Array
from mcmc.superposition import unit_rolls

OSCILLATOR = Hamiltonian(Gaussian(1))


class ExactStarts:
    """Independent draws of position and momentum, ready to be rolled at any step size."""

    def __init__(self, count: int, dimension: int, rng: np.random.Generator) -> None:
        starts = rng.standard_normal((2, count, dimension)).swapaxes(0, 1)
        # Not `@`: past the stability limit, huge terms cancel and magnify how each BLAS rounds.
        self._products: Array = np.einsum("nid,njd->ijn", starts, starts, order="C")

    def energy_errors(self, step_size: float, steps: int) -> Array:
        ends = unit_rolls(OSCILLATOR, step_size, steps)
        matrix = np.hstack([[end.position, end.momentum] for end in ends])
        change = 0.5 * (np.einsum("ki,kj->ij", matrix, matrix) - np.eye(2))
        return np.asarray(np.einsum("ijn,ij->n", self._products, change))

    def acceptance(self, step_size: float, steps: int) -> float:
        """The mean probability that such a roll is accepted."""
        return float(np.exp(np.minimum(0, -self.energy_errors(step_size, steps))).mean())
