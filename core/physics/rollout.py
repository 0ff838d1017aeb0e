"""Run the controller in MuJoCo, from the start of a plan to its end or to a fall."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.rotations import inverse, length
from ..performance import Performance
from ..terrain.terrain import Terrain
from .balance import Inertia
from .body import Body
from .contacts import SENSED
from .controller import Controller
from .mjcf import build_scene, to_xml
from .reference import Reference, make_reference
from .scenery import convex_pieces
from .supports import seat_links

STEP_RATE = 600  # Physics steps a second: a multiple of the usual frame rates.
_STEPS_A_TICK = 3
_STEPS_A_CHECK = 30
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
# In leg lengths.
_NEAR = 0.7
_SUNK, _STRAYED = 0.3, 1.2
_TIPPED = np.radians(50)


@dataclass(frozen=True)
class Shove:
    """An `impulse` (3,) in N s on the chest, over `lasts` seconds from `at`: a test of balance."""

    at: float
    impulse: Floats
    lasts: float = 0.1


@dataclass(frozen=True)
class Fall:
    """When the body was lost, in seconds, why and where."""

    at: float
    cause: str
    position: Floats


@dataclass(frozen=True)
class Rollout:
    """A row for each step: `qpos` before it, its `ctrl`, and the total contact force `ground`."""

    xml: str
    state: Floats
    qpos: Floats
    ctrl: Floats
    ground: Floats


def roll_out(
    body: Body,
    plan: Performance,
    terrain: Terrain,
    progress: Callable[[float], None],
    shoves: Sequence[Shove] = (),
) -> Rollout | Fall:
    terrain = terrain.near(plan.root, 3 * body.size)
    visited = plan.clip.positions[:: max(round(plan.clip.fps / 10), 1)].reshape(-1, 3)
    scene = build_scene(body, convex_pieces(terrain, visited, _NEAR * body.size), 1 / STEP_RATE)
    # Stiff friction, so that a loaded foot does not creep.
    scene.findall("option")[0].attrib |= {"cone": "elliptic", "impratio": "10"}
    for link in seat_links(body):
        geom = scene.findall(f".//geom[@name='{body.links[link].name}']")[0]
        geom.set("gap", f"{SENSED * body.size:.5f}")
    xml = to_xml(scene)
    model = mujoco.MjModel.from_xml_string(xml)
    reference = make_reference(body, _inertia(model), plan, terrain, STEP_RATE / _STEPS_A_TICK)
    controller, data = Controller(body, model, reference, terrain), mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = reference.qpos[0], reference.qvel[0]
    state = np.zeros(mujoco.mj_stateSize(model, _STATE))
    mujoco.mj_getState(model, data, state, _STATE)

    steps, chest = len(reference) * _STEPS_A_TICK, body.index("chest") + 1
    qpos, ctrl, ground = (np.zeros((steps, width)) for width in (model.nq, model.nu, 3))
    for step in range(steps):
        tick, within = divmod(step, _STEPS_A_TICK)
        mujoco.mj_step1(model, data)
        if not within and (torques := controller.torques(data, tick)) is not None:
            data.ctrl[:] = torques
        if shoves:
            data.xfrc_applied[chest, :3] = _shoving(shoves, step / STEP_RATE)
        if step % _STEPS_A_CHECK == 0 or step == steps - 1:
            progress(step / steps)
            if cause := _fallen(body, data, reference, tick):
                return Fall(step / STEP_RATE, cause, data.xpos[1].copy())
        qpos[step], ctrl[step] = data.qpos, data.ctrl
        mujoco.mj_step2(model, data)
        ground[step] = data.qfrc_constraint[:3]
    return Rollout(xml, state, qpos, ctrl, ground)


def _inertia(model: mujoco.MjModel) -> Inertia:
    axes = Rotation.from_quat(np.roll(model.body_iquat[1:], -1, 1)).as_matrix()
    tensors = axes * model.body_inertia[1:, None] @ inverse(axes)
    return Inertia(model.body_mass[1:].copy(), model.body_ipos[1:].copy(), tensors)


def _shoving(shoves: Sequence[Shove], now: float) -> Floats:
    acting = [each for each in shoves if 0 <= now - each.at + 1e-9 < each.lasts]
    return sum((each.impulse / each.lasts for each in acting), np.zeros(3))


def _fallen(body: Body, data: mujoco.MjData, reference: Reference, tick: int) -> str | None:
    error = (data.xpos[1] - reference.origins[tick, 0]) / body.size
    if not error[2] > -_SUNK:
        return "its legs gave way"
    if length(error) > _STRAYED:
        return "it staggered off its route"
    if data.xmat[1, 2::3] @ reference.frames[tick, 0, :, 2] < np.cos(_TIPPED):
        return "it toppled over"
    return None
