"""Perform a plan with the whole-body controller. After a fall, try again with more care."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats
from ...check.feet import check_feet
from ...errors import SurefootError, place
from ...motion.retime import blend, sampling
from ...motion.rotations import length
from ...motion.signals import ease
from ...performance import Performance
from ...plan import MotionPlan
from ...report import Figures
from ...request import WORK_RATE
from ...solve.solver import solve
from ...sources.carrying import carried_performance
from ...terrain.ground import Ground
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ...terrain.terrain import Terrain
from ..humanoid import Humanoid, build_humanoid
from ..model import build_scene, to_xml
from ..movers import Drive, Mover, add_movers, movers_near
from ..posing import to_clip
from ..rollout import Rollout, Simulated, frame_steps, state_of
from ..scenery import convex_pieces
from .seating import shaped_to_sit
from .trajectory import limbered, make_trajectory
from .whole_body import Controller

_STEP_RATE = 600  # Physics steps a second: a multiple of the usual frame rates.
_STEPS_A_TICK = 3  # For which each torque is held.
# Stiff friction, so that a loaded foot does not creep.
_OPTIONS = {"integrator": "implicitfast", "cone": "elliptic", "impratio": "10"}
_CONTACT = {"solref": "0.008 1", "solimp": "0.9 0.95 0.001"}  # Stiffer chatters, and softer sinks.
_NEAR = 0.7  # Leg lengths from the motion, within which the scene is simulated.
_STUMBLED = 0.1  # Leg lengths from its trajectory, at which the pelvis has stumbled.
_TIPPED = np.radians(50)  # The same as a tilt, at which it has fallen.
_FORESIGHT = 2.0  # s before a stumble from which a second try takes care. Balance looks 1 s ahead.
_LEVELLING = 0.15  # s before a landing, and after a lift, in which a careful foot is levelled.
_SLOWEST = 0.7  # The share of its speed that the most careful try keeps.
# The least, and more if a foot drags. People pass a floor by 1 cm, and the body errs by as much.
_FOOT_LIFTS = (1.3, 2.0)
_DRAGGED = 0.025  # Leg lengths that a foot slides in one footfall.


@dataclass(frozen=True)
class Shove:
    """An `impulse` (3,) in N s on the chest, over `lasts` seconds from `at`: a test of balance."""

    at: float
    impulse: Floats
    lasts: float = 0.1


class _Fall(NamedTuple):
    """When the body was lost, in seconds, why and where. It first left its plan at `stumbled`."""

    at: float
    stumbled: float
    cause: str
    position: Floats


def simulate(
    plan: MotionPlan,
    terrain: Terrain,
    fps: float,
    progress: Callable[[float], None] | None = None,
    first_frame: int = 1,
    shoves: Sequence[Shove] = (),
    deck: Surface | None = None,
) -> Simulated:
    """`progress(share)` may raise to cancel. `first_frame` numbers the frames in messages.

    On a `deck`, the plan and the result are in its frame, and the simulation is in the world's.
    """
    scene = Scene(terrain, plan.surfaces).along(plan.root, plan.guide.fps, 2 * plan.size)
    plan, terrain = replace(plan, surfaces=scene.surfaces), scene.terrain
    # No lift or door waits for one who is late.
    flat_from, slowest = np.inf, 1.0 if plan.keeps_time or scene.movers else _SLOWEST
    world, tell = scene.seen_from(deck.undone) if deck else scene, progress or (lambda _: None)
    for retries, speed in enumerate((1.0, 1.0, slowest)):
        outcomes = []
        for least in _FOOT_LIFTS:
            lifted = replace(plan, foot_lift=max(plan.foot_lift, least))
            motion = careful(lifted, terrain, flat_from, speed)
            outcome = _roll_out(plan, _carried(motion, deck), world, fps, tell, shoves)
            if isinstance(outcome, _Fall):
                break
            if deck:
                outcome = carried_performance(outcome, deck.undone)
                outcome = replace(outcome, contacts=motion.contacts)
            outcomes.append((check_feet(outcome, scene, plan.size, 1.0)[1], outcome))
            if outcomes[-1][0] < _DRAGGED * plan.size:
                break
        if outcomes:
            outcome = min(outcomes, key=lambda each: each[0])[1]
            assert outcome.figures
            care = 1.0 if speed < 1 else min(retries, 0.5)
            return replace(outcome, figures=replace(outcome.figures, care=care, retries=retries))
        assert isinstance(outcome, _Fall)
        flat_from = -np.inf if retries else outcome.stumbled - _FORESIGHT
    assert isinstance(outcome, _Fall)
    raise SurefootError(
        f'"{plan.character.name}" falls at frame {first_frame + round(outcome.at * fps)}, near '
        f"{place(outcome.position)}, even at its most careful: {outcome.cause}. "
        "Ease the route there, try another walk, or bake without physics."
    )


def careful(plan: MotionPlan, terrain: Terrain, flat_from: float, speed: float) -> Performance:
    """The motion to follow, at a share of its `speed`. A foot that rocks on its heel or its tip
    cannot steer the body, so those that land after the second `flat_from` are laid flat."""
    feet = []
    for side, (foot, sole) in enumerate(zip(plan.feet, plan.soles, strict=True)):
        # A heel that partly follows the shin creeps over the ground as the ankle flexes.
        heel = sole.skin.coordinates[length(sole.outline - [0, sole.heel, 0]).argmin()]
        firm = heel[plan.character.subtree(plan.character.legs[side].foot), 3].sum() ** 2
        stances = plan.stances(side)
        kept = np.where(foot.pitch > 0, firm, 1) * stances.bridge(
            1.0 * (stances.held("lifts") < flat_from)
        )
        kept += (1 - kept) * ease(stances.aloft / _LEVELLING)
        feet.append(replace(foot, pitch=kept * foot.pitch))
    contacts = [replace(c, lands=c.lands / speed, lifts=c.lifts / speed) for c in plan.contacts]
    plan = replace(plan, feet=tuple(feet))
    guide = replace(plan.guide, fps=plan.guide.fps * speed)
    # Whole samples to a frame, so that a kept shot loses none at its end.
    rate = plan.guide.fps * np.ceil(WORK_RATE / plan.guide.fps - 1e-6)
    return solve(replace(plan, guide=guide, contacts=tuple(contacts)), terrain, rate)


def _carried(motion: Performance, deck: Surface | None) -> Performance:
    """In the world, with its contacts too."""
    if not deck:
        return motion
    contacts = (
        replace(c, surface=deck @ c.surface if c.surface else deck) for c in motion.contacts
    )
    return replace(carried_performance(motion, deck), contacts=tuple(contacts))


def _roll_out(
    plan: MotionPlan,
    motion: Performance,
    scene: Scene,
    fps: float,
    progress: Callable[[float], None],
    shoves: Sequence[Shove],
) -> Simulated | _Fall:
    body = build_humanoid(plan.character, plan.soles, motion.clip)
    body = shaped_to_sit(limbered(body, motion.clip), motion)
    ground = Ground(scene, np.arange(len(motion.clip)) / motion.clip.fps)
    xml, movers = _model(body, motion, ground)
    model, hinges = mujoco.MjModel.from_xml_string(xml), len(body.hinges)
    trajectory = make_trajectory(body, model, motion, ground, _STEP_RATE / _STEPS_A_TICK)
    controller, data = Controller(body, model, trajectory, scene), mujoco.MjData(model)
    steps, stumbled, resets = len(trajectory.qpos) * _STEPS_A_TICK, np.inf, dict[int, Floats]()
    data.qpos[: 7 + hinges], data.qvel[: 6 + hinges] = trajectory.qpos[0], trajectory.qvel[0]
    drive = Drive(model, movers, steps)
    drive.start(data)
    start = state_of(model, data)
    qpos, ctrl, pushes = (np.zeros((steps, width)) for width in (7 + hinges, model.nu, 3))

    for step in range(steps):
        (tick, within), now = divmod(step, _STEPS_A_TICK), step / _STEP_RATE
        if step and drive.jump(data, step):
            resets[step] = state_of(model, data)
        mujoco.mj_step1(model, data)
        drive.steer(data, step)
        if not within and (torques := controller.torques(data, tick)) is not None:
            data.ctrl[:hinges] = torques
        if shoves:
            acting = (s.impulse / s.lasts for s in shoves if 0 <= now - s.at + 1e-9 < s.lasts)
            data.body("chest").xfrc_applied[:3] = sum(acting, np.zeros(3))
        if step % 30 == 0 or step == steps - 1:
            progress(step / steps)
            error = (data.xpos[1] - trajectory.origins[tick, 0]) / body.size
            stumbled = min(stumbled, now) if length(error) > _STUMBLED else stumbled
            if cause := _fallen(error, data.xmat[1, 2::3] @ trajectory.frames[tick, 0, :, 2]):
                return _Fall(now, min(stumbled, now), cause, data.xpos[1].copy())
        qpos[step], ctrl[step] = data.qpos[: 7 + hinges], data.ctrl
        mujoco.mj_step2(model, data)
        pushes[step] = data.qfrc_constraint[:3]

    count = int((len(motion.clip) - 1) * fps / motion.clip.fps + 1e-6) + 1
    shown = frame_steps(count, fps, 1 / _STEP_RATE)
    forces = length(np.add.reduceat(pushes, shown)[:-1] / np.diff(shown)[:, None])
    rollout = Rollout(xml, start, ctrl[: shown[-1]], shown)
    if resets:
        states = np.array(list(resets.values()))
        rollout = replace(rollout, reset_steps=np.array(list(resets)), reset_states=states)
    return _baked(body, motion, rollout, qpos[shown], forces, fps)


def _model(body: Humanoid, motion: Performance, ground: Ground) -> tuple[str, list[Mover]]:
    """The body and the scene near its motion, as MJCF."""
    every, margin = round(motion.clip.fps / 10), _NEAR * body.size
    visited = motion.clip.positions[::every]
    pieces = convex_pieces(ground.scene.still, visited.reshape(-1, 3), margin)
    movers = movers_near(ground.scene, visited, ground.times[::every], margin)
    model = build_scene(body, pieces, {"timestep": repr(1 / _STEP_RATE), **_OPTIONS}, _CONTACT)
    add_movers(model, movers)
    return to_xml(model), movers


def _fallen(error: Floats, upright: float) -> str | None:
    """From the pelvis's `error` in leg lengths, and the cosine of its tilt from the plan's."""
    if not error[2] > -3 * _STUMBLED:
        return "its legs gave way"
    if length(error) > 12 * _STUMBLED:
        return "it staggered off its route"
    return "it toppled over" if upright < np.cos(_TIPPED) else None


def _baked(
    body: Humanoid, motion: Performance, rollout: Rollout, qpos: Floats, forces: Floats, fps: float
) -> Simulated:
    at = sampling(np.arange(len(qpos)) * motion.clip.fps / fps, len(motion.clip))
    guide = blend(at, motion.clip, fps)
    clip = to_clip(body, qpos, fps, guide)
    distances = length(clip.positions - guide.positions)
    torques = np.abs(rollout.ctrl[:, : len(body.hinges)]).max(0).tolist()
    peaks = zip((hinge.name for hinge in body.hinges), torques, strict=True)
    measured = forces.max(), forces.mean(), distances.mean(), distances.max()
    figures = Figures(body.mass, dict(peaks), *measured)
    tracks = csr_array(at @ motion.mix), at @ motion.root, at @ motion.heading
    return Simulated(
        clip, *tracks, motion.contacts, motion.soles, motion.notes, rollout=rollout, figures=figures
    )
