"""The body of `--physics` with a servo at each hinge, and many copies of it stepped together."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np
from mujoco.batch import Batch

from ..arrays import Floats, Indices
from ..motion.character import ADULT_LEG
from ..motion.rotations import rotate
from ..physics.body import Body
from ..physics.mjcf import build_scene, numbers, to_xml
from ..physics.scenery import convex_pieces
from ..terrain.terrain import Terrain
from .chairs import Chair, add_chairs
from .fitting import FRAME_LINKS, POINT_LINKS
from .layout import HINGES, TOUCHERS, by_kind, columns_of
from .sketch import RATE, rate_for

# N m a radian for each kg of an adult, and the seconds of speed that damping weighs as much as.
_SPINE = {"abdomen": 11.0, "chest": 9.0, "head": 1.5}
STIFFNESS = by_kind(
    _SPINE | {"upper_arm": 3.5, "forearm": 2.5, "thigh": 10, "shin": 10, "foot": 6, "toe": 0.6}
)
STIFFNESS[[name.endswith(("foot_z", "thigh_z", "arm_z")) for name in HINGES]] *= 0.4
STIFFNESS[[name.endswith("foot_y") for name in HINGES]] *= 0.65
LAG = np.array([0.03 if "foot" in name or "toe" in name else 0.055 for name in HINGES])
# s². Enough inertia at each hinge that a long step at its torque limit does not overshoot.
_ARMATURE = 1.2e-4
_GIVE = 0.004  # s. Friction lets a foot creep in proportion to it, while the knee bends fast.
_SKIN = 0.0008  # m, on each of two solids. Contact that begins early sinks less in a long step.
_MARGIN = 1.0  # Leg lengths round the reference within which the scene is simulated.


def build_model(
    body: Body, terrain: Terrain, visited: Floats, substeps: int, chairs: Sequence[Chair] = ()
) -> str:
    """The MJCF of a body near the points `visited`, with `substeps` physics steps to a frame."""
    size = body.size / ADULT_LEG
    pieces = convex_pieces(terrain, visited, _MARGIN * body.size)
    scene = build_scene(body, pieces, 1 / (rate_for(size) * substeps))
    # This integrator takes stiff servos and hard contacts implicitly, so steps can be long.
    option = scene.findall("option")[0]
    option.attrib = {"timestep": option.attrib["timestep"], "integrator": "discrete"}
    option.attrib |= {"jacobian": "sparse", "tolerance": "1e-5", "iterations": "20"}
    SubElement(option, "flag", speculative="enable")
    contact = {"solref": numbers([_GIVE * size**0.5, 2]), "solimp": "0.98 0.99 0.001"}
    scene.findall("default/geom")[0].attrib |= contact | {
        "friction": "1.4",
        "margin": numbers(_SKIN * size),
    }
    _add_servos(scene, body)
    _add_sensors(scene, body)
    add_chairs(scene, chairs, pieces, terrain, size)
    return to_xml(scene)


def _add_servos(scene: Element, body: Body) -> None:
    size, columns = body.size / ADULT_LEG, columns_of(body)
    joints = {joint.get("name"): joint for joint in scene.iter("joint")}
    servos = scene.findall("actuator")[0]
    servos.clear()
    for hinge, column, limit in zip(body.hinges, columns, body.torque_limits, strict=True):
        stiffness = STIFFNESS[column] * body.mass * size
        gains = {"kp": numbers(stiffness), "kv": numbers(stiffness * LAG[column] * size**0.5)}
        reach = numbers([-limit, limit])
        SubElement(servos, "position", gains, name=hinge.name, joint=hinge.name, forcerange=reach)
        joints[hinge.name].set("armature", numbers(_ARMATURE * stiffness * size))


def _add_sensors(scene: Element, body: Body) -> None:
    sensors, names = SubElement(scene, "sensor"), {link.name for link in body.links}
    SubElement(sensors, "subtreecom", body="pelvis")
    SubElement(sensors, "subtreelinvel", body="pelvis")
    for kind, links in (("framelinvel", POINT_LINKS), ("frameangvel", FRAME_LINKS)):
        for name in links:
            SubElement(sensors, kind, objtype="xbody", objname=name)
    for name in (name for group in TOUCHERS for name in group if name in names):
        SubElement(sensors, "contact", body2=name, data="force", reduce="netforce")


def _sole_corners(body: Body) -> tuple[Indices, Floats]:
    """For each foot, equally many corners: their MuJoCo bodies, and their places in those."""
    feet = [
        [
            (index + 1, *corner)
            for index, link in enumerate(body.links)
            if link.name in group
            for corner in link.shape
        ]
        for group in TOUCHERS[:2]
    ]
    table = np.array([np.resize(foot, (max(map(len, feet)), 4)) for foot in feet])
    return table[..., 0].astype(int), table[..., 1:]


@dataclass(frozen=True)
class State:
    """A row for each copy, scaled to an adult's size and pace, and laid out as a `Reference`.

    `spins` are the angular velocities of `frames`. `forces` act on `TOUCHERS`, in body weights.
    `sag` is how far gravity and whirling would bend each servo.
    """

    angles: Floats
    speeds: Floats
    points: Floats
    velocities: Floats
    frames: Floats
    spins: Floats
    forces: Floats
    sag: Floats

    @classmethod
    def blank(cls, count: int) -> "State":
        hinges, points, frames = len(HINGES), len(POINT_LINKS) + 1, len(FRAME_LINKS)
        shapes = [[hinges]] * 2 + [[points, 3]] * 2
        shapes += [[frames, 3, 3], [frames, 3], [len(TOUCHERS), 3], [hinges]]
        return cls(*(np.zeros((count, *shape), np.float32) for shape in shapes))

    def __getitem__(self, rows: slice | Indices) -> "State":
        return State(*(getattr(self, field.name)[rows] for field in fields(self)))


class Simulation:
    """Copies of one model. `rows` holds each one's whole state; `qpos` and the rest view it."""

    def __init__(self, body: Body, model: mujoco.MjModel, count: int, threads: int = 1) -> None:
        self.batch = Batch(model, count, threads, persistent=True)
        self.rows = self.batch.state
        self.qpos, self.qvel, self.ctrl = map(self.batch.bind, ("qpos", "qvel", "ctrl"))
        self._outputs = [self.batch.bind(n) for n in ("xpos", "xmat", "sensordata", "qfrc_bias")]
        self.size, self._columns = body.size / ADULT_LEG, columns_of(body)
        self.substeps = round(1 / (rate_for(self.size) * model.opt.timestep))
        self._stiffness = model.actuator_gainprm[:, 0].copy()
        self._points = np.array([body.index(name) + 1 for name in POINT_LINKS])
        self._frames = np.array([body.index(name) + 1 for name in FRAME_LINKS])
        self._sole_links, self._sole_corners = _sole_corners(body)
        names = {link.name for link in body.links}
        groups = [index for index, group in enumerate(TOUCHERS) for name in group if name in names]
        self._grouping = np.eye(len(TOUCHERS))[:, groups] / (9.81 * body.mass)

    def place(self, copies: Indices, qpos: Floats, qvel: Floats) -> None:
        """Start some copies afresh, with any chairs at rest."""
        self.qpos[copies], self.qvel[copies] = 0, 0
        self.qpos[copies, : qpos.shape[-1]], self.qvel[copies, : qvel.shape[-1]] = qpos, qvel
        self.ctrl[copies] = qpos[..., 7:]
        self.batch.forward(copies)

    def advance(self, targets: Floats) -> None:
        """Hold the servos at `targets` (copies, all hinges) for one frame."""
        self.ctrl[:] = targets[:, self._columns]
        self.batch.step(nstep=self.substeps, stage=mujoco.mjtStage.mjSTAGE_VEL)

    def soles(self) -> Floats:
        """The corners of each foot, in the world's own metres: (copies, 2, corners, 3)."""
        positions, rotations = (output[:, self._sole_links] for output in self._outputs[:2])
        return positions + rotate(rotations.reshape(*positions.shape, 3), self._sole_corners)

    def read(self, state: State) -> None:
        """Fill in `state`."""
        positions, rotations, sensed, bias = self._outputs
        count, hinges, beat = len(sensed), len(self._columns), RATE / rate_for(self.size)
        sensed, spins = sensed.reshape(count, -1, 3), 2 + len(self._points)
        forces = spins + len(self._frames)
        state.angles[:, self._columns] = self.qpos[:, 7 : 7 + hinges]
        state.speeds[:, self._columns] = self.qvel[:, 6 : 6 + hinges] * beat
        state.sag[:, self._columns] = bias[:, 6 : 6 + hinges] / self._stiffness
        state.points[:, :-1], state.points[:, -1] = positions[:, self._points], sensed[:, 0]
        state.velocities[:, :-1], state.velocities[:, -1] = sensed[:, 2:spins], sensed[:, 1]
        state.points[:] /= self.size
        state.velocities[:] /= beat
        state.frames[:] = rotations[:, self._frames].reshape(count, -1, 3, 3)
        state.spins[:] = sensed[:, spins:forces] * beat
        state.forces[:] = self._grouping @ sensed[:, forces:]
