"""Sensors and a scene go in; a simulated performance comes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import mujoco
import numpy as np
from scipy.sparse import eye_array

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.detection import footfall
from ..errors import SurefootError, place
from ..kinematics.foot import FootTrack
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import facing, limb_vectors, pelvis
from ..motion.rotations import length
from ..motion.signals import interpolate, smooth, spells
from ..performance import Performance
from ..physics.body import Body, build_body
from ..physics.export import Recording, frame_steps
from ..physics.posing import to_clip
from ..terrain.terrain import Terrain
from .beam import Search
from .chairs import Chair
from .layout import columns_of
from .policy import Weights
from .readings import read
from .reference import Reference, make_reference, pose_on, velocities_of
from .rollout import FallError, roll_out
from .sensors import Sensors
from .simulation import Simulation, build_model
from .sketch import Build, Sketch, measure

SUBSTEPS = 4  # 120 physics steps a second, on which the usual frame rates all fall.
_SOLE = 0.025  # Leg lengths.
_UPWARD = np.array([[x, y, 1.0] for x in (-2, 2) for y in (-2, 2)])
_HIGHEST_HEAD = 1.6  # Standing heights over the ground.
_FASTEST_HEAD = 15.0  # m/s
_UNEQUAL, _TOP_HEAVY = 0.95, 1.2  # Of the other leg, and of the longest trunk trained on.
_TOUCH, _SHORTEST_STANCE = 0.004, 0.1  # m and s


@dataclass(frozen=True)
class Tracked:
    """`errors` (frames, sensors) is in metres, head first. `rewinds` are frames, counted from 0.

    `chairs` holds each chair's motion from rest, as (frames, 4, 4).
    """

    performance: Performance
    recording: Recording
    errors: Floats
    rewinds: tuple[int, ...]
    chairs: tuple[Floats, ...]


def follow(
    character: Character,
    sensors: Sensors,
    terrain: Terrain,
    weights: Weights,
    tries: int,
    *,
    chairs: Sequence[Chair] = (),
    known: Sketch | None = None,
    first_frame: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Tracked:
    """`tries` rollouts run side by side; one is the policy alone.

    A `known` motion of the whole body stands in for the estimate. `first_frame` is for messages.
    """
    soles, build = measure(character)
    body = _with_uppers(build_body(character, soles, character.rest))
    terrain = terrain.near(sensors.head, 3 * body.size)
    _require_followable(sensors, build, terrain, first_frame)
    paced = sensors.resampled(build.rate)

    @cache
    def planned(reading: int) -> tuple[Sketch, Floats, Reference]:
        guess = known or read(reading, weights.estimator, paced, build, terrain)
        posed = pose_on(body, guess, terrain)
        return *posed, make_reference(body, *posed, terrain)

    sketch, qpos, _ = planned(0)
    xml = build_model(body, terrain, sketch.points[::3].reshape(-1, 3), SUBSTEPS, chairs)
    model = mujoco.MjModel.from_xml_string(xml)
    simulation = Simulation(body, model, tries)
    simulation.place(np.arange(tries), qpos[0], velocities_of(body, qpos[:3], build.rate)[0])
    start = simulation.rows[0].copy()
    search = Search(simulation, terrain, weights, paced.head / build.size)
    try:
        rollout = roll_out(search, lambda reading: planned(reading)[2], progress)
    except FallError as fall:
        frame = min(round(fall.frame * sensors.fps / build.rate), len(sensors) - 1)
        raise SurefootError(
            f'"{character.name}" falls on frame {first_frame + frame}, at '
            f"{place(sensors.head[frame])}. {_remedy(character, build)} {sensors.doubt}".strip()
        ) from None

    ctrl = rollout.targets[:, columns_of(body)].astype(float).repeat(SUBSTEPS, 0)
    steps = frame_steps(len(sensors), sensors.fps, model.opt.timestep).clip(max=len(ctrl))
    due = np.arange(len(sensors)) / (sensors.fps * model.opt.timestep)
    poses = interpolate(due, np.arange(len(ctrl) + 1), _replay(model, start, ctrl))
    own, angles = np.split(poses, [qpos.shape[1]], axis=1)
    clip = to_clip(body, own, sensors.fps)
    return Tracked(
        _performance(body, clip, terrain),
        Recording(xml, start, ctrl, steps),
        _errors(character, clip, sensors),
        tuple(round(frame * sensors.fps / build.rate) for frame in rollout.rewinds),
        tuple(chair.motion(terrain, turn) for chair, turn in zip(chairs, angles.T, strict=True)),
    )


def _remedy(character: Character, build: Build) -> str:
    legs = [length(np.array(limb_vectors(character.rest, leg))).sum() for leg in character.legs]
    if min(legs) < _UNEQUAL * max(legs):
        return "Its legs differ in length at rest. Make them equal."
    if build.trunk > _TOP_HEAVY * build.humanised().trunk:
        return (
            "Its legs are too short for its body. Track a rig shaped like a person, and retarget."
        )
    return "Clear the way there, calm the headset's motion, or end the frame range before it."


def _with_uppers(body: Body) -> Body:
    """With feet as tall as their skin. Unplanned steps brush furniture with more than the sole."""
    skin = body.character.skin
    if skin is None:
        return body
    points, owners = skin.pose(body.standing)[0], body.carriers[skin.owners()]
    links = list(body.links)
    for index, link in enumerate(links):
        own = points[owners == index] - link.origin
        upper = own[own[:, 2] > link.shape[:, 2].min() + _SOLE * body.size]
        if link.part.kind in ("foot", "toe") and len(upper):
            corners = np.unique((upper @ _UPWARD.T).argmax(0))
            links[index] = replace(link, shape=np.vstack([link.shape, upper[corners]]))
    return replace(body, links=tuple(links))


def _require_followable(sensors: Sensors, build: Build, terrain: Terrain, first: int) -> None:
    head = sensors.head
    above = head[:, 2] - terrain.height(head, head[:, 2])
    # A head may lean out over a drop, but not for long.
    for start, stop in spells(above > _HIGHEST_HEAD * build.stature * build.size):
        if stop - start > min(sensors.fps, len(head) / 2):
            raise SurefootError(
                f"On frame {first + start} there is no ground within standing reach under the "
                f"headset, at {place(head[start])}. Add ground, or resize the character."
            )
    leaps = length(np.diff(head, axis=0)) * sensors.fps > _FASTEST_HEAD * build.size**0.5
    if leaps.any():
        raise SurefootError(
            f"The headset leaps on frame {first + leaps.argmax() + 1}, faster than anyone moves. "
            "Correct its keys, or track the frames before and after apart."
        )


def _replay(model: mujoco.MjModel, start: Floats, ctrl: Floats) -> Floats:
    """`qpos` before and after each step. The result is thus the export, run in plain MuJoCo."""
    data = mujoco.MjData(model)
    mujoco.mj_setState(model, data, start, mujoco.mjtState.mjSTATE_INTEGRATION)
    poses = [data.qpos.copy()]
    for row in ctrl:
        data.ctrl[:] = row
        mujoco.mj_step(model, data)
        poses.append(data.qpos.copy())
    return np.array(poses)


def _errors(character: Character, clip: Clip, sensors: Sensors) -> Floats:
    errors = length(clip.positions[:, [character.head]] - sensors.head[:, None])
    if sensors.hands is None:
        return errors
    wrists = clip.positions[:, [arm.hand for arm in character.arms]]
    return np.hstack([errors, length(wrists - sensors.hands)])


def _performance(body: Body, clip: Clip, terrain: Terrain) -> Performance:
    character, footsteps = body.character, list[Contact]()
    levels = []
    for side, (leg, sole) in enumerate(zip(character.legs, body.soles, strict=True)):
        points = sole.skin.pose(clip)
        gaps = points[..., 2] - terrain.height(points, clip.positions[:, [leg.foot], 2])
        foot = FootTrack.read(clip, leg, sole)
        prints = foot.footprints(sole)
        for lands, lifts in (spells(gaps.min(1) < _TOUCH * body.size) - [0, 1]) / clip.fps:
            if lifts - lands >= min(_SHORTEST_STANCE, (len(clip) - 1) / clip.fps):
                footsteps.append(footfall(foot, prints, side, (lands, lifts), clip.fps))
        levels.append(points[..., 2].min(1))
    root = np.column_stack([pelvis(character, clip)[:, :2], np.min(levels, 0)])
    blur = 0.2 * clip.fps
    return Performance(
        clip,
        eye_array(len(clip), format="csr"),
        smooth(root, blur),
        smooth(facing(character, clip), blur),
        tuple(sorted(footsteps, key=lambda step: step.lands)),
        body.soles,
    )
