"""The integrated autocorrelation time: how many draws of a chain make one independent draw.

The estimator is that of Sokal (1997), "Monte Carlo methods in statistical mechanics", as emcee 3
implements it.
"""

import numpy as np

from mcmc.spaces import Array

# emcee's defaults: sum lags up to 5 τ, and trust the answer when the chain is 50 τ long.
WINDOW, TRUSTED_LENGTH = 5, 50


def autocorrelation_times(positions: Array) -> Array:
    """τ of each column, in draws."""
    return np.array([autocorrelation_time(series) for series in positions.T])


def autocorrelation_time(series: Array) -> float:
    """The value of `emcee.autocorr.integrated_time`, in an eighth of its time.

    emcee transforms complex numbers and finds every lag, though a trusted estimate reads only the
    first tenth of them. Chains that are too short for that go to emcee, which warns about them.
    """
    lags = len(series) * WINDOW // TRUSTED_LENGTH + 1
    padded_length = 1 << (len(series) + lags - 1).bit_length()
    centred = series.copy()
    centred -= centred.mean()
    spectrum = np.fft.rfft(centred, padded_length)
    covariances = np.fft.irfft(spectrum * spectrum.conj(), padded_length)[:lags]
    estimates = 2 * np.cumsum(covariances / covariances[0]) - 1
    windows = np.flatnonzero(np.arange(lags) >= WINDOW * estimates)
    if len(windows):
        return float(estimates[windows[0]])
    from emcee.autocorr import integrated_time  # late, since emcee can take a second to load

    return float(integrated_time(series, WINDOW, TRUSTED_LENGTH, quiet=True)[0])


def relative_error(tau: float, draws: int) -> float:
    """The standard error of an estimated τ as a share of it, by Sokal's formula."""
    return float(np.sqrt(2 * (2 * WINDOW * tau + 1) / draws))
