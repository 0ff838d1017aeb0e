"""The methods that are compared. Each gives the same kind of output, and nothing of its insides."""

from dataclasses import dataclass, field
from time import thread_time

import numpy as np
from scipy.signal import lfilter
from walks import SECONDS, Flight, Subject

from surefoot.core.arrays import Floats
from surefoot.core.contacts.contact import Contact
from surefoot.core.gait.toe_heel import Anchors, default_anchors
from surefoot.core.kinematics.foot import FootPose, FootTrack
from surefoot.core.live.body import Body, feet_of, samples_of
from surefoot.core.live.remapper import STABILISE, LiveRemapper
from surefoot.core.live.scalars import share
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.rotations import orthonormal
from surefoot.core.pipeline import perform
from surefoot.core.request import Clips, Path, Request


@dataclass(frozen=True)
class Output:
    """`waist` and `head` are heights, and `updates` the processor's seconds for each sample."""

    rate: float
    feet: list[FootPose]
    waist: Floats
    head: Floats
    updates: Floats = field(default_factory=lambda: np.full(1, np.nan))

    @classmethod
    def of(cls, trackers: Clip) -> "Output":
        positions, straight = trackers.positions, np.zeros(len(trackers))
        feet = [FootPose(positions[:, s], trackers.rotations[:, s], straight) for s in (0, 1)]
        return cls(trackers.fps, feet, positions[:, 2, 2], positions[:, 3, 2])


def anchors_for(flight: Flight, toe: float = 1.0, heel: float | None = None) -> Anchors:
    """`toe` scales the toe weights, and `heel` replaces the heel weights."""
    usual = default_anchors()
    if not flight.weighted:
        toe, heel = 0.0, 1.0
    heels = usual.heel if heel is None else np.full_like(usual.heel, heel)
    return Anchors(usual.inclines, toe * usual.toe, heels)


def remapper_for(
    subject: Subject, flight: Flight, stabilise: float = STABILISE, anchors: Anchors | None = None
) -> LiveRemapper:
    walker, anchors = Body.walking(subject.walk).walker, anchors or anchors_for(flight)
    return LiveRemapper(flight.terrain, flight.line, walker, anchors=anchors, stabilise=stabilise)


def live(remapper: LiveRemapper, trackers: Clip) -> Output:
    remapper.restart()
    shown, updates = [], []
    for sample in samples_of(trackers, np.arange(len(trackers)) / trackers.fps):
        start = thread_time()
        remapped = remapper.update(sample)
        updates.append(thread_time() - start)
        shown += [remapped] if remapped else []
    waist, head = np.array([(each.waist.position[2], each.head.position[2]) for each in shown]).T
    return Output(trackers.fps, feet_of(shown), waist, head, np.array(updates))


def linear_gain(
    subject: Subject, flight: Flight, trackers: Clip, first: Contact, stabilise: float = STABILISE
) -> Output:
    """Forward travel times a gain is both the advance and the climb; then our output filter.

    It is given the subject's true mean step, and its `first` footfall is centred on a tread.
    """
    step = subject.walk.travel / len(subject.walk.footfalls)
    positions = trackers.positions - first.position * [0, 1, 1]
    steps = positions[..., 1] / step
    for side, sole in enumerate(subject.walk.soles):
        # The foot's middle is what advances, so that the foot keeps its length.
        steps[:, side] -= trackers.rotations[:, side, 1] @ sole.ankle / step
    positions += steps[..., None] * [0, flight.run - step, flight.rise]
    gain = share(1 / trackers.fps, stabilise)

    def filtered(track: Floats) -> Floats:
        return track[0] + lfilter([gain], [1, gain - 1], track - track[0], axis=0)

    rotations = orthonormal(filtered(trackers.rotations))
    return Output.of(Clip(trackers.fps, filtered(positions), rotations))


def offline(subject: Subject, flight: Flight, rate: float) -> Output:
    """The bake, which sees the whole clip and chooses its own cadence."""
    walk, request = subject.walk, Request(rate, Path("Flight", flight.line))
    moved = Clip(
        subject.source.fps, subject.source.positions - walk.origin, subject.source.rotations
    )
    performance = perform(walk.character, Clips.of(moved), flight.terrain, request)
    clip = performance.clip[: round(SECONDS * rate)]
    pairs = zip(walk.character.legs, performance.soles, strict=True)
    feet = [FootTrack.read(clip, leg, sole).pose() for leg, sole in pairs]
    rest = Output.of(Body.walking(walk).trackers(clip))
    return Output(rate, feet, rest.waist, rest.head)
