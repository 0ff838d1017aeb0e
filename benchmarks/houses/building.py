"""A seeded house of four rooms, all of it boxes, and an errand in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np

from surefoot import demo

NEIGHBOURS = ((0, 1), (2, 3), (0, 2), (1, 3))


class Door(NamedTuple):
    rooms: tuple[int, int]
    width: float
    height: float


@dataclass
class House:
    """`boxes` are each object's own, as (low, high) in its frame. The walk starts in room 0."""

    boxes: dict[bpy.types.Object, list[np.ndarray]] = field(default_factory=dict)
    doors: list[Door] = field(default_factory=list)
    start: tuple[float, float, float] = (0, 0, 0)
    options: dict = field(default_factory=dict)
    visited: list[int] = field(default_factory=list)
    seat: bpy.types.Object | None = None

    def add(self, name, boxes, at=(0, 0), turn=0.0):
        parts = [demo.add_box(low, high, name) for low, high in boxes]
        with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=parts):
            if len(parts) > 1:
                bpy.ops.object.join()
        parts[0].location[:2], parts[0].rotation_euler.z = at, turn
        self.boxes[parts[0]] = [np.array(box, float) for box in boxes]
        return parts[0]


def build(seed: int) -> House:
    random, house = np.random.default_rng(seed), House()
    (west, east, south, north), half = random.uniform(4.4, 5.4, 4), random.uniform(0.05, 0.18)
    spans = [
        np.array([[x0, y0], [x1, y1]])
        for y0, y1 in ((-south, -half), (half, north))
        for x0, x1 in ((-west, -half), (half, east))
    ]
    house.add("Floor", [((-west - 1, -south - 1, -0.2), (east + 1, north + 1, 0))])
    outer = [((x - 0.1, -south, 0), (x + 0.1, north, 2.8)) for x in (-west - 0.1, east + 0.1)]
    outer += [((-west, y - 0.1, 0), (east, y + 0.1, 2.8)) for y in (-south - 0.1, north + 0.1)]
    house.add("Outer Wall", [*outer, ((-half, -half, 0), (half, half, 2.8))])
    taken = [_add_wall(house, random, rooms, spans, half) for rooms in NEIGHBOURS]
    dining, last = random.integers(1, 4, 2).tolist()
    places = []
    for room, (low, high) in enumerate(spans):
        _add_ceiling(house, random, low, high)
        if room == dining:
            chair, middle = _add_table(house, random, (low + high) / 2)
            taken.append((middle, 2.0))
        places.append(_free_place(random, low, high, taken, 0.45))
        if places[-1] is None:
            places[-1] = low + 0.5
        taken.append((places[-1], 0.5))
        for _ in range(random.integers(2, 6)):
            _add_furniture(house, random, low, high, taken)
    house.start = (*places[0], random.uniform(-np.pi, np.pi))
    goal, errand = demo.add_goal((*places[last], 0)), random.choice(["walk", "sit", "sit and go"])
    house.options = {"goal": goal} if errand != "sit" else {}
    house.visited = [last] * (errand != "sit")
    if errand != "walk":
        house.seat, is_tucked_in = chair
        house.options |= {"sit": house.seat, "move_chairs": is_tucked_in or random.random() < 0.3}
        house.visited.append(dining)
    return house


def _add_wall(house, random, rooms, spans, half):
    """With a door that is ordinary, low, narrow or a little of both. Some let nobody through."""
    axis = int(rooms[1] - rooms[0] == 1)
    first, last = spans[rooms[0]][:, axis]
    kind = random.choice(5, p=[0.2, 0.28, 0.28, 0.16, 0.08])
    widths = ((0.7, 1.0), (0.7, 1.0), (0.38, 0.62), (0.55, 0.7), (0.15, 0.22))[kind]
    heights = ((1.95, 2.1), (1.22, 1.8), (1.95, 2.1), (1.55, 1.8), (0.9, 2.1))[kind]
    width, height = random.uniform(*widths), random.uniform(*heights)
    middle = random.uniform(first + 0.7, last - 0.7)
    left, right = middle - width / 2, middle + width / 2
    boxes = [(first, left, 0), (right, last, 0), (left, right, height)]
    order = [[0, 1, 2], [1, 0, 2]][axis]
    house.add("Wall", [np.array([(a, -half, z), (b, half, 2.8)])[:, order] for a, b, z in boxes])
    house.doors.append(Door(rooms, width, height))
    return np.array([middle, 0])[order[:2]], 0.9


