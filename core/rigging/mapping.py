"""Give bones their roles: by name first, then by structure."""

from collections.abc import Mapping

import numpy as np
from numpy.linalg import norm

from ..motion.character import SIDES
from .names import match_names
from .roles import ARM, LEG_ROLES, ROLES
from .skeleton import Skeleton
from .structure import find_legs, find_upper_body

_LONGEST = 4.0  # Heights, from the nose to the tip of the tail.


def assign_roles(skeleton: Skeleton, chosen: Mapping[str, int]) -> dict[str, int]:
    """Bones by role, for the roles that can be filled. `chosen` are the user's, and stand."""
    if not skeleton.names:
        return {}
    found = (match_names(skeleton) or find_legs(skeleton)) | dict(chosen)
    if all(role in found for role in LEG_ROLES):
        found = _with_upper_body(skeleton, found)
        hips = chosen.get("hips", _hips(skeleton, found))
        found |= {"hips": hips} if hips >= 0 else {}
    return {role: found[role] for role in ROLES if role in found}


def is_creature(skeleton: Skeleton) -> bool:
    """Legs that are named as such, or else legs under a head. Two hanging ropes are not enough."""
    if len(skeleton.names) <= len(LEG_ROLES):
        return False
    if match_names(skeleton):
        return True
    *plan, height = np.ptp(skeleton.heads, axis=0)
    return max(plan) < _LONGEST * height and "head" in assign_roles(skeleton, {})


def _with_upper_body(skeleton: Skeleton, found: dict[str, int]) -> dict[str, int]:
    wanted = {"head", *(f"{side}_{part}" for side in SIDES for part in ARM)}
    if wanted <= found.keys():
        return found
    guessed = find_upper_body(skeleton, found["left_thigh"], found["right_thigh"])
    return {role: bone for role, bone in guessed.items() if bone not in found.values()} | found


def _hips(skeleton: Skeleton, found: dict[str, int]) -> int:
    """The bone that carries both thighs and the spine, whatever it is called."""
    carried = [found[role] for role in ("left_thigh", "right_thigh", "head") if role in found]
    fork, named = skeleton.fork(carried), found.get("hips")
    if named is None:
        return fork if fork >= 0 else skeleton.fork(carried[:2])
    if fork < 0:
        return named
    # In a control rig, constraints join the limbs to the hips, and they fork only at the root.
    left, right, knee = skeleton.heads[
        [found["left_thigh"], found["right_thigh"], found["left_shin"]]
    ]
    return fork if norm(skeleton.heads[fork] - (left + right) / 2) < norm(knee - left) else named
