"""Put a clip's own footfalls on ground that moves, each where the last one's has carried it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...contacts.contact import Contact
from ...contacts.footholds import rest_feet, sound_places
from ...errors import SurefootError, place
from ...kinematics.joint_limits import max_step
from ...kinematics.sole import Sole
from ...motion.rotations import forward_of, length, on_slope
from ...terrain.ground import Ground, bearer_of
from ...terrain.scene import Scene
from ..nearest import nearest_footsteps
from .conveyors import LEVEL
from .trip import Mount

_NUDGES = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, 5, 6]) * 0.07  # Leg lengths ahead, in turn.
_RUBBING = 0.006  # Leg lengths under a sole within which a thing touches it.
_LONGEST = 2.0  # s of a stance that are looked at.


def carried_footsteps(
    footfalls: Sequence[Contact], soles: Sequence[Sole], scene: Scene, size: float
) -> tuple[list[Contact], list[Mount]]:
    """On the stage, with the mount of each."""
    places = np.array([step.position for step in footfalls])
    ground = Ground(scene, np.array([step.lands for step in footfalls]))
    if not ground.tops(places[:, None], np.full(len(places), np.inf))[1].any():
        return nearest_footsteps(footfalls, soles, scene.still, size), [Mount()] * len(places)
    footsteps, mounts, level = list[Contact](), [Mount()], places[0, 2]
    for step in footfalls:
        time, sole = max(step.lands, 0), soles[step.side]
        stage = mounts[-1].onto(None, time)
        wanted, heading = np.append(step.position[:2], level)[None], np.array([step.heading])
        terrain = stage.terrain(scene.near(stage.placed.put(wanted), size).at(time))
        wanted[0, 2] = terrain.height(wanted, level + max_step(size))[0]
        if not wanted[0, 2] > level - max_step(size) and footsteps:
            raise SurefootError(
                f"There is no ground at {place(stage.placed.put(step.position))} when the clip "
                f"steps there, {time:.1f} s in. Retime what moves, or move the character."
            )
        tries = []
        for nudge in _NUDGES:
            nudged = wanted + nudge * size * forward_of(heading)
            at = sound_places(terrain, sole, nudged, heading, size, anyhow=bool(nudge))
            (hold,) = rest_feet(terrain, sole, step.side, at, heading, size)
            bearer = bearer_of(scene, stage.placed.put(hold.position), time, LEVEL * size)
            tries.append((hold.held(step.lands, step.lifts), replace(stage, bearer=bearer)))
            if _is_undisturbed(*tries[-1], sole, scene, size):
                del tries[:-1]
                break
        footsteps.append(tries[0][0])
        mounts.append(tries[0][1])
        level = footsteps[-1].position[2]
    return footsteps, mounts[1:]


def _is_undisturbed(step: Contact, mount: Mount, sole: Sole, scene: Scene, size: float) -> bool:
    """Whether all that a sole touches goes its way: no comb plate, and no tread that rises."""
    times = np.linspace(mount.time, min(step.lifts, mount.time + _LONGEST), 3)
    along = on_slope(step.heading, step.normal)[:, 1] * sole.half_length
    points = mount.motion.to_world((step.position + np.outer([-1, 0, 1], along))[None], times)
    ground = Ground(scene, times)
    heights, bearers = ground.tops(points, points[:, 1, 2] + max_step(size))
    for number in np.unique(bearers[heights > points[..., 2] - _RUBBING * size]):
        other = Mount(bearer=ground.bearers[number], time=mount.time).motion
        if length(other.to_world(points[:1], times) - points).max() > 2 * _RUBBING * size:
            return False
    return bool(np.isfinite(heights[:, 1]).all())