def _add_ceiling(house, random, low, high):
    height = random.uniform(1.5, 1.85) if random.random() < 0.25 else random.uniform(2.1, 2.6)
    house.add("Ceiling", [((*low, height), (*high, 2.8))])
    if random.random() < 0.4:
        y, under = random.uniform(low[1], high[1]), random.uniform(1.35, 1.9)
        depth = random.uniform(0.1, 0.5)
        house.add("Beam", [((low[0], y, min(under, height - 0.05)), (high[0], y + depth, height))])


def _legs(x, y, height, thick=0.04):
    corners = [(a * (x - thick / 2), b * (y - thick / 2)) for a in (-1, 1) for b in (-1, 1)]
    return [
        ((a - thick / 2, b - thick / 2, 0), (a + thick / 2, b + thick / 2, height))
        for a, b in corners
    ]


def _add_table(house, random, middle):
    """Returns the chair to sit on with whether it is pushed under, and the table's middle."""
    x, y, top = random.uniform(0.65, 0.95), random.uniform(0.38, 0.48), random.uniform(0.72, 0.78)
    turn, seat = random.uniform(-np.pi, np.pi), random.uniform(0.42, 0.47)
    house.add(
        "Table",
        [((-x, -y, top - 0.04), (x, y, top)), *_legs(x - 0.03, y - 0.03, top - 0.04, 0.05)],
        middle,
        turn,
    )
    chair = [((-0.22, -0.21, seat - 0.05), (0.22, 0.21, seat)), *_legs(0.22, 0.21, seat - 0.05)]
    chair.append(((-0.22, -0.25, seat - 0.05), (0.22, -0.21, seat + random.uniform(0.38, 0.5))))
    gap = random.uniform(-0.35, 0.7)
    places = [(0.0, 0.0, gap), (0.0, np.pi, random.uniform(-0.35, 0.2))]
    if x > 0.85 and gap < 0:
        places[0] = (-0.3, 0.0, gap)
        places.append((0.35, 0.0, -0.33))
    chairs = []
    for along, side, away in places:
        cos, sin = np.cos(turn + side), np.sin(turn + side)
        at = middle + np.array([[cos, -sin], [sin, cos]]) @ (along, -y - away - 0.21)
        chairs.append(house.add("Chair", chair, at, turn + side + random.uniform(-0.08, 0.08)))
    return (chairs[0], gap < 0.08), middle


def _add_furniture(house, random, low, high, taken):
    x, y = random.uniform(0.2, 0.6), random.uniform(0.15, 0.35)
    top = random.uniform(0.5, 1.45)
    name, boxes = [
        ("Cupboard", [((-x, -y, 0), (x, y, top))]),
        ("Desk", [((-x, -y, 0.7), (x, y, 0.74)), *_legs(x, y, 0.7)]),
        ("Low Table", [((-x, -y, 0.36), (x, y, 0.4)), *_legs(x, y, 0.36)]),
        ("Post", [((-0.04, -0.04, 0), (0.04, 0.04, 2.8))]),
        ("Sofa", [((-x, -y, 0), (x, y, 0.43)), ((-x, -y, 0.43), (x, 0.12 - y, 0.85))]),
    ][random.integers(5)]
    radius = np.abs(np.array(boxes)[..., :2]).max((0, 1)) @ (0.8, 0.8)
    if (at := _free_place(random, low, high, taken, radius)) is not None:
        house.add(name, boxes, at, random.choice([0, np.pi / 2, random.uniform(0, np.pi)]))
        taken.append((at, radius + 0.45))


def _free_place(random, low, high, taken, radius):
    for at in random.uniform(low + radius, high - radius, (40, 2)):
        if all(np.linalg.norm(at - other) > radius + room for other, room in taken):
            return at
    return None
