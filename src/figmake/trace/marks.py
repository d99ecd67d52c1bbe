"""What stands in place of an input's fingerprint when the input changed during the run."""

EDITED = "edited while the step ran"
UNSURE = "changed while the step ran"  # if that happens again, the step itself does it
OWN = "changed by the step"  # to be taken once its figures have been collected
