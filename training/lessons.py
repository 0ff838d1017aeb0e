"""Takes made ready for the policy: a model, a reference, and contact labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import mujoco
import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.simulation.humanoid import Humanoid, build_humanoid
from ..core.simulation.policy.batch import build_model
from ..core.simulation.policy.foresight import Foresight
from ..core.simulation.policy.layout import TOUCHERS
from ..core.simulation.policy.reference import Reference, reference_of
from ..core.simulation.posing import velocities
from ..core.sources.headset.build import RATE
from ..core.sources.headset.forecaster import coasted
from ..core.sources.headset.source import plan_of
from ..core.terrain.terrain import Terrain
from .scenery import terrain_of
from .takes import Demonstration

_NEAR_FOOT, _NEAR = 0.006, 0.02  # m within which a foot, or another link, counts as touching.
_BURIED = 0.03  # m. An episode cannot start with a link this deep in the scene.
_SHORTEST = 8  # Frames that an episode must have before it.


@dataclass(frozen=True)
class Lesson:
    """`contacts` (frames, touchers) labels the reference. Episodes begin on one of `starts`."""

    name: str
    body: Humanoid
    xml: str
    reference: Reference
    qpos: Floats
    qvel: Floats
    contacts: Mask
    starts: Indices


def planned(take: Demonstration, body: Humanoid, terrain: Terrain) -> tuple[Reference, Floats]:
    """The reference and its `qpos`, as tracking makes them offline."""
    return reference_of(body, plan_of(take.character, take.soles, take.keypoints, terrain), terrain)


def foreseen(
    forecaster: Mapping[str, Floats],
    lead: int,
    hands: bool,
    take: Demonstration,
    body: Humanoid,
    terrain: Terrain,
) -> tuple[Reference, Floats]:
    """Likewise with a delay, from the take's sensors alone."""
    foresight = Foresight(body, forecaster, terrain, lead, round(RATE))
    sensors = coasted(take.keypoints.sensors(hands=hands), max(lead, 0))
    rows = [row for n in range(len(sensors)) for row in foresight.sense(sensors[n : n + 1])]
    return Reference.join([r.reference for r in rows]), np.array([r.poses[r.own] for r in rows])


def make_lesson(
    take: Demonstration,
    random: np.random.Generator | None,
    refer: Callable[[Demonstration, Humanoid, Terrain], tuple[Reference, Floats]] = planned,
) -> Lesson:
    """With `random`, the boxes are shaken after the motion has been fitted to them."""
    body = build_humanoid(take.character, take.soles, take.character.rest, wrists=True)
    terrain = terrain_of(take.boxes)
    reference, qpos = refer(take, body, terrain)
    visited = reference.points[::5].reshape(-1, 3)
    xml = build_model(body, terrain, visited)
    gaps = _gaps(body, xml, qpos)
    nearest = [
        gaps[:, [i for i, link in enumerate(body.links) if link.name in group]].min(1)
        for group in TOUCHERS
    ]
    contacts = np.column_stack(nearest) < [
        _NEAR_FOOT if "foot" in group[0] else _NEAR for group in TOUCHERS
    ]
    if random and take.boxes:
        terrain = terrain_of([box.shaken(random) for box in take.boxes])
        xml = build_model(body, terrain, visited)
        gaps = _gaps(body, xml, qpos)
    if take.chairs:
        xml = build_model(body, terrain, visited, take.chairs)
    starts = np.flatnonzero(gaps[:-_SHORTEST].min(1) > -_BURIED)
    qvel = velocities(qpos, RATE)
    return Lesson(take.name, body, xml, reference, qpos, qvel, contacts, starts)


def _gaps(body: Humanoid, xml: str, qpos: Floats) -> Floats:
    """Each link's distance from the scene on each frame, by MuJoCo's collision detection."""
    spec = mujoco.MjSpec.from_string(xml)
    for geom in spec.worldbody.geoms:
        geom.margin = _NEAR
    model = spec.compile()
    data, gaps = mujoco.MjData(model), np.full((len(qpos), 1 + len(body.links)), np.inf)
    for pose, row in zip(qpos, gaps, strict=True):
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        np.minimum.at(
            row, model.geom_bodyid[data.contact.geom].max(1, initial=0), data.contact.dist
        )
    return gaps[:, 1:]
