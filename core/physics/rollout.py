"""Run the controller in MuJoCo, from the start of a plan to its end or to a fall."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.character import Character
from ..motion.rotations import inverse, length
from ..performance import Performance
from ..terrain.terrain import Terrain
from .allowance import allowed_for
from .balance import Inertia
from .body import Body, build_body
from .controller import Controller
from .mjcf import build_scene, to_xml
from .reference import make_reference
from .scenery import convex_pieces
from .seating import shaped_to_sit
from .stepping import Memory

STEP_RATE = 600  # Physics steps a second: a multiple of the usual frame rates.
_STEPS_A_TICK = 3
_STEPS_A_CHECK, _STEPS_A_CHECKPOINT = 30, 150
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
# In leg lengths.
_NEAR = 0.7
_STUMBLED, _SUNK, _STRAYED = 0.1, 0.3, 1.2
_TIPPED = np.radians(50)


@dataclass(frozen=True)
class Shove:
    """An `impulse` (3,) in N s on the chest, over `lasts` seconds from `at`: a test of balance."""

    at: float
    impulse: Floats
    lasts: float = 0.1


@dataclass(frozen=True)
class Fall:
    """When the body was lost, in seconds, why and where. It first left its plan at `stumbled`."""

    at: float
    stumbled: float
    cause: str
    position: Floats


@dataclass(frozen=True)
class Checkpoint:
    """All that MuJoCo and the controller need to carry on from before a `step`."""

    step: int
    state: Floats
    memory: Memory


@dataclass(frozen=True)
class Rollout:
    """A row for each step: `qpos` before it, its `ctrl`, and the total contact force `ground`.

    Rows after a `fall` are zero.
    """

    body: Body
    plan: Performance
    terrain: Terrain
    xml: str
    qpos: Floats
    ctrl: Floats
    ground: Floats
    checkpoints: list[Checkpoint]
    fall: Fall | None = None


def begin(character: Character, plan: Performance, terrain: Terrain) -> Rollout:
    """A rollout of no steps yet, in the scenery along this plan."""
    body = build_body(character, plan.soles, plan.clip)
    body = shaped_to_sit(allowed_for(body, plan.clip), plan)
    terrain = terrain.near(plan.root, 3 * body.size)
    visited = plan.clip.positions[:: max(round(plan.clip.fps / 10), 1)].reshape(-1, 3)
    scene = build_scene(body, convex_pieces(terrain, visited, _NEAR * body.size), 1 / STEP_RATE)
    # Stiff friction, so that a loaded foot does not creep.
    scene.findall("option")[0].attrib |= {"cone": "elliptic", "impratio": "10"}
    hinges = len(body.hinges)
    qpos, ctrl, ground = (np.zeros((0, width)) for width in (7 + hinges, hinges, 3))
    return Rollout(body, plan, terrain, to_xml(scene), qpos, ctrl, ground, [])


def rewind(rollout: Rollout, seconds: float, plan: Performance) -> Rollout:
    """The rollout at its last checkpoint before this time. `plan` is much as before until then."""
    kept = [each for each in rollout.checkpoints if each.step <= seconds * STEP_RATE]
    return replace(rollout, plan=plan, checkpoints=kept, fall=None)


def roll_on(
    rollout: Rollout, progress: Callable[[float], None], shoves: Sequence[Shove] = ()
) -> Rollout:
    """Carry on from the last checkpoint, if there is one, to the end of the plan or to a fall."""
    body, plan, terrain = rollout.body, rollout.plan, rollout.terrain
    model = mujoco.MjModel.from_xml_string(rollout.xml)
    reference = make_reference(body, _inertia(model), plan, terrain, STEP_RATE / _STEPS_A_TICK)
    controller, data = Controller(body, model, reference, terrain), mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = reference.qpos[0], reference.qvel[0]
    first, steps, chest = 0, len(reference) * _STEPS_A_TICK, body.index("chest") + 1
    if rollout.checkpoints:
        last = rollout.checkpoints[-1]
        first, controller.stepping.memory = last.step, deepcopy(last.memory)
        mujoco.mj_setState(model, data, last.state, _STATE)
    tracks = (rollout.qpos, rollout.ctrl, rollout.ground)
    qpos, ctrl, ground = (np.pad(track[:first], [(0, steps - first), (0, 0)]) for track in tracks)
    checkpoints, stumbled = rollout.checkpoints[:-1], np.inf
    rollout = replace(rollout, qpos=qpos, ctrl=ctrl, ground=ground, checkpoints=checkpoints)

    for step in range(first, steps):
        tick, within = divmod(step, _STEPS_A_TICK)
        if step % _STEPS_A_CHECKPOINT == 0:
            state = np.zeros(mujoco.mj_stateSize(model, _STATE))
            mujoco.mj_getState(model, data, state, _STATE)
            checkpoints.append(Checkpoint(step, state, deepcopy(controller.stepping.memory)))
        mujoco.mj_step1(model, data)
        if not within and (torques := controller.torques(data, tick)) is not None:
            data.ctrl[:] = torques
        if shoves:
            data.xfrc_applied[chest, :3] = _shoving(shoves, step / STEP_RATE)
        if step % _STEPS_A_CHECK == 0 or step == steps - 1:
            progress(step / steps)
            now, error = step / STEP_RATE, (data.xpos[1] - reference.origins[tick, 0]) / body.size
            if length(error) > _STUMBLED:
                stumbled = min(stumbled, now)
            if cause := _fallen(error, data.xmat[1, 2::3] @ reference.frames[tick, 0, :, 2]):
                fall = Fall(now, min(stumbled, now), cause, data.xpos[1].copy())
                return replace(rollout, fall=fall)
        qpos[step], ctrl[step] = data.qpos, data.ctrl
        mujoco.mj_step2(model, data)
        ground[step] = data.qfrc_constraint[:3]
    return rollout


def _inertia(model: mujoco.MjModel) -> Inertia:
    axes = Rotation.from_quat(np.roll(model.body_iquat[1:], -1, 1)).as_matrix()
    tensors = axes * model.body_inertia[1:, None] @ inverse(axes)
    return Inertia(model.body_mass[1:].copy(), model.body_ipos[1:].copy(), tensors)


def _shoving(shoves: Sequence[Shove], now: float) -> Floats:
    acting = [each for each in shoves if 0 <= now - each.at + 1e-9 < each.lasts]
    return sum((each.impulse / each.lasts for each in acting), np.zeros(3))


def _fallen(error: Floats, upright: float) -> str | None:
    """From the pelvis's `error` in leg lengths, and the cosine of its tilt from the plan's."""
    if not error[2] > -_SUNK:
        return "its legs gave way"
    if length(error) > _STRAYED:
        return "it staggered off its route"
    if upright < np.cos(_TIPPED):
        return "it toppled over"
    return None
