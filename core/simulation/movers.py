"""Scenery that moves, as heavy bodies whose motors keep them on their tracks.

A mocap body would not do: it has no velocity at a contact, and so would carry nobody.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.rotations import length, orthonormal
from ..terrain.scene import Scene
from ..terrain.surface import Surface
from .model import add_piece, numbers
from .scenery import Piece, convex_pieces

_MASS = 1e5  # kg. A footfall moves it by nanometres before its motors answer.


@dataclass(frozen=True)
class Mover:
    """Its `pieces` are in the frame of its `surface`."""

    surface: Surface
    pieces: Sequence[Piece]

    @property
    def corners(self) -> Floats:
        return np.vstack([piece.corners for piece in self.pieces])

    @property
    def middle(self) -> Floats:
        return self.corners.mean(0).round(6)


def movers_near(scene: Scene, visited: Floats, times: Floats, margin: float) -> list[Mover]:
    """All that comes within `margin` of the points (times, n, 3) that a body visits."""
    found = (
        Mover(each, convex_pieces(piece, each.from_world(visited, times).reshape(-1, 3), margin))
        for each, piece in scene.movers.items()
    )
    return [mover for mover in found if mover.pieces]


def add_movers(scene: Element, movers: Sequence[Mover]) -> None:
    """Their joints and motors follow the body's. The six controls of each are in m/s² along the
    world's axes, and in rad/s² about its own."""
    world, motors = scene.findall("worldbody")[0], scene.findall("actuator")[0]
    for number, mover in enumerate(movers):
        name, middle = f"mover_{number}", mover.middle
        inertia = _MASS * (1 + length(mover.corners - middle).max() ** 2)
        element = SubElement(world, "body", name=name)
        SubElement(element, "freejoint", name=name)
        spread = numbers([inertia] * 3)
        SubElement(element, "inertial", pos="0 0 0", mass=numbers([_MASS]), diaginertia=spread)
        for index, piece in enumerate(mover.pieces):
            add_piece(scene, element, f"{name}_piece_{index}", piece.corners - middle)
        for gear in np.diag([_MASS] * 3 + [inertia] * 3):
            SubElement(motors, "motor", joint=name, gear=numbers(gear))


class Drive:
    """Steers the `movers` of a model, over so many `steps`."""

    def __init__(self, model: mujoco.MjModel, movers: Sequence[Mover], steps: int) -> None:
        self._model, self._count = model, len(movers)
        clock = np.arange(steps + 1) * model.opt.timestep
        self._next = np.zeros((steps, 7 * len(movers)))
        self._jumps: dict[int, list[tuple[int, Floats]]] = {}
        for number, mover in enumerate(movers):
            address = model.nq - 7 * (len(movers) - number)
            laps = mover.surface.laps
            starts = clock.searchsorted([lap.times[0] for lap in laps[1:]]).clip(max=steps)
            for lap, (first, stop) in zip(laps, pairwise([0, *starts, steps]), strict=True):
                if stop > first:
                    poses = _poses(lap, mover.middle, clock[first : stop + 1])
                    self._next[first:stop, 7 * number : 7 * number + 7] = poses[1:]
                    self._jumps.setdefault(int(first), []).append((address, poses[0]))

    def start(self, data: mujoco.MjData) -> None:
        if self.jump(data, 0):
            data.qvel[-6 * self._count :] = self._velocities(data, 0)

    def jump(self, data: mujoco.MjData, step: int) -> bool:
        """Put back what begins a lap before this step, as a tread does, and say if anything has."""
        for address, pose in self._jumps.get(step, ()):
            data.qpos[address : address + 7] = pose
        return step in self._jumps

    def steer(self, data: mujoco.MjData, step: int) -> None:
        """Set the controls that bring each to its place in one step."""
        if count := 6 * self._count:
            change = self._velocities(data, step) - data.qvel[-count:]
            data.ctrl[-count:] = change / self._model.opt.timestep
            data.ctrl[2 - count :: 6] -= self._model.opt.gravity[2]

    def _velocities(self, data: mujoco.MjData, step: int) -> Floats:
        model, wanted, velocities = self._model, data.qpos.copy(), np.zeros(self._model.nv)
        wanted[-7 * self._count :] = self._next[step]
        mujoco.mj_differentiatePos(model, velocities, model.opt.timestep, data.qpos, wanted)
        return velocities[-6 * self._count :]


def _poses(lap: Surface, point: Floats, clock: Floats) -> Floats:
    """A free joint's `qpos` for a point of a surface, with no jolt at each frame."""
    places = lap.track(point, lap.times)
    tracks = CubicSpline(lap.times, np.dstack([lap.rotations, places]), bc_type="natural")
    # A lap's last step reaches a little past it. After that, a surface rests.
    poses = tracks(clock.clip(lap.times[0], lap.times[-1] + clock[1] - clock[0]))
    turns = Rotation.from_matrix(orthonormal(poses[..., :3])).as_quat()
    return np.hstack([poses[..., 3], np.roll(turns, 1, 1)])
