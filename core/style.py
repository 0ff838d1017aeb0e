"""A few controls, in an animator's words. The defaults leave the walk as the artist made it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """Each is a factor on what Surefoot would do by itself.

    `speed` is shared evenly between stride and cadence. `foot_lift` scales the clearance in a
    swing, `lean` the lean into a climb, `stance_width` the distance between the feet,
    `head_steadiness` how far the head may resist the waist, and `roll` how far the toes lead on
    stairs. `gaze` scales the head's looks, `arm_swing` the arms' and `variation` how strides
    differ.
    """

    speed: float = 1.0
    foot_lift: float = 1.0
    lean: float = 1.0
    stance_width: float = 1.0
    head_steadiness: float = 1.0
    roll: float = 1.0
    gaze: float = 1.0
    arm_swing: float = 1.0
    variation: float = 1.0
