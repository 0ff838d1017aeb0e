"""Perform a plan with the learned policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import mujoco
import numpy as np

from ...arrays import Floats
from ...contacts.detection import find_contacts
from ...errors import SurefootError, place
from ...kinematics.foot import read_feet
from ...motion.character import Character
from ...motion.pose import facing, limb_vectors, pelvis
from ...motion.retime import selecting
from ...motion.rotations import length
from ...motion.signals import interpolate, smooth
from ...performance import Performance
from ...plan import MotionPlan
from ...sources.headset.build import Build
from ...sources.headset.forecaster import coasted
from ...sources.headset.guide import Follow
from ...sources.headset.sensors import Sensors
from ...sources.headset.source import require_followable
from ...sources.locomotion import ROOT_LAG
from ...terrain.terrain import Terrain
from ..chairs import Chair
from ..humanoid import Humanoid, build_humanoid
from ..posing import to_clip, velocities
from ..rollout import Rollout, Simulated, frame_steps
from . import live
from .batch import SUBSTEPS, Copies, build_model
from .beam import STAGE, BeamSearch, best_targets
from .layout import columns_of
from .network import Weights
from .reference import Reference, reference_of
from .rewinding import Rewinder


@dataclass(frozen=True)
class Tracker:
    """A performer. `tries` run side by side; one is the policy alone."""

    weights: Weights
    tries: int
    chairs: Sequence[Chair] = ()
    first_frame: int = 0
    progress: Callable[[float], None] | None = None

    def __call__(self, plan: MotionPlan, terrain: Terrain, fps: float) -> Simulated:
        character, build = plan.character, Build.of(plan.character, plan.soles)
        body = build_humanoid(character, plan.soles, character.rest, wrists=True)
        sensors = next((goal.sensors for goal in plan.goals if isinstance(goal, Follow)), None)
        own, qpos = reference_of(body, plan, terrain)

        @cache
        def reference(number: int) -> Reference:
            return reference_of(body, plan.hypotheses[number - 1](), terrain)[0] if number else own

        xml = build_model(body, terrain, build.size * own.points[::3].reshape(-1, 3), self.chairs)
        model = mujoco.MjModel.from_xml_string(xml)
        search = BeamSearch(Copies(body, model, self.tries), terrain, self.weights)
        rewinder = Rewinder(
            search, reference, 1 + len(plan.hypotheses), self.progress or (lambda _: None)
        )
        beams = rewinder.run(qpos[0], velocities(qpos[:3], build.rate)[0])
        if (fall := beams[-1].frame) < len(own) - 1:
            frame = self.first_frame + round(fall * fps / build.rate)
            raise SurefootError(
                f'"{character.name}" falls on frame {frame}, '
                f"at {place(build.size * own.devices[fall, 0])}. {_remedy(character, build)} "
                f"{sensors.doubt if sensors else ''}".strip()
            )
        ctrl = np.vstack(best_targets(beams))[:, columns_of(body)].repeat(SUBSTEPS, 0)
        count = len(sensors) if sensors else int((len(own) - 1) * fps / build.rate) + 1
        steps = frame_steps(count, fps, model.opt.timestep).clip(max=len(ctrl))
        rollout = Rollout(xml, beams[0].tries.states[0], ctrl, steps)
        due = np.arange(count) / (fps * model.opt.timestep)
        poses = interpolate(due, np.arange(len(ctrl) + 1), rollout.replay(model))
        times = f"{rewinder.rewinds} time{'s' * (rewinder.rewinds > 1)}"
        notes = [f"The simulation was rewound {times} to get past a stumble."] * bool(
            rewinder.rewinds
        )
        return tracked(body, poses, fps, rollout, terrain, sensors, self.chairs, notes)

    def stream(
        self, character: Character, sensors: Sensors, terrain: Terrain, delay: float
    ) -> Simulated:
        """Give a `LiveTracker` the sensors a frame at a time, and half of the tries."""
        fps, frames = sensors.fps, int(delay * sensors.fps + 1e-6)
        given = (
            character,
            terrain,
            frames / fps,
            self.weights,
            -(-self.tries // 2),
            self.chairs,
        )
        tracker, poses = live.LiveTracker(*given, recording=True), []
        require_followable(sensors, tracker.build, terrain, self.first_frame)
        sent = coasted(sensors, frames)
        for n in range(len(sent)):
            hands = None if sent.hands is None else sent.hands[n]
            if pose := tracker.update(live.Sample(n / fps, sent.head[n], sent.gaze[n], hands)):
                poses.append(pose)
            if not n and length(sensors.head - sensors.head[0]).max() > tracker.reach:
                raise SurefootError(
                    f"With a delay, a scene this detailed is solid only for {tracker.reach:.1f} m "
                    "from the start, and the headset goes further. Give a simpler Ground."
                )
            if self.progress and not n % STAGE:
                self.progress(n / len(sent))
        rollout = tracker.rollout(frame_steps(len(poses), fps, 1 / (tracker.build.rate * SUBSTEPS)))
        qpos = np.array([pose.qpos for pose in poses])
        done = tracked(tracker.body, qpos, fps, rollout, terrain, sensors, self.chairs, ())
        return replace(done, falls=tuple(n for n, pose in enumerate(poses) if pose.fell))


def tracked(
    body: Humanoid,
    poses: Floats,
    fps: float,
    rollout: Rollout,
    terrain: Terrain,
    sensors: Sensors | None,
    chairs: Sequence[Chair],
    notes: Sequence[str],
) -> Simulated:
    """`poses` are the model's `qpos` on each frame, with the chairs' angles last."""
    performance, character = performed(body, poses, fps, terrain), body.character
    joints = performance.clip.positions[:, [character.top, *(arm.hand for arm in character.arms)]]
    devices, angles = (
        sensors.places() if sensors else joints[:, :0],
        poses.T[7 + len(body.hinges) :],
    )
    return Simulated(
        **vars(replace(performance, notes=tuple(notes))),
        rollout=rollout,
        errors=length(joints[:, : devices.shape[1]] - devices),
        chairs=tuple(c.motion(terrain, turn) for c, turn in zip(chairs, angles, strict=True)),
    )


def performed(body: Humanoid, poses: Floats, fps: float, terrain: Terrain) -> Performance:
    """A model's `qpos` on each frame, with the footsteps that it really took."""
    character, clip = body.character, to_clip(body, poses[:, : 7 + len(body.hinges)], fps)
    feet, hips = read_feet(character, body.soles, clip), pelvis(character, clip)
    levels = np.min([f.pose().lowest(s) for f, s in zip(feet, body.soles, strict=True)], 0)
    return Performance(
        clip,
        selecting(np.arange(len(clip)), len(clip)),
        smooth(np.column_stack([hips[:, :2], levels]), ROOT_LAG * fps),
        smooth(facing(character, clip), ROOT_LAG * fps),
        tuple(find_contacts(feet, body.soles, hips, terrain, fps, body.size).footfalls),
        body.soles,
    )


def _remedy(character: Character, build: Build) -> str:
    legs = [length(np.array(limb_vectors(character.rest, leg))).sum() for leg in character.legs]
    if min(legs) < 0.95 * max(legs):
        return "Its legs differ in length at rest. Make them equal."
    if build.trunk > 1.2 * build.humanised().trunk:
        return (
            "Its legs are too short for its body. Track a rig shaped like a person, and retarget."
        )
    return "Clear the way there, calm the headset's motion, or end the frame range before it."
