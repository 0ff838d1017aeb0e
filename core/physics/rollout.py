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
from .controller import Controller
from .mjcf import build_scene, to_xml
from .reference import Reference, make_reference
from .scenery import convex_pieces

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
    """A row for each step: the plan's own time `clock` and `qpos` before it, its `ctrl`, and the
    total contact force `ground`. The clock runs ahead where a step was hurried."""

    xml: str
    state: Floats
    clock: Floats
    qpos: Floats
    ctrl: Floats
    ground: Floats
    fall: Fall | None


def roll_out(
    body: Body,
    plan: Performance,
    terrain: Terrain,
    progress: Callable[[float], None],
    shoves: Sequence[Shove] = (),
) -> Rollout:
    terrain = terrain.near(plan.root, 3 * body.size)
    visited = plan.clip.positions[:: max(round(plan.clip.fps / 10), 1)].reshape(-1, 3)
    scene = build_scene(body, convex_pieces(terrain, visited, _NEAR * body.size), 1 / STEP_RATE)
    # Stiff friction, so that a loaded foot does not creep.
    scene.findall("option")[0].attrib |= {"cone": "elliptic", "impratio": "10"}
    xml = to_xml(scene)
    model = mujoco.MjModel.from_xml_string(xml)
    reference = make_reference(body, _inertia(model), plan, terrain, STEP_RATE / _STEPS_A_TICK)
    controller, data = Controller(body, model, reference, terrain), mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = reference.qpos[0], reference.qvel[0]
    state = np.zeros(mujoco.mj_stateSize(model, _STATE))
    mujoco.mj_getState(model, data, state, _STATE)

    chest, rows, phase, fall = body.index("chest") + 1, [], 0.0, None
    while (tick := round(phase)) < len(reference) and fall is None:
        now, hurry = len(rows) / STEP_RATE, controller.stepping.hurry
        for within in range(_STEPS_A_TICK):
            mujoco.mj_step1(model, data)
            if not within:
                torques = controller.torques(data, tick)
                data.ctrl[:] = data.ctrl if torques is None else torques
                if shoves:
                    data.xfrc_applied[chest, :3] = _shoving(shoves, now)
            before = data.qpos.copy()
            mujoco.mj_step2(model, data)
            planned = (phase + hurry * within / _STEPS_A_TICK) / reference.rate
            rows.append((planned, before, data.ctrl.copy(), data.qfrc_constraint[:3].copy()))
        phase += hurry
        if len(rows) % _STEPS_A_CHECK == 0 or phase > len(reference) - 2:
            progress(tick / len(reference))
            if cause := _fallen(body, data, reference, tick):
                fall = Fall(now, cause, data.xpos[1].copy())
    clock, qpos, ctrl, ground = map(np.array, zip(*rows, strict=True))
    return Rollout(xml, state, clock, qpos, ctrl, ground, fall)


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
