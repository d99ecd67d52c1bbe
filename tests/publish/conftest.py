import pytest

from figmake import markup, quantity
from support.publishing import HOSTILE, Publication


@pytest.fixture
def publication(tmp_path):
    """Values under `ess`, the table `ess.rates` and the still `orbit`."""
    return (
        Publication(tmp_path)
        .values("ess", ratio=168.4321, big=3.2e22, shift=-0.25, text=HOSTILE)
        .table("ess.rates", ["sampler", "rate"], [["walk", 0.234], ["HMC", 0.8]], ["", ".0%"])
        .picture("orbit", alt="An orbit")
    )


@pytest.fixture
def gallery(publication):
    """Adds a still, an animation and an awkward name, with every variant."""
    variants = {"themes": ("light", "dark"), "retina": True}
    return (
        publication.picture("still", "png", "svg", "pdf", alt=HOSTILE, caption=HOSTILE, **variants)
        .picture("roll", "gif", "poster.png", "poster.svg", "poster.pdf", alt="Rolls", **variants)
        .picture("é {a}, 5% #1 & b_c", alt="Odd", caption="By {ess.ratio:.0f}")
        .table("ess.words", ["a | b"], [[HOSTILE], ["[first]"]])
    )


@pytest.fixture
def science(gallery):
    """Adds quantities and mathematics under `k`, and a figure with a formula in its caption."""
    return (
        gallery.values(
            "k",
            K=quantity(3.2149, 0.4123, "km/s"),
            skew=quantity(1.234e-7, (2e-9, 3.1e-9), "m²"),
            law=markup(r"$\sigma = \sqrt{|x|}$ at most"),
            xs=[1.5, -2.25],
        )
        .table("k.fits", [markup(r"$\varepsilon d^{1/4}$"), "K"], [[1.36, quantity(5, (1, 2))]])
        .picture("fit", alt="A fit", caption=r"With $K = {k.K}$, for \$5 *flat*", markup=True)
    )
