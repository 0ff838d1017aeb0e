"""Put a clip's own footfalls on ground that moves, each where the last one's has carried it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...contacts.contact import Contact
from ...contacts.footholds import rest_feet, sound_places
from ...errors import SurefootError, place
from ...kinematics.joint_limits import max_step
from ...kinematics.sole import Sole
from ...terrain.ground import Ground, bearer_of
from ...terrain.scene import Scene
from ..nearest import nearest_footsteps
from .conveyors import LEVEL
from .trip import Mount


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
        at = sound_places(terrain, sole, wanted, heading, size)
        (hold,) = rest_feet(terrain, sole, step.side, at, heading, size)
        bearer = bearer_of(scene, stage.placed.put(hold.position), time, LEVEL * size)
        footsteps.append(hold.held(step.lands, step.lifts))
        mounts.append(replace(stage, bearer=bearer))
        level = hold.position[2]
    return footsteps, mounts[1:]
