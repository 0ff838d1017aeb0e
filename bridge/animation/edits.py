"""Whether the artist has done anything to a result since it was baked."""

import numpy as np
from bpy.types import Action, FCurve

from ..tags import FINGERPRINT, NAME, PREFIX
from .actions import HAS_SLOTS, curves_to_read
from .keys import ALIGNED, fingerprint, group_of
from .sampling import BEZIER, interpolations, key_field

_PLATEAU = 0.005  # Share of a curve's range within which two keys are level.


def is_untouched(result: Action) -> bool:
    curves = curves_to_read(result)
    if result.get(NAME) != result.name or _is_dressed_up(result) or any(map(_is_marked, curves)):
        return False
    stored, now = result.get(FINGERPRINT), fingerprint(result)
    # The fingerprints of 0.1 say nothing of handles.
    return stored == now or (stored == now.partition(":")[0] and all(map(_is_as_fitted, curves)))


def _is_dressed_up(result: Action) -> bool:
    """Whether it has anything that a bake never gives one."""
    return bool(
        result.pose_markers
        or result.use_frame_range
        or result.use_cyclic
        or result.asset_data
        or not all(key.startswith(PREFIX) for key in result.keys())  # noqa: SIM118
        or (HAS_SLOTS and len(result.slots) != 1)
    )


def _is_marked(curve: FCurve) -> bool:
    group = curve.group
    return bool(
        curve.lock
        or curve.color_mode == "CUSTOM"
        or (group.name if group else "") != group_of(curve.data_path)
        or (group and (group.mute or group.lock))
        or key_field(curve, "type", 1, np.uint8).any()
    )


def _is_as_fitted(curve: FCurve) -> bool:
    """Thinning leaves aligned handles, each a third of the way to the next key."""
    if BEZIER not in interpolations(curve):
        return True
    kinds = [key_field(curve, f"handle_{side}_type", 1, np.uint8) for side in ("left", "right")]
    keys, left, right = (
        key_field(curve, name, 2) for name in ("co", "handle_left", "handle_right")
    )
    thirds = np.pad(np.diff(keys[:, 0]), 1, mode="edge") / 3
    before, after = (keys - left).T, (right - keys).T
    slack = 8 * np.spacing(np.abs([left, right]).max((0, 1)))
    arriving, leaving = before[1] / thirds[:-1], after[1] / thirds[1:]
    # A fitted tangent can be dead flat on a plateau or a peak, but not between two rises or falls.
    rises = np.diff(keys[:, 1])
    ways = np.sign(rises) * (np.abs(rises) > _PLATEAU * np.ptp(keys[:, 1]) + slack[1])
    is_flattened = (leaving[1:-1] == 0) & (ways[:-1] * ways[1:] > 0)
    return bool(
        (np.array(kinds) == ALIGNED).all()
        and np.abs([before[0] - thirds[:-1], after[0] - thirds[1:]]).max() <= slack[0]
        and np.allclose(arriving, leaving, rtol=3 * slack[0], atol=10 * slack[1])
        and not is_flattened.any()
    )
