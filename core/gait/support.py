"""Where planted legs hold the pelvis, seen from the side.

A point in that plane is a complex number, ahead + up * 1j, so that a product turns it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats
from ..kinematics.sole import Sole
from ..motion.rotations import stacked
from ..motion.signals import ease

Points = NDArray[np.complexfloating]

_HARMONICS = 3  # Of a stride, in a change to the angles. More would change their shape.
_GIVE = 0.25  # The leg lengths of misfit that cost as much as a change of one radian.
_EVEN = 0.25  # How much a surge of the pelvis counts, beside a misfit between the legs.
_ROLLING = np.radians(15)  # A foot that is tipped this far may tip further. A flat one stays so.
_SETTLING = 0.05  # s over which the pelvis passes from one leg's care to the other's.


@dataclass(frozen=True)
class Support:
    """Arrays are (2, frames), for the left leg and the right, over one lap of a cycle.

    `phases` count strides. `bases` are the footprints less the hips' places in the pelvis, from a
    root that goes evenly from step to step. `slope` is the ground's.
    """

    thighs: Floats
    shins: Floats
    soles: tuple[Sole, Sole]
    phases: Floats
    toe_off: float
    bases: Points
    slope: float

    def fitted(self, angles: Floats) -> Floats:
        """The nearest `angles` at which both legs, in double support, hold one even pelvis.

        They are the thigh's, the knee's and the foot's pitch: (3, 2, frames). The studies' people
        had other proportions than this character has.
        """
        down = self.phases % 1 <= self.toe_off
        both = np.flatnonzero(down.all(0))
        turns = 2 * np.pi * self.phases[..., None] * np.arange(1, _HARMONICS + 1)
        waves = np.concatenate([np.sin(turns), np.cos(turns), np.ones_like(turns[..., :1])], -1)
        freedom = np.array([waves, waves, waves * ease(-angles[2, ..., None] / _ROLLING)])
        size, held = (self.thighs + self.shins).mean(), self._held(angles)
        slopes = [
            (self._held(angles + 1e-4 * axis[:, None, None]) - held) / 1e-4 for axis in np.eye(3)
        ]
        by_wave = np.array(slopes)[..., None] * freedom
        rows = np.hstack(list(by_wave[:, 0, both] - by_wave[:, 1, both])) / size
        misfit = (held[0] - held[1])[both] / size
        # The studies' small errors would add up to a lurch on every step, which nobody has.
        surging, surge = np.hstack(list(by_wave[:, down].real)), held[down].real
        surging, surge = (_EVEN * (each - each.mean(0)) / size for each in (surging, surge))
        rows = np.vstack([rows.real, rows.imag, surging])
        misfit = np.concatenate([misfit.real, misfit.imag, surge])
        ridge = _GIVE**2 * down.shape[1] / 16 * np.eye(rows.shape[1])
        change = np.linalg.solve(rows.T @ rows + ridge, -rows.T @ misfit).reshape(3, 1, 1, -1)
        return angles + (freedom * change).sum(-1)

    def pelvis(self, angles: Floats, fps: float) -> Floats:
        """(frames, 3), from the root. Through a flight it goes straight."""
        bearing = np.sin(np.pi * np.minimum(self.phases % 1 / self.toe_off, 1)).clip(0)
        frames, total = np.arange(bearing.shape[1]), bearing.sum(0)
        down = total > 1e-6
        held = (bearing * self._held(angles)).sum(0)[down] / total[down]
        track = np.interp(frames, frames[down], held, period=len(frames))
        track = stacked(0 * track.real, track.real, track.imag)
        return gaussian_filter1d(track, _SETTLING * fps, 0, mode="wrap")

    def to_ankle(self, angles: Floats) -> Points:
        """From each hip."""
        thigh, knee, _ = angles
        return -1j * (self.thighs * np.exp(1j * thigh) + self.shins * np.exp(1j * (thigh - knee)))

    def _held(self, angles: Floats) -> Points:
        pairs = zip(self.soles, angles[2], strict=True)
        ankles = np.array([sole.rolled_ankle(pitch, np.array(np.inf)) for sole, pitch in pairs])
        return self.bases + ankles @ [0, 1, 1j] * np.exp(1j * self.slope) - self.to_ankle(angles)
