"""Footsteps that are decided a frame at a time, from a forecast that changes as sensors arrive.

Each foot has a print, and perhaps a next step. Until that begins it is planned anew on each frame,
and after that it is steered. Frames count from the one that is being decided.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.footholds import rest_feet, sound_places
from ...kinematics.foot import FootTrack
from ...kinematics.joint_limits import TOES_BEND, max_step
from ...kinematics.sole import Sole
from ...motion.character import ADULT_LEG
from ...motion.rotations import UP, about_x, about_z, length, on_slope, rotate, wrapped
from ...motion.signals import ease, spells
from ...terrain.grid import rings
from ...terrain.terrain import Terrain
from .build import RATE
from .footsteps import DRIFT, FIDGET, LEVEL, RELUCTANCE, SQUAT, SWING, TWIST, Gait
from .keypoints import FEET, KNEES, PELVIS, SEATED, Keypoints
from .source import FLAT

# Metres are an adult's.
_SHORTEST_STANCE = 5  # Frames
_LONGEST_SWING = 13  # Frames. The policy cannot balance on one foot for as long as people do.
_NOTICE = 4  # Frames in which the weight shifts, before a step that the forecast does not have.
_COMMITTED = 2  # Frames before it lands, from which a step is no longer steered.
_RUNNING = 2.1  # m/s from which both feet may be in the air.
_LIFT = 0.07  # m in mid-swing.
_ARRIVING = 0.9  # Share of a swing by which the foot is over its print, so as not to scuff.
_CLIMBING = 1.6  # Times quicker than the swing that a foot changes its level.
_NARROWEST = 0.12  # m between the middles of two feet that are abreast.
_LEEWAY = 0.04  # m by which a foot may land aside from its print, and should still be borne.
_LEAP = 2.0  # m from its estimate, at which a foot is put there with no step.
_SAME_PLACE = 0.03  # m by which a step's aim may move before its foothold is looked for again.
_LONGEST_LEG = 0.99  # Of its length, past which the heel rises.
_SWAYING = 0.45  # Share of the way, on each frame, that each of two filters lets the hips sway.
_DOUBT = 0.58  # Belief that a foot is planted, under which it steps.
_FORCED = 1.0  # Drift that calls for a step from a stand.
_LEFT_BEHIND = 1.2  # Drift that calls for one at once.
_SWAY_LAG = 3  # Frames by which those filters are late, and so look ahead.
_LEANING = 0.5  # Share of the move that balance asks of a step. The hips make the rest.
_AROUND = rings((1, 8), 0.2)  # Where the ground is felt, in m from a print.


@dataclass(frozen=True)
class _Print:
    place: Floats
    heading: float
    normal: Floats


@dataclass(frozen=True)
class _Step:
    """The foot is in the air from the frame `lifts`, and on its print `to` from `lands`."""

    lifts: int
    lands: int
    to: _Print
    forced: bool = False


@dataclass
class _Foot:
    """It last stood on `start`, and is `at` a point of the way from there, `phase` of the time.

    It is `early` while the forecast still has it in a swing that it has already taken.
    """

    start: _Print
    at: _Print
    stood: int = _SHORTEST_STANCE
    phase: float = 0.0
    hurdle: float = 0.0
    early: bool = False
    step: _Step | None = None
    found: tuple[Floats, _Print] | None = None


class Stepper:
    def __init__(self, soles: tuple[Sole, Sole], terrain: Terrain, size: float) -> None:
        self._soles, self._terrain, self._size = soles, terrain, size
        self._feet: list[_Foot] = []
        self._sway = np.zeros((2, 3))

    def walk(self, body: Keypoints, now: int) -> tuple[Keypoints, Floats]:
        """Decide the frame `now` of a forecast. Gives the plan from there, and the toes' bend."""
        ankles, frames = body.ankles(self._soles), body.frames[:, FEET]
        tracks = [
            FootTrack.of(ankles[:, side], frames[:, side], np.zeros(len(body))) for side in (0, 1)
        ]
        gait = Gait(body, tracks, self._soles)
        self._body, self._prints, self._headings = (
            body[now:],
            gait.prints[now:],
            gait.headings[now:],
        )
        self._gait, self._now = gait, now
        self._loads = gait.excess(gait.prints, body.support[:, :2] > 0.5)
        if not self._feet or max(map(self._astray, (0, 1))) > _LEAP * self._size:
            self._begin()
        self._schedule()

        points, frames, support = body.points.copy(), body.frames.copy(), body.support.copy()
        prints, borne, bends = gait.prints.copy(), support[:, :2] > 0.5, []
        for side, (track, sole) in enumerate(zip(tracks, self._soles, strict=True)):
            places, headings, normals, phase = self._path(self._feet[side])
            planted, aloft = phase % 1 == 0, np.sin(np.pi * phase)
            ground = on_slope(headings, normals)
            pitch = self._pitch(track.pitch[now:], places, ground, side)
            rotation = ground @ about_x(pitch)
            ankle = places + rotate(ground, sole.rolled_ankle(pitch, np.array(np.inf)))
            points[now:, FEET.start + side] = ankle - rotation @ sole.ankle
            frames[now:, FEET.start + side], support[now:, side] = rotation, planted
            # Before this stance, and after the next one, the forecast's own feet bear the body.
            again = np.append((phase >= 1) & (body.support[now:, side] < 0.5), True)
            known = now + max(int(again.argmax()), _NOTICE)
            prints[now:known, side], borne[now:known, side] = (
                places[: known - now],
                planted[: known - now],
            )
            if planted[0]:
                stood = slice(max(now - self._feet[side].stood, 0), now)
                prints[stood, side], borne[stood, side] = places[0], True
            bends.append(np.clip(-pitch, 0, TOES_BEND) * (1 - aloft) * sole.toes_bend)
        points[:, KNEES] += (points[:, FEET] - body.points[:, FEET]) / 2
        self._sway[0] += _SWAYING * (gait.sway(prints, borne)[now + _SWAY_LAG] - self._sway[0])
        self._sway[1] += _SWAYING * (self._sway[0] - self._sway[1])
        body = Keypoints(body.build, points, frames, support)[now:]
        return body.with_hips_moved(self._sway[1]), np.column_stack(bends)

    def _astray(self, side: int) -> float:
        return float(length(self._feet[side].at.place - self._prints[0, side]))

    def _begin(self) -> None:
        self._feet = [_Foot(at, at) for at in (self._aim(side, 0, 1) for side in (0, 1))]
        lighter = int(self._body.support[0, :2].argmin())
        for side, foot in enumerate(self._feet):
            foot.start = foot.at = self._foothold(side, foot.at)
        if self._body.support[0, lighter] < 0.5:
            lands = max(self._landing(lighter, 0), _COMMITTED + 1)
            self._feet[lighter].phase = max(1 - lands / (2 * SWING - 1), 0.01)
            self._feet[lighter].step = _Step(-SWING, lands + 1, self._aim(lighter, lands))

    def _schedule(self) -> None:
        for side, foot in enumerate(self._feet):
            if step := foot.step:
                step = replace(step, lifts=step.lifts - 1, lands=step.lands - 1)
            foot.early &= bool(self._body.support[0, side] < 0.5) and foot.stood < SWING
            begun = step and (step.lifts < 0 or step.forced)
            foot.step = self._steered(side, step) if step and begun else self._foreseen(side)
        self._force_step()
        left, right = (foot.step for foot in self._feet)
        hips = self._body.points[:2, PELVIS]
        if not (left and right) or length(hips[1] - hips[0]) * RATE > _RUNNING * self._size:
            return
        later = int((right.lifts, self._feet[0].stood) > (left.lifts, self._feet[1].stood))
        first, second = (left, right) if later else (right, left)
        if second.lifts < 0 or second.lifts > first.lands:
            return
        # The first hurries, and the second waits for what is left.
        lands = max((first.lands + second.lifts) // 2, first.lifts + SWING, _COMMITTED)
        first = replace(first, lands=min(max(lands, first.lands - 1), first.lands))
        lands = max(second.lands, first.lands + 1 + SWING)
        self._feet[1 - later].step = first
        self._feet[later].step = _Step(first.lands + 1, lands, self._aim(later, lands))

    def _foreseen(self, side: int) -> _Step | None:
        """The first swing of the forecast that goes somewhere, and has not been taken."""
        foot = self._feet[side]
        for first, stop in spells(self._body.support[:, side] < _DOUBT)[int(foot.early) :]:
            lifts = max(int(first), _SHORTEST_STANCE - foot.stood)
            lands = min(max(int(stop), lifts + SWING), lifts + _LONGEST_SWING)
            to = self._aim(side, lands)
            seated = self._body.support[first, SEATED]
            if stop > lifts + 1 and self._drift(foot.at, to) > FIDGET + seated / 2:
                return _Step(lifts, lands, to)
        return None

    def _force_step(self) -> None:
        """For a foot that the body is leaving behind, if the forecast is late with its step."""
        ahead = _NOTICE + SWING + 1
        aims = [self._aim(side, ahead) for side in (0, 1)]
        coming = [foot.step and foot.step.lifts <= _NOTICE for foot in self._feet]
        drifts = [
            0 if soon else self._drift(foot.at, aim)
            for foot, aim, soon in zip(self._feet, aims, coming, strict=True)
        ]
        side, seated = int(np.argmax(drifts)), self._body.support[0, SEATED]
        foot, other = self._feet[side], self._feet[1 - side].step
        squatting = (self._body.points[0, PELVIS] - aims[side].place)[2] < SQUAT * self._size
        soonest = min(each.step.lifts if each.step else np.inf for each in self._feet)
        if soonest > ahead and drifts[side] > _FORCED + squatting * (1 - seated):
            foot.step = _Step(_NOTICE, ahead, aims[side], True)
        elif not coming[side] and not (other and other.lifts >= 0) and foot.stood > SWING:
            lifts = other.lands + 1 if other else 0
            # By then the forecast has it standing, and far from here.
            then = min(lifts, len(self._prints) - 1)
            if self._drift(foot.at, self._aim(side, then, 1)) > _LEFT_BEHIND + squatting and (
                not foot.step or foot.step.lifts > lifts
            ):
                foot.step = _Step(lifts, lifts + SWING + 1, self._aim(side, lifts + SWING + 1))

    def _steered(self, side: int, step: _Step) -> _Step:
        if step.lands <= _COMMITTED:
            self._feet[side].early = True
            return step
        seen = self._landing(side, max(step.lifts + SWING, 0))
        lands = int(np.clip(max(seen, _COMMITTED), step.lands - 1, step.lands + 1))
        lands = step.lands if step.forced else min(lands, step.lifts + _LONGEST_SWING)
        aim = self._aim(side, due := max(lands, min(seen, lands + _NOTICE)))
        first = min(self._now + due, len(self._gait.prints) - _NOTICE)
        aim.place[:] += _LEANING * self._gait.miss(
            side, slice(first, first + 2 * SWING), *self._loads
        )
        return replace(step, lands=lands, to=self._foothold(side, aim))

    def _landing(self, side: int, earliest: int) -> int:
        return earliest + int(np.append(self._body.support[earliest:, side] > 0.5, True).argmax())

    def _aim(self, side: int, lands: int, frames: int = 4) -> _Print:
        """Where the forecast has a foot stand from that frame, clear of the other one."""
        first = min(lands + frames // 2, len(self._prints) - frames)
        place, heading = (
            track[first : first + frames, side].mean(0) for track in (self._prints, self._headings)
        )
        # Its level is surest once it bears the body.
        borne = self._body.support[first : first + 2 * frames, side] ** 4 + 1e-9
        place[2] = np.average(self._prints[first : first + 2 * frames, side, 2], weights=borne)
        if self._feet:
            axes = about_z(heading)
            across, along, _ = (place - self._feet[1 - side].at.place) @ axes / self._size
            room = (_NARROWEST - (2 * side - 1) * across) * ease((0.35 - abs(along)) / 0.15)
            place += axes[:, 0] * (2 * side - 1) * np.clip(room, 0, _NARROWEST) * self._size
        return _Print(place, float(heading), UP)

    def _drift(self, start: _Print, end: _Print) -> float:
        """1 calls for a step."""
        *moved, risen = (end.place - start.place) / self._size
        turned = wrapped(end.heading - start.heading)
        return float(np.hypot(np.hypot(*moved) / DRIFT, turned / TWIST) + (abs(risen) > LEVEL))

    def _foothold(self, side: int, aim: _Print) -> _Print:
        foot, sole, leg = self._feet[side], self._soles[side], self._size * ADULT_LEG
        ground = self._terrain.height(
            aim.place + self._size * _AROUND, aim.place[2] + max_step(leg)
        )
        if not np.isfinite(ground).any():
            return aim
        if ground.max() - ground.min() < 1e-3 * leg:
            return replace(aim, place=np.append(aim.place[:2], ground[0]))
        if not foot.found or length(foot.found[0] - aim.place) > _SAME_PLACE * self._size:
            heading = np.array([aim.heading])
            wider = replace(sole, half_width=sole.half_width + _LEEWAY * self._size)
            places = sound_places(
                self._terrain, wider, aim.place[None], heading, leg, RELUCTANCE, True
            )
            (hold,) = rest_feet(self._terrain, sole, side, places, heading, leg)
            near = abs(hold.position[2] - aim.place[2]) < max_step(leg)
            foot.found = aim.place, _Print(hold.position, aim.heading, hold.normal) if near else aim
        return foot.found[1]

    def _path(self, foot: _Foot) -> tuple[Floats, Floats, Floats, Floats]:
        """A print that glides through the swing: its places, headings and normals, and the
        swing's phase. Moves the `foot` on by a frame."""
        frames, at = np.arange(len(self._prints)), foot.at
        step = foot.step or _Step(len(frames), len(frames) + 1, at)
        begins = max(step.lifts, 0) - 1
        share = ((frames - begins) / (step.lands - begins)).clip(0, 1)
        phase = 1 - (1 - foot.phase) * (1 - share)
        moved = _rest_of(phase / _ARRIVING, foot.phase / _ARRIVING, share)[:, None]
        places = at.place + moved * (step.to.place - at.place)
        normals = at.normal + moved * (step.to.normal - at.normal)
        headings = at.heading + moved[:, 0] * wrapped(step.to.heading - at.heading)
        # A foot rises before it passes a nosing, and drops after.
        late = (_CLIMBING - 1) * (step.to.place[2] <= foot.start.place[2])
        risen = _rest_of(_CLIMBING * phase - late, _CLIMBING * foot.phase - late, share)
        places[:, 2] = at.place[2] + risen * (step.to.place[2] - at.place[2])
        level = max(foot.start.place[2], step.to.place[2])
        hurdle = self._hurdle(foot.start, step.to, level) if step.lifts < SWING else level
        foot.hurdle = max(hurdle, foot.hurdle) if foot.phase else hurdle
        lift = _LIFT * self._size + max(foot.hurdle - level, 0)

        foot.at, foot.phase = _Print(places[0].copy(), headings[0], normals[0]), phase[0]
        foot.stood += 1
        if step.lands <= 0:
            foot.start, foot.phase, foot.step, foot.stood = foot.at, 0.0, None, 0
        places[:, 2] += lift * np.sin(np.pi * phase)
        return places, headings, normals, phase

    def _hurdle(self, start: _Print, end: _Print, level: float) -> float:
        """The height of the highest ground on the way."""
        way = np.linspace(start.place, end.place, 8)
        ground = self._terrain.height(way, level + max_step(self._size * ADULT_LEG))
        return float(ground.max())

    def _pitch(self, guess: Floats, places: Floats, ground: Floats, side: int) -> Floats:
        """The forecast's, but flat if it nearly is, and on tiptoe if the leg is too short."""
        sole, body, slope = self._soles[side], self._body, np.arcsin(ground[:, 2, 1])
        pitch = (guess - slope) * ease(np.abs(guess - slope) / FLAT - 1)
        pitch *= 1 - body.support[:, SEATED]
        hip = (
            body.points[:, PELVIS] + (side - 0.5) * 0.18 * self._size * body.frames[:, PELVIS, :, 0]
        )
        leg = places + rotate(ground, sole.rolled_ankle(pitch, np.array(np.inf))) - hip
        short = (length(leg) - _LONGEST_LEG * ADULT_LEG * self._size).clip(0)
        behind = ease(-(leg * ground[..., 1]).sum(1) / (0.2 * self._size))
        return np.maximum(pitch - behind * short / sole.half_length, -1.1)


def _rest_of(shares: Floats, done: float, otherwise: Floats) -> Floats:
    """An eased move at these `shares` of its time, as shares of what is left of it after `done`."""
    left = 1 - ease(done)
    return np.asarray(1 - (1 - ease(shares)) / left) if left > 1e-3 else otherwise
