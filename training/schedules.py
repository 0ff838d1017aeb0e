"""How boldly to learn: from nothing, or further, from weights that already track."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Schedule:
    """`noise` on the actions and the KL `divergence` of an update are at a run's start and end.

    An update learns from at least so many `rollouts`, for so many `epochs` of at least so many
    `batches`. The rates are Adam's, and the estimator's is at its peak.
    """

    noise: tuple[float, float]
    divergence: tuple[float, float]
    rollouts: int
    epochs: int
    batches: int
    estimator_rate: float
    critic_rate: float
    gain_rate: float

    def at(self, share: float) -> tuple[float, float]:
        """The noise and the divergence, `share` of the way through."""
        noise, divergence = (np.interp(share, [0, 1], e) for e in (self.noise, self.divergence))
        return float(noise), float(divergence)


FRESH = Schedule((0.3, 0.14), (0.04, 0.01), 1, 3, 4, 2e-3, 5e-4, 3e-3)
# In a fresh run's small batches and long strides, a good policy forgets as much as it learns.
REFINING = Schedule((0.15, 0.12), (0.015, 0.004), 4, 2, 8, 8e-4, 3e-4, 5e-4)
