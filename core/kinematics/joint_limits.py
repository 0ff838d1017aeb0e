"""How far a person's joints go, and how high a leg steps."""

import numpy as np

REACH = 0.9995  # Share of a limb's length. At 1 its bend has no plane, and snaps.
STRAIGHT_KNEE = np.radians(8)  # As people stand. A straighter one snaps, at the least change.
SOFT_KNEE = np.radians(14)  # As people land, where no clip says otherwise.
TOES_BEND = np.radians(62)  # At push-off; beyond it the toes roll onto their tips.
ANKLE_BEARING = np.radians(30)  # Toes up, under the body's weight: people reach 28 on stairs.
ANKLE_FREE = np.radians(18)  # Toes up, in a swing: people reach 10 to 22.
KNEE_BEND = np.radians(135)  # Beyond this the calf presses on the thigh.
HIGH_STEP = 0.53  # Leg lengths: 0.45 m for an adult, who takes it without hands.
_SCRAMBLE = 0.85  # Leg lengths that a short leg manages, with both feet to a tread.
_ORDINARY_RISER = 0.22  # m: the highest that building codes allow.


def max_step(size: float) -> float:
    """The highest step, in metres, for legs of this length."""
    return max(HIGH_STEP * size, min(_ORDINARY_RISER, _SCRAMBLE * size))
