"""A seat at a table, and the room that there is round it. Places are in the seat's frame."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError, place
from ...motion.clip import Clip
from ...request import Stop
from ...terrain.terrain import Terrain
from .seat import Seat, find_seat
from .sitter import Sitter
from .table import (
    Table,
    apart,
    half_widths,
    in_the_chairs_way,
    in_the_way,
    standing,
    table_at,
    table_near,
)

THIGHS_OFF = 0.24  # Leg lengths from a stance to a table, to stand there at ease.
_BESIDE = np.array([0.36, 0.28])  # Leg lengths from a seat's side at which one stands, best first.
_WIDEST_CHAIR = 1.0  # Leg lengths. A wider seat is a bench, and stays where it is.
_BACK = 0.3  # Leg lengths over the seat, from which a chair has a back to be pulled by.
_LEVEL = 0.1  # Leg lengths within which the floor beside a seat is the floor before it.


class Site:
    """`own` is the seat's geometry, `bare` that on its floor, and `others` all else that is near.

    `room` is from the `stance` to the table, and the seat's `ends` are in order of ease.
    """

    def __init__(
        self,
        seat: Seat,
        table: Table,
        stop: Stop,
        pieces: tuple[Terrain, Terrain, Terrain],
        coming_from: Floats,
    ) -> None:
        self.seat, self.table, self.stop, self.size = seat, table, stop, seat.body.size
        self.bare, self.own, self.others = pieces
        self.stance = seat.from_world(np.mean([hold.position for hold in seat.stance], 0))
        self.room, self.floor = table.edge - self.stance[1], seat.to_world(self.stance)[2]
        self.corners = seat.from_world(self.own.vertices[self.own.triangles.ravel()])
        self.is_backed = self.corners[:, 2].max() > _BACK * self.size
        ends = half_widths(seat, self.own)
        self.is_chair = bool(stop.parts) and np.ptp(ends) < _WIDEST_CHAIR * self.size
        self.ends = ends[
            np.argsort(np.abs(ends - seat.from_world(coming_from)[0]) + 2 * np.abs(ends))
        ]
        self._hindrance = ""

    @classmethod
    def at(cls, body: Sitter, terrain: Terrain, stop: Stop, coming_from: Floats) -> "Site | None":
        """None unless the stop is a low seat that faces a table."""
        bare, own, others = pieces = apart(terrain, stop, body.size)
        if (middle := table_near(own, others, body.size)) is None:
            return None
        try:
            seat = find_seat(body, bare, stop, middle)
        except SurefootError:
            return None
        if seat.furniture.high or (table := table_at(seat, others)) is None:
            return None
        return cls(seat, table, stop, pieces, coming_from)

    def ways_in(self, terrain: Terrain, pulled: float) -> Iterator[Floats]:
        """Places beside the seat from which one can sidestep to its stance."""
        stance = self.stance - [0, pulled, 0]
        for end in self.ends:
            side = (np.sign(end) * self.corners[:, 0]).max()
            for beside in np.sign(end) * (side + _BESIDE * self.size):
                places = self.seat.to_world(np.linspace(stance, [beside, *stance[1:]], 6))
                poses = standing(self.seat.body, places, np.full(len(places), self.seat.heading))
                is_floored = (
                    np.abs(self.others.height(places, self.floor + _LEVEL * self.size) - self.floor)
                    < _LEVEL * self.size
                )
                if is_floored.all() and self.is_clear(poses, terrain):
                    yield np.array([beside, *stance[1:]])

    def is_clear(self, poses: Clip, terrain: Terrain) -> bool:
        near = terrain.near(poses.positions[:, 0], self.size)
        return not self._meets(in_the_way(self.seat.body, poses, near, self.floor))

    def lets_slide(self, ahead: float) -> bool:
        """Whether the chair can go so far towards the table."""
        return not self._meets(in_the_chairs_way(self.seat, self.own, self.others, ahead))

    def refusal(self, may_move: bool) -> SurefootError:
        name, where = (
            self.stop.name,
            place(self.seat.to_world(np.array([0, self.table.edge, self.table.top]))),
        )
        gap = f"Leave {self.stance[1] + THIGHS_OFF * self.size + 0.01:.2f} m between them"
        cure = f"{gap}, and room beside it."
        if self.is_chair and not may_move:
            cure = f"{gap}, or turn on Move Chairs (--move-chairs)."
        elif self.is_chair and (why := self.stop.fixed or self._hindrance):
            cure = f"It cannot be pulled out, since {why}. {cure}"
        return SurefootError(
            f'"{name}" cannot be sat on: "{self.table.name}" is in the way at {where}, and there '
            f"is no room to slide in from the side. {cure}"
        )

    def _meets(self, point: Floats | None) -> bool:
        """Keeps the first thing that was in the way, for a refusal."""
        if point is not None and not self._hindrance:
            self._hindrance = (
                f'"{self.others.name_near(point, 9 * self.size)}" is in the way at {place(point)}'
            )
        return point is not None
