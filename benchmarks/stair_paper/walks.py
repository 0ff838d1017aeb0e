"""The protocol's input: flat walks of 20 s from different subjects, and the flights to climb."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surefoot import SurefootError
from surefoot.bridge.animation import read_source
from surefoot.bridge.files import open_file
from surefoot.bridge.rig import read_rig
from surefoot.bridge.scene import only_character
from surefoot.bridge.sizing import scale_objects
from surefoot.core.arrays import Floats
from surefoot.core.contacts.contact import Contact
from surefoot.core.contacts.detection import find_contacts
from surefoot.core.gait.cycle import Cycle, find_cycle
from surefoot.core.kinematics.foot import FootTrack
from surefoot.core.live.body import Body
from surefoot.core.motion.character import ADULT_LEG
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.pose import pelvis
from surefoot.core.motion.rotations import about
from surefoot.core.terrain.terrain import Terrain

SECONDS, SPEEDS = 20.0, (0.6, 1.4)
NOISE, ROTATION_NOISE = 0.003, np.radians(0.5)  # Standard deviations, on each axis.
_CADENCE = ((0.04, 3.7), (0.03, 6.1))  # A loop is too regular: these shares wander, over seconds.
_LARGEST_FILE = 800_000  # Bytes. Longer captures wander about, and are slow to import.
_TREADS, _REFERENCE_RATE = 64, 200.0


@dataclass(frozen=True)
class Flight:
    """Straight stairs along +Y. Tread k, at k risers, is centred k treads from the origin."""

    name: str
    rise: float
    run: float
    weighted: bool = True

    @property
    def line(self) -> Floats:
        return np.outer([0.5, _TREADS - 3], [0, self.run, self.rise])

    @property
    def terrain(self) -> Terrain:
        edges = np.repeat(np.arange(-2, _TREADS + 1) - 0.5, 2)[1:-1] * self.run
        levels = np.repeat(np.arange(-2, _TREADS), 2) * self.rise
        vertices = [(x, y, z) for y, z in zip(edges, levels, strict=True) for x in (-1, 1)]
        corners = 2 * np.arange(len(edges) - 1)[:, None, None] + [[0, 1, 3], [0, 3, 2]]
        return Terrain.of(np.array(vertices), corners.reshape(-1, 3))

    def clearance(self, points: Floats) -> Floats:
        """Height over the tread; inside the stairs, minus the distance to the way out."""
        tread = np.rint(points[..., 1] / self.run)
        gap = points[..., 2] - tread * self.rise
        to_riser = points[..., 1] - (tread - 0.5) * self.run
        return np.maximum(gap, -np.hypot(to_riser, np.maximum(-gap - self.rise, 0)))


FLIGHTS = (
    Flight("0° control", 0.173, 0.173 / np.tan(np.radians(30)), weighted=False),
    *(
        Flight(f"{degrees}°", rise, rise / np.tan(np.radians(degrees)))
        for degrees, rise in ((22, 0.109), (30, 0.173), (35, 0.300))
    ),
)


@dataclass(frozen=True)
class Subject:
    name: str
    source: Clip
    walk: Cycle

    @property
    def speed(self) -> float:
        return self.walk.travel / self.walk.loop.period

    def clip(self, rate: float) -> Clip:
        """It opens with both feet down."""
        clock = np.arange(round(SECONDS * rate)) / rate
        wander = sum(a * p / (2 * np.pi) * (1 - np.cos(2 * np.pi * clock / p)) for a, p in _CADENCE)
        start = (self.walk.footfall(1).lands + self.walk.footfall(0).lifts) / 2
        return self.walk.play(start + clock + wander, rate)

    def trackers(self, rate: float, noise: np.random.Generator | None = None) -> Clip:
        clean = Body.walking(self.walk).trackers(self.clip(rate))
        if noise is None:
            return clean
        moves, turns = noise.normal(size=(2, *clean.positions.shape))
        rotations = about(ROTATION_NOISE * turns) @ clean.rotations
        return Clip(rate, clean.positions + NOISE * moves, rotations)

    def contacts(self) -> list[Contact]:
        """The reference: the offline finder of `--keep-timing`, which the live one does not use."""
        walk, clip = self.walk, self.clip(_REFERENCE_RATE)
        pairs = zip(walk.character.legs, walk.soles, strict=True)
        feet = [FootTrack.read(clip, leg, sole) for leg, sole in pairs]
        nowhere = Terrain.of(np.eye(3) - 1e3, np.array([[0, 1, 2]]))
        waist = pelvis(walk.character, clip)
        return find_contacts(feet, walk.soles, waist, nowhere, clip.fps, walk.size).footfalls


def choose_subjects(folder: Path, count: int) -> list[Subject]:
    """For each of `count` even speeds, the nearest walk by someone not yet chosen.

    A file's subject is its name up to the first underscore.
    """
    files = [file for file in sorted(folder.glob("*.bvh")) if file.stat().st_size < _LARGEST_FILE]
    left = [s for s in map(_read, files) if s and SPEEDS[0] <= s.speed <= SPEEDS[1]]
    chosen = []
    for speed in np.linspace(*SPEEDS, count):
        if not left:
            raise SystemExit(f'"{folder}" has walks by {len(chosen)} subjects, and needs {count}.')
        chosen.append(left[np.argmin([abs(subject.speed - speed) for subject in left])])
        left = [s for s in left if s.name.split("_")[0] != chosen[-1].name.split("_")[0]]
    return sorted(chosen, key=lambda subject: subject.speed)


def _read(file: Path) -> Subject | None:
    """BVH has no unit, so every subject is given an adult's legs."""
    try:
        open_file(file)
        armature = only_character()
        scale_objects([armature], ADULT_LEG / read_rig(armature).leg_length, armature.name)
        rig = read_rig(armature)
        source = read_source(rig).clip
        return Subject(file.stem, source, find_cycle(rig.character, source))
    except SurefootError:
        return None
