"""Footsteps that are decided a frame at a time, from a forecast that changes as sensors arrive.

Each foot has a print, and perhaps a next step. Until that begins it is planned anew on each frame,
and after that it is steered. Frames count from the one that is being decided.
"""

from dataclasses import replace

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
from .footsteps import DRIFT, FIDGET, LEVEL, PACES, RELUCTANCE, SQUAT, SWING, TWIST, Gait
from .forecaster import FUTURE
from .keypoints import FEET, KNEES, PELVIS, SEATED, Keypoints
from .source import FLAT
from .swings import SHORTEST_STANCE, Foot, Print, Step

# Metres are an adult's.
# Frames, standing and walking. The policy cannot balance on one foot for as long as people do,
# but a walker's foot that lands before the wearer's throws the body off the head.
_LONGEST_SWING = (13, 18)
_NOTICE = 4  # Frames in which the weight shifts, before a step that the forecast does not have.
_COMMITTED = 2  # Frames before it lands, from which a step is no longer steered.
_RUNNING = 2.1  # m/s from which both feet may be in the air.
_NARROWEST = 0.12  # m between the middles of two feet that are abreast.
_LEEWAY = 0.04  # m by which a foot may land aside from its print, and should still be borne.
_LEAP = 2.0  # m from its estimate, at which a foot is put there with no step.
_SAME_PLACE = 0.03  # m by which a step's aim may move before its foothold is looked for again.
_LONGEST_LEG = 0.99  # Of its length, past which the heel rises.
_SWAY = (1.0, 0.7)  # Of what balance asks of the hips, standing and walking. A walker can step.
_SWAYING = 0.45  # Share of the way, on each frame, that each of two filters lets the hips sway.
_DOUBT = 0.58  # Belief that a foot is planted, under which it steps.
_FORCED = 1.0  # Drift that calls for a step from a stand.
_SHUFFLED = 0.6  # And from a seat, where it costs no balance. Getting up needs the feet in place.
_LEFT_BEHIND = 1.2  # Drift that calls for one at once.
_SWAY_LAG = 3  # Frames by which those filters are late, and so look ahead.
_LEANING = 0.5  # Share of the move that balance asks of a step. The hips make the rest.
_BEARING = 0.8  # Likewise, once the sensors tell how the foot will bear the body alone.
_STANCE = 12  # Frames of a stance that tell where its print is.
_BLURRED = 3  # Frames at the end of a forecast, in which its forces are not known.
_AROUND = rings((1, 8), 0.2)  # Where the ground is felt, in m from a print.


