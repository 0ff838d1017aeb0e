"""The source for a route with locked frames: their footholds stay, and the rest is planned anew."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ..contacts.contact import Foothold
from ..errors import SurefootError
from ..gait.clip_set import ClipSet
from ..kinematics.joint_limits import max_step
from ..motion.character import Character
from ..motion.rotations import length
from ..plan import MotionPlan, Reached
from ..planning.journey import Act, Acts, Journey, Onward, Visit, plan_journey
from ..planning.marks import STRIDES, TEMPOS
from ..planning.schedule import schedule
from ..request import WORK_RATE, Clips, Request, Stop
from ..sources.route import acts_of, stepper_of, varied, walk_journey
from ..sources.sitting.at_table import SitAtTable
from ..sources.sitting.sit import Sit
from ..terrain.terrain import Terrain
from .held_steps import Held, OldSteps
from .locks import Locks
from .recovery import recovered_trace
from .rerouting import LOCK, Rerouting

_ON_TIME = 0.04  # Share of its time that a stretch may make up by cadence alone.
_SAME_SEAT = 0.4  # Leg lengths by which a seat may have moved, and still be sat on from the stance.
_SAME_PLACE = 0.05  # Leg lengths between a footprint and the foothold that it marks.
_REDIRECTING = 0.35  # s that a swinging foot needs to go somewhere else.
_GATHERING = 0.6  # s before a stand ends from which the body is already leaving.


def follow_around(
    locks: Locks, character: Character, clips: Clips, terrain: Terrain, request: Request
) -> MotionPlan:
    clip_set = ClipSet.of(character, clips, request.style.stance_width)
    stepper = stepper_of(clip_set)
    old = OldSteps(locks.record.trace or recovered_trace(locks.record, request, stepper), stepper)
    acts = acts_of(clip_set, clips, terrain, request)
    holds, stands, last = old.held(locks, terrain), clips.idle is not None, None
    # If a plain bake takes the same steps anyway, a lock should change nothing else.
    with suppress(SurefootError):
        journey = plan_journey(stepper, terrain, request, acts, stands)
        timed = varied(stepper, journey, request)
        is_long_enough = timed.end >= locks.spans[-1][1] / request.fps
        if is_long_enough and all(
            old.is_retraced(held, journey.footholds, timed.lands) for held in holds
        ):
            return walk_journey(clip_set, clips, journey, timed, request)

    draft = _Draft(locks, Rerouting(old, terrain, request), acts, stands)
    for held in holds:
        if held.first:
            draft.lead_into(held, last)
        draft.keep(held)
        last = held
    draft.finish(last)

    journey = Journey(draft.footholds, draft.visits, draft.notes, draft.reached)
    timed = varied(stepper, journey, request)
    new, own = np.array(list(draft.kept.items())).T
    tail = timed.end - timed.lands[-1]
    timed.lands[new], timed.seconds[new] = old.trace.lands[own], old.trace.seconds[own]
    end = max(timed.lands[-1] + tail, locks.spans[-1][1] / request.fps + 1 / WORK_RATE)
    return walk_journey(clip_set, clips, journey, replace(timed, end=end), request)


@dataclass
class _Draft:
    """A journey as it grows. `kept` gives the old index of each foothold that a lock holds."""

    locks: Locks
    routes: Rerouting
    acts: Acts
    stands: bool
    footholds: list[Foothold] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    reached: list[Reached] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    kept: dict[int, int] = field(default_factory=dict)

    def lead_into(self, held: Held, last: Held | None) -> None:
        """Steps that end on a lock's first foothold, at its time. Stride and cadence both give."""
        request = self.routes.between(last.last if last else None, held.first)
        assert request
        old, tries, speed = self.routes.old.trace, [], 1.0
        for _ in range(3):
            style = replace(request.style, speed=request.style.speed * speed)
            journey = self._plan(replace(request, style=style), last, old.footholds[held.first])
            timed = [s.name for s in request.stops if s.arrive is not None or s.seated is not None]
            marks = [mark.index for mark in journey.reached if mark.name in timed]
            since = max([len(self.footholds) - 1, 1, *marks])
            haste = self._haste(journey.footholds, since, old.lands[held.first])
            tries.append((abs(np.log(haste * speed**0.5)), haste * speed**0.5, since, journey))
            if abs(np.log(haste)) < _ON_TIME:
                break
            speed = float(np.clip(speed * haste, *np.square(STRIDES)))
        _, tempo, since, journey = min(tries, key=lambda each: each[0])
        if not TEMPOS[0] <= tempo <= TEMPOS[1]:
            raise SurefootError(
                f"The {self.locks.name(held.span)} cannot be joined at a natural pace: the way to "
                f"them is now too {'long' if tempo > 1 else 'short'} for its time. Change the "
                "waits before them, or unlock them."
            )
        self._adopt(journey, last)
        self._hurry(since, old.lands[held.first])
        self.kept[len(self.footholds) - 1] = held.first

    def keep(self, held: Held) -> None:
        old, request = self.routes.old.trace, self.routes.request
        pins = {self.routes.nearest(f): f for f in request.footprints if not f.deleted}
        for index in range(held.first + bool(held.first), held.last + 1):
            hold, pin = old.footholds[index], pins.get(index)
            if (
                pin
                and length(pin.position - hold.position)
                < _SAME_PLACE * self.routes.old.stepper.size
            ):
                hold = replace(hold, pin=pin.name)
            elif pin:
                self.notes.append(f'"{pin.name}" was not used: that step is locked.')
            self.kept[len(self.footholds)] = index
            self.footholds.append(hold)
            if len(self.footholds) > 2 and np.isfinite(hold.tempo) and index < held.first + 4:
                self._hurry(len(self.footholds) - 2, old.lands[index])
        shift = len(self.footholds) - 1 - held.last
        if held.last > held.first + 3:
            self._hurry(held.first + 3 + shift, old.lands[held.last])
        marks = {m.index: m for m in old.reached if held.first <= m.index <= held.last}
        self.reached += [replace(m, index=m.index + shift) for m in old.reached if m.index in marks]
        for stop, place in zip(request.stops, self.routes.places, strict=True):
            if place in marks:
                self._revisit(stop, marks[int(place)], shift, held)
            elif held.first <= place <= held.last:
                self.notes.append(f'"{stop.name}" was not visited: the way there is locked.')

    def finish(self, last: Held | None) -> None:
        assert last
        old = self.routes.old.trace
        if request := self.routes.between(last.last, None):
            self._adopt(self._plan(request, last, None), last)
        elif not self.footholds[-1].pause and last.last + 1 < len(old.footholds):
            # The route ends within a step or two, so it ends as it did.
            ends = (
                at for at in range(last.last + 1, len(old.footholds)) if old.footholds[at].pause
            )
            stand = next(ends, np.inf)
            if stand <= last.last + 3:
                self.footholds += old.footholds[last.last + 1 : int(stand) + 1]

    def _revisit(self, stop: Stop, mark: Reached, shift: int, held: Held) -> None:
        """A stop within a lock lasts as it did, unless the lock ends well before it does."""
        old, request = self.routes.old.trace, self.routes.request
        hold, goes_on = old.footholds[mark.index], stop is not request.stops[-1]
        act = self.acts(stop, mark.came_from, goes_on) if hold.pause else None
        if act and not self._fits(act, hold):
            act = None
        if isinstance(act, SitAtTable):
            self._rejoin(act, mark.index + shift)
            return
        if mark.index == held.last and hold.pause:
            rising = act.timeline.up.seconds if isinstance(act, Sit) and act.timeline.up else 0.0
            leaving = max(rising, _GATHERING) * goes_on
            locked = held.span[1] / request.fps - old.lands[mark.index]
            if locked < hold.pause - leaving or mark.index == len(old.footholds) - 1:
                wait = request.wait if stop.wait is None else stop.wait
                hold = replace(
                    hold, pause=max(act.seconds if act else wait, locked + leaving, _GATHERING)
                )
                self.footholds[-1] = hold
        if isinstance(act, Sit):
            act = act.lasting(hold.pause)
        self.visits.append(Visit(mark.index + shift, act))

    def _rejoin(self, act: SitAtTable, arrives: int) -> None:
        """A routine that a lock ends within is finished. One with other steps now is left out."""
        steps, kept = act.onward(self.footholds[arrives]), self.footholds[arrives + 1 :]
        if any(
            bool(new.pause) != bool(old.pause)
            or length(new.position - old.position) > _SAME_PLACE * act.stepper.size
            for new, old in zip(steps, kept, strict=False)
        ):
            self.visits.append(Visit(arrives, None))
            return
        self.footholds += steps[len(kept) :]
        stands = [arrives, *(at for at, step in enumerate(steps, arrives + 1) if step.pause)]
        seated = stands[len(act.stations)]
        if seated == arrives + len(kept):
            pause = max(self.footholds[seated].pause, act.sit.seconds)
            self.footholds[seated] = replace(self.footholds[seated], pause=pause)
        act = replace(act, sit=act.sit.lasting(self.footholds[seated].pause))
        self.visits.append(Visit(arrives, act, tuple(stands[1:])))

    def _fits(self, act: Act, hold: Foothold) -> bool:
        away = length(act.stance[hold.side].position - hold.position)
        return bool(away < _SAME_SEAT * self.routes.old.stepper.size)

    def _plan(self, request: Request, last: Held | None, onto: Foothold | None) -> Journey:
        old, stepper, onward = self.routes.old, self.routes.old.stepper, Onward(onto=onto)
        if last:
            in_stride = bool(old.striding[last.last])
            leaving = stepper.body_over(self.footholds[-1])[None]
            if self.visits and (act := self.visits[-1].act) and self.footholds[-1].pause:
                leaving = act.leaving if self._is_at(act) else leaving
            elif in_stride and not request.path:
                leaving = self.routes.leaving(last.last, request.stops[0])
            # The ground may have been raised or lowered there.
            level = self.routes.terrain.height(leaving, leaving[:, 2] + max_step(stepper.size))
            leaving = np.column_stack(
                [leaving[:, :2], np.where(level > -np.inf, level, leaving[:, 2])]
            )
            stepper = replace(stepper, origin=old.centres[last.last])
            onward = Onward(self.footholds, leaving, in_stride, onto)
        journey = plan_journey(
            stepper, self.routes.terrain, request, self.acts, self.stands, onward
        )
        is_cut = onto is not None and not request.stops  # Then the path does not end here.
        reached = [m for m in journey.reached if m.name != LOCK and (m.name or not is_cut)]
        return replace(journey, reached=reached)

    def _is_at(self, act: Act) -> bool:
        return self._fits(act, self.footholds[self.visits[-1].arrives]) and all(
            np.isinf(hold.tempo) for hold in self.footholds[self.visits[-1].arrives + 1 :]
        )

    def _adopt(self, journey: Journey, last: Held | None) -> None:
        """A foot that was in the air as a lock ended is given the time to reach its new place."""
        count = len(self.footholds)
        self.footholds = journey.footholds
        self.visits += journey.visits
        self.reached += journey.reached
        self.notes += journey.notes
        if last and len(self.footholds) > count:
            timed = schedule(self.routes.old.stepper, self.footholds)
            lacks = last.span[1] / self.routes.request.fps + _REDIRECTING - timed.lands[count]
            hold, seconds = self.footholds[count], timed.seconds[count]
            self.footholds[count] = replace(
                hold, tempo=hold.tempo * seconds / (seconds + max(lacks, 0))
            )

    def _haste(self, footholds: list[Foothold], since: int, lands: float) -> float:
        """The factor on the cadence after foothold `since` at which the last one `lands` then."""
        timed = schedule(self.routes.old.stepper, footholds)
        stepping = timed.seconds[since + 1 :].sum()
        return float(max(stepping, 1e-3) / max(stepping + lands - timed.lands[-1], 1e-3))

    def _hurry(self, since: int, lands: float) -> None:
        for _ in range(2):  # A shot that opens in mid-stride does so a share of a step in.
            haste, own = self._haste(self.footholds, since, lands), self.footholds[since + 1 :]
            self.footholds[since + 1 :] = [replace(h, tempo=h.tempo * haste) for h in own]
