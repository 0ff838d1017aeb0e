"""The causal remapper by itself, fed by a walker who is simple enough to be sure of."""

import pickle
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from surefoot import SurefootError
from surefoot.core.gait.toe_heel import State
from surefoot.core.kinematics.spine import HEAD_BOUND
from surefoot.core.live.remapper import LiveRemapper
from surefoot.core.live.samples import Pose, Sample
from surefoot.core.live.walker import Walker
from surefoot.core.motion.rotations import about, about_x, about_z
from surefoot.core.terrain.terrain import Terrain

RUN, TREADS, STEP_TIME, SWING_TIME = 0.3, 20, 0.56, 0.42
SHOE = Walker.adult().soles[0]
SOLE = np.array([(0, y, 0) for y in np.linspace(SHOE.heel, SHOE.tip, 12)]) - SHOE.ankle
ONWARD = (0.55,) * 9


@cache
def flight(rise):
    """Tread k is k risers up, and centred k treads along +Y. The route starts on tread 0."""
    ends = [(k + way / 2) * RUN for k in range(-3, TREADS) for way in (-1, 1)]
    vertices = [(x, y, (i // 2 - 3) * rise) for i, y in enumerate(ends) for x in (-1, 1)]
    triangles = 2 * np.arange(len(ends) - 1)[:, None, None] + [[0, 1, 3], [0, 3, 2]]
    terrain = Terrain.of(np.array(vertices), triangles.reshape(-1, 3))
    return terrain, np.outer([0.5, TREADS - 4], [0, RUN, rise])


def sample(time, leads, first=0):
    """From a stand, the feet step in turn, each `lead` ahead of the other. None is a rest."""
    ys, lifts, pitches, side, waist = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0], first, 0.0
    for index, lead in enumerate(leads):
        if lead is None:
            continue
        since, stride = time - 0.3 - index * STEP_TIME, ys[1 - side] + lead - ys[side]
        phase = np.clip(since / SWING_TIME, 0, 1)
        ys[side] += stride * (1 - np.cos(np.pi * phase)) / 2
        waist += stride / 2 * np.clip((since + 0.07) / STEP_TIME, 0, 1)
        lifts[side] += 0.05 * np.sin(np.pi * phase)
        pitches[side] -= 0.5 * np.exp(-((since / 0.12) ** 2))
        side = 1 - side
    feet = []
    for x, y, lift, pitch in zip((-0.08, 0.08), ys, lifts, pitches, strict=True):
        toe = np.array([x, y + SHOE.tip, lift])
        feet.append(Pose(toe + about_x(pitch) @ (SHOE.ankle - SHOE.ball), about_x(pitch)))
    body = (Pose(np.array([0, waist - 0.05, z]), np.eye(3)) for z in (0.89, 1.55))
    return Sample(time, *feet, *body)


def walk(leads=ONWARD, rate=50, first=0):
    return [sample(k / rate, leads, first) for k in range(int((len(leads) + 2) * STEP_TIME * rate))]


def changed(samples, change):
    return [Sample(each.time, *map(change, each[1:])) for each in samples]


def noisy(samples, seed=0):
    random = np.random.default_rng(seed).normal
    return changed(
        samples,
        lambda p: Pose(p.position + random(0, 0.003, 3), about(random(0, 0.009, 3)) @ p.rotation),
    )


def remap(samples, rise=0.17, **options):
    return list(map(LiveRemapper(*flight(rise), **options).update, samples))


def places(shown):
    """(samples, 4, 3): the feet, the waist and the head."""
    poses = ((each.feet[0].pose, each.feet[1].pose, each.waist, each.head) for each in shown)
    return np.array([[pose.position for pose in four] for four in poses])


def soles(shown):
    return np.array([[f.pose.position + SOLE @ f.pose.rotation.T for f in s.feet] for s in shown])


def sink(shown, rise=0.17):
    points = soles(shown)
    return (rise * np.rint(points[..., 1] / RUN) - points[..., 2]).max()


def treads(shown, rise=0.17):
    """The tread under each foot as it lands, from the foot's own height."""
    lows = soles(shown)[..., 2].min(-1) / rise
    return [
        round(float(lows[index + 1, side]), 2)
        for index, (before, after) in enumerate(pairwise(shown))
        for side in (0, 1)
        if before.feet[side].state == State.LIFT != after.feet[side].state
    ]


def assert_sound(shown, rise=0.17):
    at = places(shown)
    assert sink(shown, rise) < 0.002
    assert np.linalg.norm(at[:, 2:3] - at[:, :2], axis=-1).max() < 0.86
    assert all(any(foot.state != State.LIFT for foot in each.feet) for each in shown)


@pytest.mark.parametrize("rise", [0.109, 0.3, -0.17])
@pytest.mark.parametrize("first", [0, 1])
def test_each_real_step_takes_one_tread_whichever_foot_starts(rise, first):
    shown = remap(noisy(walk(first=first)), rise)
    assert treads(shown, rise) == list(range(1, 10))
    assert_sound(shown, rise)


def test_changing_later_samples_changes_no_earlier_output():
    samples, other = noisy(walk()), noisy(walk((0.4, None, -0.3, 0.7) * 3), seed=1)
    whole = remap(samples)
    for cut in np.random.default_rng(0).integers(1, 200, 4):
        spliced = remap(samples[:cut] + other[cut:])
        assert pickle.dumps(spliced[:cut]) == pickle.dumps(whole[:cut])
        assert not np.allclose(places(spliced[cut : cut + 50]), places(whole[cut : cut + 50]))


def test_a_foot_goes_through_lift_contact_and_release_on_time():
    shown = remap(walk())
    changes = [
        (index / 50, after.feet[0].state)
        for index, (before, after) in enumerate(pairwise(shown), 1)
        if before.feet[0].state != after.feet[0].state
    ]
    assert [state for _, state in changes] == [State.RELEASE, State.LIFT, State.CONTACT] * 5
    landings = 0.3 + SWING_TIME + 2 * STEP_TIME * np.arange(5)
    assert [time for time, _ in changes[2::3]][1:] == pytest.approx(landings[1:], abs=0.04)


@pytest.mark.parametrize("rate", [40, 60, 90, None])
def test_rates_and_uneven_timestamps_agree(rate):
    usual = walk()
    gaps = np.full(600, 1 / rate) if rate else np.random.default_rng(0).uniform(0.005, 0.035, 600)
    times = np.append(0, np.cumsum(gaps))
    times = times[times < usual[-1].time]
    shown, at_50 = remap([sample(time, ONWARD) for time in times]), places(remap(usual))
    assert treads(shown) == list(range(1, 10))
    for part, tolerance in enumerate([0.015, 0.015, 0.005, 0.005]):
        heights = np.interp(times, [each.time for each in usual], at_50[:, part, 2])
        assert np.abs(places(shown)[:, part, 2] - heights).mean() < tolerance


def test_the_filter_halves_the_shake_that_noise_adds():
    def shake(stabilise):
        shaken, calm = (places(remap(s, stabilise=stabilise)) for s in (noisy(walk()), walk()))
        return np.median(np.abs(np.diff(shaken - calm, 2, axis=0)[:, 2:, 2]))

    assert shake(0.04) < shake(0.0) / 2


def test_stopping_on_the_flight_stands_still_and_walks_on():
    shown = remap(noisy(walk((0.55, 0.55, 0.55, 0.0, *[None] * 8, 0.55, 0.55, 0.55))))
    resting = slice(200, 330)
    assert np.ptp(soles(shown)[resting, :, -1], axis=0).max() < 1e-6
    assert np.ptp(places(shown)[resting, :2], axis=0).max() < 0.005
    assert np.ptp(places(shown)[resting, 2], axis=0).max() < 0.015
    assert treads(shown) == list(range(1, 8))
    assert_sound(shown)


def test_a_foot_that_slows_after_pushing_off_is_not_hurried_to_land():
    def hitched(each):
        """Each swing slows sharply a third of the way through."""
        since = (each.time - 0.3) % STEP_TIME
        late = np.interp(since, [0.15, 0.23, SWING_TIME], [0, 0.05, 0])
        return sample(each.time - late, ONWARD)._replace(time=each.time, waist=each.waist)

    hurried, even = (
        np.array([[foot.pose.position[1] for foot in each.feet] for each in remap(samples)[60:]])
        for samples in (map(hitched, walk()), walk())
    )
    assert (hurried - even).max() < 0.02


def test_a_foot_that_stops_in_the_air_stays_there():
    def raised(each):
        lift = 0.2 * np.clip(min(each.time - 0.3, 3.2 - each.time) / 0.2, 0, 1)
        return each._replace(
            left=Pose(np.add(each.left.position, (0, 0, lift)), each.left.rotation)
        )

    shown = remap(map(raised, walk((0.4, *[None] * 5))))
    assert {each.feet[0].state for each in shown[25:150]} == {State.LIFT}
    assert np.ptp(places(shown)[100:150, 0], axis=0).max() < 0.005
    assert treads(shown) == [1]


@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_stepping_back_retraces_the_treads(rise):
    there = walk((0.5, 0.5, 0.5, 0.5, None))
    back = [each._replace(time=2 * there[-1].time + 0.02 - each.time) for each in there[::-1]]
    shown = remap(noisy(there + back), rise)
    assert treads(shown, rise) == [1, 2, 3, 4, 2, 1, 0, 0]
    assert_sound(shown, rise)


def test_the_walker_stays_at_the_end_of_the_route():
    shown = remap(walk((0.55,) * 24))
    assert shown[-1].arrived and not shown[300].arrived
    assert np.ptp(places(shown)[-100:, :2], axis=0).max() < 0.001
    assert_sound(shown)


def test_where_the_walker_is_in_the_room_does_not_matter():
    room = about_z(2.9)
    moved = changed(walk(), lambda p: Pose(room @ p.position + (40, -7, 3), room @ p.rotation))
    assert places(remap(moved)) == pytest.approx(places(remap(walk())), abs=1e-6)


@pytest.mark.parametrize("lost", ["silent", "none", "nan"])
@pytest.mark.parametrize(("first", "count"), [(100, 8), (112, 20), (121, 45)])
def test_a_dropout_is_held_and_never_jumps(lost, first, count):
    samples, gap = walk((0.55,) * 12), slice(first, first + count)
    fastest = np.linalg.norm(np.diff(places(remap(samples)), axis=0), axis=-1).max(0)
    missing = None if lost == "none" else Pose(np.full(3, np.nan), np.eye(3))
    samples[gap] = [] if lost == "silent" else [s._replace(right=missing) for s in samples[gap]]
    shown = remap(samples)
    if lost != "silent":
        assert np.ptp(places(shown)[first - 1 : gap.stop], axis=0).max() == 0
    moves = np.linalg.norm(np.diff(places(shown), axis=0), axis=-1)
    assert (moves[first - 1 if lost == "silent" else gap.stop - 1] < 1.1 * fastest).all()
    assert (moves.max(0) < 2 * fastest).all()  # Catching up is quick.
    assert 9 <= treads(shown)[-1] <= 12
    assert_sound(shown)


def test_the_head_stays_within_its_bound_of_the_waist():
    at = places(remap(walk(), rise=0.3))
    assert np.abs(np.linalg.norm(at[:, 3] - at[:, 2], axis=-1) - 0.66).max() < HEAD_BOUND * 0.85


def test_nothing_is_kept_from_old_samples():
    remapper, lap, sizes = LiveRemapper(*flight(0.17)), walk(), []
    for index, each in enumerate((lap + lap[::-1]) * 4):
        remapper.update(each._replace(time=index / 50))
        if index % (2 * len(lap)) == len(lap):
            sizes.append(len(pickle.dumps(remapper)))
    assert max(sizes) - min(sizes) < 200


def test_bad_input_is_refused_and_changes_nothing():
    remapper, samples = LiveRemapper(*flight(0.17)), walk()
    assert remapper.update(Sample(-1.0, None, None, None, None)) is None
    shown = [remapper.update(each) for each in samples[:60]]
    with pytest.raises(SurefootError, match="in order"):
        remapper.update(samples[10])
    with pytest.raises(SurefootError, match="wrong shape"):
        remapper.update(samples[70]._replace(head=Pose(np.zeros(3), np.array([1, 0, 0, 0]))))
    shown += [remapper.update(each) for each in samples[60:]]
    assert np.array_equal(places(shown), places(remap(samples)))
    with pytest.raises(SurefootError, match="not a line"):
        LiveRemapper(flight(0.17)[0], np.zeros((4, 2)))