class Stepper:
    def __init__(self, soles: tuple[Sole, Sole], terrain: Terrain, size: float) -> None:
        self._soles, self._terrain, self._size = soles, terrain, size
        self._feet: list[Foot] = []
        self._sway = np.zeros((2, 3))

    def walk(self, body: Keypoints, now: int) -> tuple[Keypoints, Floats]:
        """Decide the frame `now` of a forecast. Gives the plan from there, and the toes' bend."""
        ankles, frames = body.ankles(self._soles), body.frames[:, FEET]
        tracks = [
            FootTrack.of(ankles[:, side], frames[:, side], np.zeros(len(body))) for side in (0, 1)
        ]
        gait = Gait(body, tracks, self._soles, self._terrain)
        self._body, self._prints, self._headings = (
            body[now:],
            gait.prints[now:],
            gait.headings[now:],
        )
        self._gait, self._now = gait, now
        hips = body.points[: now + FUTURE, PELVIS]
        pace = length(hips[-1] - hips[0]) * RATE / (len(hips) - 1) / self._size
        pace *= 1 - body.support[:, SEATED].max()  # To sit down or get up is no walk.
        self._walking = walking = float(np.interp(pace, PACES, (0, 1)))
        self._longest = round(float(np.interp(pace, PACES, _LONGEST_SWING)))
        self._loads = gait.excess(gait.prints, body.support[:, :2] > 0.5)
        if not self._feet or max(map(self._astray, (0, 1))) > _LEAP * self._size:
            self._begin()
        self._schedule()

        points, frames, support = body.points.copy(), body.frames.copy(), body.support.copy()
        prints, borne, bends = gait.prints.copy(), support[:, :2] > 0.5, []
        for side, (track, sole) in enumerate(zip(tracks, self._soles, strict=True)):
            foot, count = self._feet[side], len(self._prints)
            places, headings, normals, phase = foot.path(count, self._terrain, self._size, walking)
            planted, ground = phase % 1 == 0, on_slope(headings, normals)
            pitch = self._pitch(track.pitch[now:], places, ground, side)
            ankle = places + rotate(ground, sole.rolled_ankle(pitch, np.array(np.inf)))
            swing = foot.rounded(np.column_stack([ankle, pitch]), phase, walking)
            rotation = ground @ about_x(swing[:, 3])
            points[now:, FEET.start + side] = swing[:, :3] - rotation @ sole.ankle
            frames[now:, FEET.start + side], support[now:, side] = rotation, planted
            # Before this stance, and after the next one, the forecast's own feet bear the body.
            again = np.append((phase >= 1) & (body.support[now:, side] < 0.5), True)
            known = now + max(int(again.argmax()), _NOTICE)
            prints[now:known, side], borne[now:known, side] = (
                places[: known - now],
                planted[: known - now],
            )
            if planted[0]:
                stood = slice(max(now - foot.stood, 0), now)
                prints[stood, side], borne[stood, side] = places[0], True
            # Toes that straightened as the foot left the ground would drag on it.
            bends.append(np.clip(-pitch, 0, TOES_BEND) * (1 - ease(phase % 1)) * sole.toes_bend)
        points[:, KNEES] += (points[:, FEET] - body.points[:, FEET]) / 2
        sway = np.interp(pace, PACES, _SWAY) * gait.sway(prints, borne)[now + _SWAY_LAG]
        self._sway[0] += _SWAYING * (sway - self._sway[0])
        self._sway[1] += _SWAYING * (self._sway[0] - self._sway[1])
        body = Keypoints(body.build, points, frames, support)[now:]
        return body.with_hips_moved(self._sway[1]), np.column_stack(bends)

    def _astray(self, side: int) -> float:
        return float(length(self._feet[side].at.place - self._prints[0, side]))

    def _begin(self) -> None:
        self._feet = [Foot(at, at) for at in (self._aim(side, 0, 1) for side in (0, 1))]
        lighter = int(self._body.support[0, :2].argmin())
        for side, foot in enumerate(self._feet):
            foot.start = foot.at = self._foothold(side, foot.at)
        if self._body.support[0, lighter] < 0.5:
            lands = max(self._landing(lighter, 0), _COMMITTED + 1)
            self._feet[lighter].phase = max(1 - lands / (2 * SWING - 1), 0.01)
            self._feet[lighter].step = Step(-SWING, lands + 1, self._aim(lighter, lands))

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
        self._feet[later].step = Step(first.lands + 1, lands, self._aim(later, lands))

    def _foreseen(self, side: int) -> Step | None:
        """The first swing of the forecast that goes somewhere, and has not been taken."""
        foot = self._feet[side]
        for first, stop in spells(self._body.support[:, side] < _DOUBT)[int(foot.early) :]:
            lifts = max(int(first), SHORTEST_STANCE - foot.stood)
            lands = min(max(int(stop), lifts + SWING), lifts + self._longest)
            to = self._aim(side, lands)
            seated = self._body.support[first, SEATED]
            if stop > lifts + 1 and self._drift(foot.at, to) > FIDGET + seated / 2:
                return Step(lifts, lands, to)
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
        sits_on = self._body.support[: ahead + 1, SEATED].min() > 0.9
        enough = _SHUFFLED if sits_on else _FORCED + squatting * (1 - seated)
        if soonest > ahead and drifts[side] > enough:
            foot.step = Step(_NOTICE, ahead, aims[side], True)
        elif not coming[side] and not (other and other.lifts >= 0) and foot.stood > SWING:
            lifts = other.lands + 1 if other else 0
            # By then the forecast has it standing, and far from here.
            then = min(lifts, len(self._prints) - 1)
            if self._drift(foot.at, self._aim(side, then, 1)) > _LEFT_BEHIND + squatting and (
                not foot.step or foot.step.lifts > lifts
            ):
                foot.step = Step(lifts, lifts + SWING + 1, self._aim(side, lifts + SWING + 1))

    def _steered(self, side: int, step: Step) -> Step:
        if step.lands <= _COMMITTED:
            self._feet[side].early = True
            return step
        seen = self._landing(side, max(step.lifts + SWING, 0))
        lands = int(np.clip(max(seen, _COMMITTED), step.lands - 1, step.lands + 1))
        lands = step.lands if step.forced else min(lands, step.lifts + self._longest)
        aim = self._aim(side, due := max(lands, min(seen, lands + _NOTICE)))
        first = min(self._now + due, len(self._gait.prints) - _NOTICE)
        miss = _LEANING * self._gait.miss(side, slice(first, first + 2 * SWING), *self._loads)
        if alone := self._alone(side, lands):
            short, standing = self._gait.shortfall(aim.place, aim.heading, alone)
            miss += standing * (_BEARING * short - miss)
        aim.place[:] += miss
        return replace(step, lands=lands, to=self._foothold(side, aim))

    def _alone(self, side: int, lands: int) -> slice | None:
        """The gait's frames in which a foot will bear the body alone, if the sensors tell."""
        if self._walking == 1 and len(self._body) > FUTURE + SWING:
            for first, stop in spells(self._body.support[:-_BLURRED, 1 - side] < _DOUBT):
                lifts = max(first - 1, lands)
                if stop - lifts >= SWING - 1 and lifts < lands + FUTURE:
                    return slice(
                        self._now + lifts, self._now + min(stop, lifts + self._longest) + 1
                    )
        return None

    def _landing(self, side: int, earliest: int) -> int:
        return earliest + int(np.append(self._body.support[earliest:, side] > 0.5, True).argmax())

    def _aim(self, side: int, lands: int, frames: int = 4) -> Print:
        """Where the forecast has a foot stand from that frame, clear of the other one."""
        first = min(lands + frames // 2, len(self._prints) - frames)
        place, heading = (
            track[first : first + frames, side].mean(0) for track in (self._prints, self._headings)
        )
        if frames > 1 and self._walking == 1:
            # A forecast that is unsure of a step glides on, through the stance that follows.
            belief = self._body.support[first : first + _STANCE, side]
            staying = np.cumprod((belief > 0.5) | (np.maximum.accumulate(belief) < _DOUBT + 0.1))
            prints = self._prints[first : first + _STANCE, side]
            place = np.average(prints, 0, belief**2 * staying + 1e-9)
        # Its level is surest once it bears the body.
        borne = self._body.support[first : first + 2 * frames, side] ** 4 + 1e-9
        place[2] = np.average(self._prints[first : first + 2 * frames, side, 2], weights=borne)
        if self._feet:
            axes = about_z(heading)
            across, along, _ = (place - self._feet[1 - side].at.place) @ axes / self._size
            room = (_NARROWEST - (2 * side - 1) * across) * ease((0.35 - abs(along)) / 0.15)
            place += axes[:, 0] * (2 * side - 1) * np.clip(room, 0, _NARROWEST) * self._size
        return Print(place, float(heading), UP)

    def _drift(self, start: Print, end: Print) -> float:
        """1 calls for a step."""
        *moved, risen = (end.place - start.place) / self._size
        turned = wrapped(end.heading - start.heading)
        return float(np.hypot(np.hypot(*moved) / DRIFT, turned / TWIST) + (abs(risen) > LEVEL))

    def _foothold(self, side: int, aim: Print) -> Print:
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
            foot.found = aim.place, Print(hold.position, aim.heading, hold.normal) if near else aim
        return foot.found[1]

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
