"""Choose a way onto a seat at a table: step in before it, slide in, or first pull the chair out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Contact, Effector
from ...kinematics.arm import arm_sides
from ...kinematics.hand import hand_of
from ...motion.character import tempo_of
from ...motion.rotations import UP, about_z, forward_of
from ...planning.seats.posture import floor_feet
from ...planning.seats.seat import Seat
from ...planning.seats.site import THIGHS_OFF, Site
from ...planning.seats.table import (
    SITTING_DEPTH,
    from_the_side,
    in_the_chairs_way,
    in_the_way,
    sitting,
    standing,
)
from ...planning.stepper import Stepper
from ...planning.turning import stand_at
from ...terrain.terrain import Terrain
from .at_table import TAKING_HOLD, SitAtTable, Station
from .fit import fit_body
from .shifting import Shift
from .sit import Sit

_TURNING_ROOM = 0.75  # Leg lengths from a stance to a table, in which one can walk up and turn.
_DRAWN_IN = np.array([0.31, 0.38, 0.46, 0.56])  # Leg lengths from the hips to a table, best first.
_LEAST_PULL = 0.15  # Leg lengths. A chair that is taken hold of goes at least so far.
_TO_THE_CHAIR = np.radians(50)  # By which one who pulls it turns from the table.
_ARMS_SWEEP = 0.55  # Leg lengths of a pull that the arm makes. For more, one steps back.
_PULLING = 0.9  # s that a pull takes with no steps.
_IN_PASSING = 0.05  # s for which the feet are together, on the way.


@dataclass(frozen=True)
class WaysIn:
    """Each gives its routine, or None if there is no room for it."""

    site: Site
    stepper: Stepper
    terrain: Terrain
    sit_on: Callable[[Seat, Shift | None], Sit]

    def best(self, may_move: bool) -> SitAtTable | None:
        """None if there is so much room before the table that it makes no odds."""
        site = self.site
        moves = may_move and site.is_chair and not site.stop.fixed
        if site.room > _TURNING_ROOM * site.size and not moves:
            return None
        if found := (moves and self.moving_it()) or self.stepping_in() or self.sliding_in():
            return found
        if site.room > THIGHS_OFF * site.size or not site.is_backed:
            return None
        raise site.refusal(may_move)

    def stepping_in(self) -> SitAtTable | None:
        """Sideways, between the seat and the table."""
        for way_in in self.site.ways_in(self.terrain, 0.0):
            station = self._station(way_in, 0.0, _IN_PASSING)
            return self._routine(self.terrain, self.sit_on(self.site.seat, None), station)
        return None

    def sliding_in(self) -> SitAtTable | None:
        """One sits on the end of the seat, and swings the legs in under the table."""
        site, seat, size, shares = self.site, self.site.seat, self.site.size, np.linspace(0, 1, 7)
        for end in site.ends[np.isinf(seat.furniture.sides[(site.ends > 0).astype(int)])]:
            side = from_the_side(seat, site.bare, end, site.stop.name)
            assert side.depth
            start = side.to_world(np.array([0, -side.depth, 0]))
            # On a bench one stays near the end, unless an empty has asked for another place.
            stays = bool(site.stop.parts) and abs(end) > side.depth * 1.3
            depth = min(SITTING_DEPTH * size, seat.furniture.length - 0.18 * size)
            last = seat.to_world(np.array([seat.from_world(start)[0] * stays, -depth, 0]))
            hips = np.linspace(start, last, len(shares))
            headings = side.heading + shares * (seat.heading - side.heading)
            middle = np.mean([hold.position for hold in side.stance], 0)
            poses = sitting(side, hips, headings), standing(seat.body, middle[None], headings[:1])
            if all(site.is_clear(each, site.others) for each in poses):
                travel = (last - start) @ about_z(side.heading)
                sit = self.sit_on(side, Shift(travel, seat.heading - side.heading, size))
                away = size * (0.25 * forward_of(side.heading) - 0.15 * forward_of(seat.heading))
                return self._routine(self.terrain, replace(sit, approach=middle + away))
        return None

    def moving_it(self) -> SitAtTable | None:
        """The chair is pulled out as far as one needs to stand before it, and then drawn in."""
        site, seat = self.site, self.site.seat
        lack = THIGHS_OFF * site.size - site.room
        pulled = max(lack, _LEAST_PULL * site.size) if lack > 0 else 0.0
        can_pull = site.is_backed and arm_sides(seat.body.character)
        if pulled and not (can_pull and site.lets_slide(-pulled)):
            return None
        back = -pulled * forward_of(seat.heading)
        moved = np.isin(np.arange(len(self.terrain.vertices)), site.own.triangles)
        terrain = replace(self.terrain, vertices=self.terrain.vertices + np.outer(moved, back))
        left, right = (replace(hold, position=hold.position + back) for hold in seat.stance)
        out = replace(seat, edge=seat.edge + back, stance=(left, right))
        sit = self.sit_on(out, self._drawing_in(pulled))
        parts = site.stop.parts * bool(pulled or sit.shift)
        if site.room > _TURNING_ROOM * site.size:
            return replace(self._routine(terrain, sit), parts=parts)
        for way_in in site.ways_in(terrain, pulled):
            if (pulling := self._pulling(terrain, way_in, pulled) if pulled else []) is not None:
                routine = self._routine(
                    terrain, sit, *pulling, self._station(way_in, 0.0, _IN_PASSING)
                )
                grip = self._grip(np.sign(way_in[0])) if pulled else None
                return replace(routine, parts=parts, pulled=pulled, grip=grip)
        return None

    def _pulling(self, terrain: Terrain, way_in: Floats, pulled: float) -> list[Station] | None:
        """Where to stand for a pull, after which the chair is as in `terrain`."""
        site, seat, size = self.site, self.site.seat, self.site.size
        first, turned = way_in - [0, 0.08 * size, 0], np.sign(way_in[0]) * _TO_THE_CHAIR
        steps = max(pulled - _ARMS_SWEEP * size, 0)
        places = np.array([first, first - [0, max(steps, 0.2 * size), 0]])[: 1 + bool(steps)]
        poses = standing(
            seat.body, seat.to_world(places), np.full(len(places), seat.heading + turned)
        )
        if not (site.is_clear(poses, terrain) and site.is_clear(poses, self.terrain)):
            return None
        pause = TAKING_HOLD if steps else 1.5 * TAKING_HOLD + _PULLING
        return [self._station(at, turned, tempo_of(size) * pause) for at in places]

    def _drawing_in(self, pulled: float) -> Shift | None:
        site, seat, size = self.site, self.site.seat, self.site.size
        places = seat.from_world(np.array([hold.position for hold in seat.stance]))
        feet = floor_feet(seat.body, places, np.zeros(2), 1)
        depth = -fit_body(seat, seat.body.standing, feet, own=False).hips[1]
        for ahead in site.table.edge + depth - _DRAWN_IN * size:
            hips = seat.to_world(np.linspace([0, -pulled, 0], [0, ahead, 0], 5) - [0, depth, 0])
            poses = sitting(seat, hips, np.full(len(hips), seat.heading))
            fits = ahead <= 0 or in_the_chairs_way(seat, site.own, site.others, ahead) is None
            if (
                ahead + pulled > 0.1 * size
                and fits
                and in_the_way(seat.body, poses, site.others, site.floor) is None
            ):
                return Shift(np.array([0, ahead + pulled, 0]), 0.0, size)
        return None

    def _grip(self, way: float) -> Contact:
        """On top of the back, towards the corner that is nearer to one who stands on that side."""
        site, seat = self.site, self.site.seat
        sides = arm_sides(seat.body.character)
        side = min(sides, key=lambda each: each == (way > 0))
        x = way * max((way * site.corners[:, 0]).max() - 0.15 * site.size, 0)
        rows = np.linspace(site.corners[:, 1].min(), 0, 80)
        probes = seat.to_world(np.column_stack([0 * rows + x, rows, 0 * rows]))
        probes[:, 2] = site.own.height(probes, np.inf)
        palm = probes[probes[:, 2] > probes[:, 2].max() - 0.005 * site.size].mean(0)
        rotation = about_z(np.array([seat.heading + way * _TO_THE_CHAIR]))
        palm = hand_of(seat.body.character, side).rested(site.own, palm[None], rotation, UP)
        return Contact.posed(Effector.LEFT_PALM + side, palm[0], rotation[0], 0, 0)

    def _station(self, at: Floats, turned: float, seconds: float) -> Station:
        site = self.site
        left, right = stand_at(
            self.stepper, site.others, site.seat.to_world(at), site.seat.heading + turned
        )
        return Station((left, right), seconds)

    def _routine(self, terrain: Terrain, sit: Sit, *stations: Station) -> SitAtTable:
        site = self.site
        near = terrain.near(site.seat.edge[None], 4 * site.size)
        return SitAtTable(
            self.stepper, near, site.seat, site.table, replace(sit, at_table=True), stations
        )
