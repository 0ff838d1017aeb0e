"""A seat, as one character would use it.

A seat's own frame has its origin on the front edge, between the knees. The sitter faces +Y.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Foothold
from ...contacts.footholds import rest_feet
from ...errors import SurefootError
from ...motion.character import LEFT, RIGHT
from ...motion.clip import Clip
from ...motion.pose import pelvis
from ...motion.rotations import about_z, length
from ...presets import read_preset
from ...recall import recalled
from ...request import Stop
from ...terrain.terrain import Terrain
from .furniture import Furniture, measure_furniture
from .posture import floor_feet, posed
from .search import Place, find_place
from .sitter import Sitter

# In leg lengths.
_CLEARANCE = 0.03  # Between the furniture and the back of the standing body.
_LEAST_FOLD = 0.47  # From hip to ankle. Any nearer, and the knee bends past 125 degrees.
_HIP_OVER_SEAT, _LEAST_DEPTH = 0.09, 0.15
_STANDING_LEG = 0.985
_SQUEEZE = 0.05  # By which each hip may be too wide for the gap between two arms.


@dataclass(frozen=True)
class Seat:
    """The left and right foot's `stance` for sitting down and rising, and the sitter's `heading`.

    `furniture` is in the seat's own frame, which stands at `edge`. `depth` is how far behind
    the edge the artist has asked for the pelvis to be.
    """

    stance: tuple[Foothold, Foothold]
    heading: float
    edge: Floats
    depth: float | None
    furniture: Furniture
    body: Sitter

    def to_world(self, points: Floats) -> Floats:
        return points @ about_z(self.heading).T + self.edge

    def from_world(self, points: Floats) -> Floats:
        return (points - self.edge) @ about_z(self.heading)

    def clip_to_world(self, clip: Clip) -> Clip:
        return Clip(clip.fps, self.to_world(clip.positions), about_z(self.heading) @ clip.rotations)

    def clip_from_world(self, clip: Clip) -> Clip:
        return Clip(
            clip.fps, self.from_world(clip.positions), about_z(-self.heading) @ clip.rotations
        )


@recalled
def find_seat(body: Sitter, terrain: Terrain, stop: Stop, coming_from: Floats) -> Seat:
    """Raises `SurefootError` if `stop` cannot be sat on, and says why."""
    return seat_at(body, terrain, find_place(terrain, stop, coming_from, body.size), stop.name)


def seat_at(body: Sitter, terrain: Terrain, place: Place, name: str) -> Seat:
    size, toe_out = body.size, body.toe_out
    turn, floor = about_z(place.heading), place.floor - place.edge[2]
    terrain = terrain.near(place.edge[None], 2 * size)
    used, triangles = np.unique(terrain.triangles, return_inverse=True)
    terrain = replace(terrain, vertices=terrain.vertices[used], triangles=triangles.reshape(-1, 3))
    local = replace(terrain, vertices=(terrain.vertices - place.edge) @ turn)
    furniture = measure_furniture(local, floor, body)
    hips = np.ptp(body.skin.pose(body.standing)[0, body.rump, 0])
    if hips > (gap := np.ptp(furniture.sides)) + 2 * _SQUEEZE * size:
        raise SurefootError(
            f'"{name}" is {gap:.2f} m wide between its arms, and this character is '
            f"{hips:.2f} m at the hips. Scale it, or pick a wider seat."
        )

    middles = _stand_clear(body, furniture, toe_out, place.heels)
    places, headings = middles @ turn.T + place.edge, place.heading + toe_out
    # Feet are laid on what is near the floor's level, and never on the seat over their heels.
    low = terrain.vertices[terrain.triangles, 2].min(1) < place.floor + _HIP_OVER_SEAT * size
    ground = replace(terrain, triangles=terrain.triangles[low], owners=terrain.owners[low])
    left, right = (
        replace(
            rest_feet(ground, body.soles[side], side, places[[side]], headings[[side]], size)[0],
            facing=place.heading,
        )
        for side in (LEFT, RIGHT)
    )
    return Seat((left, right), place.heading, place.edge, place.depth, furniture, body)


def _stand_clear(body: Sitter, furniture: Furniture, toe_out: Floats, heels: float) -> Floats:
    """The soles' middles (2, 3): as far back as the heels, the calves and the knees' bend allow."""
    size, sole, floor = body.size, body.soles[LEFT], furniture.floor
    hips = body.standing.positions[0, [leg.thigh for leg in body.character.legs]]
    apart = max(0.55 * float(length(hips[1] - hips[0])), 1.5 * sole.half_width, 0.1 * size)
    middles = np.array([[-apart, 0, floor], [apart, 0, floor]])
    feet = floor_feet(body, middles, toe_out, 1)
    over = np.array([[0, sole.ankle[1] / 2, floor + sole.ankle[2] + _STANDING_LEG * size]])
    clip = posed(body, body.standing, over, feet)
    points = np.concatenate(
        [body.skin.pose(clip)[0], *(each.skin.pose(clip)[0] for each in body.soles)]
    )
    points[:, 2] = np.maximum(points[:, 2], floor + 0.05 * size)
    # Whatever stands further ahead is no part of the seat.
    behind = furniture.relief.depths(points)[1]
    behind = behind[behind + points[:, 1] < heels + 0.1 * size]
    clear = max(behind.max(initial=0.0), heels + sole.half_length) + _CLEARANCE * size

    fold = _HIP_OVER_SEAT * size - (pelvis(body.character, clip)[0, 2] - _STANDING_LEG * size)
    ahead = np.sqrt(max((_LEAST_FOLD * size) ** 2 - fold**2, 0)) - _LEAST_DEPTH * size
    middles[:, 1] = max(clear, ahead - sole.ankle[1])
    middles[RIGHT, 1] += read_preset("moves")["stand"]["stagger"] * size
    return middles
