"""Characters that are baked together keep clear of each other, and each is its own person."""

import bpy
import numpy as np
import pytest
from support.checks import SINK, SLIDE
from support.crowds import cast_of, copy_of, hips_apart, wall_with_door
from support.interfaces import refusal
from support.playback import joint_tracks

import surefoot
from surefoot import Stop, demo, parallel
from surefoot.bridge import actor, setting
from surefoot.bridge.animation.keys import fingerprint


@pytest.fixture(autouse=True)
def floor():
    return demo.add_floor()


def baked(cast, **shared):
    """The hips of a crowd that has baked cleanly, and arrived."""
    reports = surefoot.bake_crowd(cast, **shared)
    assert list(reports) == list(cast)
    for report in reports.values():
        assert not report.problems
        assert report.sink < SINK and report.slide < SLIDE
        assert report.frame_end == bpy.context.scene.frame_end
    hips = hips_apart(cast)
    for end, own in zip(hips[-1], cast.values(), strict=True):
        if "goal" in own:
            assert end[:2] == pytest.approx(own["goal"].location[:2], abs=0.2)
    return hips


def bench(width, y=4.0):
    seat = demo.add_box((-width / 2, y, 0), (width / 2, y + 0.5, 0.45), "Bench")
    demo.add_box((-width / 2, y + 0.42, 0.45), (width / 2, y + 0.5, 0.9), "Back").parent = seat
    return seat


@pytest.mark.parametrize("seed", range(2))
def test_two_who_meet_both_step_to_their_right(walker, seed):
    hips = baked(cast_of(walker, [(0, 0), (0, 7)], [(0, 8), (0, 1)]), seed=seed)
    north, south = hips[np.abs(hips[:, 0, 1] - hips[:, 1, 1]).argmin(), :, 0]
    assert north > 0.15 and south < -0.15


def test_on_narrow_stairs_they_follow_at_a_distance(walker):
    top = demo.add_staircase(steps=8, lead=3, landing=3.5, width=1.0).route[-1]
    ends = [top - (0, 0.4 + back, 0) for back in range(3)]
    hips = baked(cast_of(walker, *zip([(0, 1), (0.8, 0), (-0.8, -0.3)], ends, strict=True)))
    climbing = (hips[..., 2] > 1.1) & (hips[..., 2] < 2.1)
    together = hips[climbing[:, 0] & climbing[:, 1]]
    assert len(together) > 5
    assert (together[:, 0, 1] - together[:, 1, 1]).min() > 0.75


def test_they_queue_at_a_door_while_others_come_out(walker):
    wall_with_door(5)
    coming = [[(x, 6.2 + abs(x)), (2 * x - 3, -3)] for x in (0, -1.2, 1.2)]
    coming += [[(0, 8.6), (3, -3)], [(0, 10 - 0.3), (4.5, -3)]]
    hips = baked(cast_of(walker, [(0.5, -1), (3, 8)], *coming))
    assert np.abs(hips[np.abs(hips[..., 1] - 5) < 0.15][:, 0]).max() < 0.3
    on_the_way = hips[(hips[:, 0, 1] > 1) & (hips[:, 0, 1] < 5), 0]
    assert np.linalg.norm(on_the_way[5:] - on_the_way[:-5], axis=1).min() < 0.1


def test_two_streams_get_through_one_door_and_round_those_who_have_arrived(walker):
    wall_with_door(0)
    starts = [(x, way * y) for way in (1, -1) for y in (2.5, 3.7) for x in (-0.7, 0.7)]
    baked(cast_of(walker, *([(x, y), (x, -y - 3 * np.sign(y))] for x, y in starts)))


def test_they_queue_for_an_escalator_and_ride_it_apart(walker, floor):
    bpy.data.objects.remove(floor)
    top = demo.add_escalator((0, 2, 0), rise=1.2, landing=0.5).exit[1]
    demo.add_box((-4, -3, -0.2), (4, 1.5, 0))
    demo.add_box((-4, top + 0.5, 1), (4, top + 5, 1.2))
    hips = baked(cast_of(walker, *([(x, -1), (x, top + 3.5, 1.2)] for x in (-1, 0, 1))))
    assert ((hips[..., 1] > 2) & (hips[..., 1] < top)).all(1).any()


def test_they_pass_on_a_deck(walker, floor, scene):
    for frame, x in ((400, 8), (1, 0)):
        floor.location.x = x
        floor.keyframe_insert("location", frame=frame)
    cast = cast_of(walker, [(0, -3), (0, 3)], [(0, 4), (0, -2)])
    assert not any(report.problems for report in surefoot.bake_crowd(cast).values())
    ends = hips_apart(cast)[-1, :, :2] - floor.location[:2]
    assert ends == pytest.approx(np.array([(0, 3), (0, -2)]), abs=0.25)


def test_each_has_its_own_pace_and_phase_from_the_seed(walker):
    cast = cast_of(walker, *([(x, 0), (x, 6)] for x in range(-6, 7, 3)))

    def footfalls(**options):
        reports = surefoot.bake_crowd(cast, **options).values()
        return [tuple(fall.frame for fall in report.footfalls) for report in reports]

    first = footfalls()
    assert len(set(first)) == len(cast)
    assert np.ptp([each[-1] - each[1] for each in first]) > 5
    assert footfalls() == first != footfalls(seed=1)
    assert len(set(footfalls(variation=0))) == 1


def test_one_who_is_early_idles_to_the_end_of_the_scene(walker, scene):
    cast = cast_of(walker, [(0, 0), (0, 1.5)], [(3, 0), (3, 6)])
    scene.frame_end = 400
    baked(cast)
    assert scene.frame_end == 400
    head = joint_tracks(next(iter(cast)), ["head"], range(340, 401, 5))[:, 0]
    assert 0.001 < np.ptp(head, axis=0).max() < 0.1


def test_those_with_one_goal_gather_round_it(walker):
    cast = cast_of(walker, *([(x, 0), (x, 1)] for x in range(-3, 4)))
    goal = demo.add_goal((0, 6, 0))
    reports = surefoot.bake_crowd({each: {} for each in cast}, goal=goal)
    away = np.sort(np.linalg.norm(hips_apart(cast)[-1, :, :2] - (0, 6), axis=1))
    assert away[0] < 0.2 and away[-1] < 2.5
    assert sum("Someone else stands" in "".join(r.notes) for r in reports.values()) == 6


def test_those_with_one_path_walk_to_it(walker):
    cast = cast_of(walker, *([(x, 0), (x, 1)] for x in (-1, 0, 1)))
    path = demo.add_path([(0, 1, 0), (0, 5, 0), (4, 5, 0)])
    hips = baked({each: {"path": path} for each in cast})
    assert hips[0, :, 0] == pytest.approx([-1, 0, 1], abs=0.1)
    assert np.linalg.norm(hips[..., :2] - (0, 5), axis=2).min(0).max() < 1


@pytest.mark.parametrize(("width", "count"), [(1.3, 2), (2.0, 3)])
def test_a_bench_is_shared(walker, width, count):
    cast, seat = cast_of(walker, *([(x - 1, 0), (0, 1)] for x in range(count))), bench(width)
    ends = baked({each: {"sit": seat} for each in cast})[-1]
    assert (np.abs(ends[:, 0]) < width / 2 - 0.15).all()
    assert ends[:, 1:] == pytest.approx(np.tile([4.2, 0.58], (count, 1)), abs=0.15)


def test_a_chair_is_not_taken_twice(walker):
    cast, chair = cast_of(walker, [(0, 0), (0, 1)], [(1, 0), (0, 1)]), demo.add_chair((0, 4, 0))
    message = refusal(surefoot.bake_crowd, {each: {"sit": chair} for each in cast})
    assert all(name in message for name in ('"A"', '"B"', '"Chair"'))


def test_a_chair_is_taken_in_turn(walker):
    cast, chair = cast_of(walker, [(0, 1), (0, 2)], [(1, 0), (3, 3)]), demo.add_chair((0, 4, 0))
    (stays, _), (goes, own) = cast.items()
    stops = [Stop(chair, sit=True, wait=2), Stop(own["goal"])]
    seated = baked({stays: {"sit": chair}, goes: {"stops": stops}})[..., 2] < 0.65
    assert seated.any(0).all() and seated[-1].tolist() == [True, False]


def test_one_who_must_be_on_time_is_given_way_to(walker):
    wall_with_door(3)
    cast = cast_of(walker, [(0, 0), (0, 6)], [(0.8, 5), (1, 0)])
    late, _ = cast
    cast[late]["arrive"] = 200
    assert surefoot.bake_crowd(cast)[late].footfalls[-1].frame == pytest.approx(200, abs=1)
    hips_apart(cast)


def test_a_jam_names_who_and_where_and_changes_nothing(walker):
    for x in (-0.65, 0.45):
        demo.add_box((x, -10, 0), (x + 0.2, 10, 2.6), "Wall")
    message = refusal(surefoot.bake_crowd, cast_of(walker, [(0, 0), (0, 7)], [(0, 6), (0, -1)]))
    assert '"A"' in message and '"B"' in message and "cannot get past" in message
    assert "at (0.0, " in message


def test_two_on_one_spot_are_refused(walker):
    message = refusal(surefoot.bake_crowd, cast_of(walker, [(0, 0), (0, 4)], [(0.2, 0), (2, 4)]))
    assert '"A" and "B" start in the same place' in message


@pytest.mark.parametrize("options", [{"loop": True}, {"speed": 9}, {"path": "Path"}])
def test_bad_input_names_the_member(walker, options):
    cast = cast_of(walker, [(0, 0), (0, 4)], [(2, 0), (2, 4)])
    cast[bpy.data.objects["B"]] |= options
    assert refusal(surefoot.bake_crowd, cast).startswith('"B": ')


def test_a_member_is_baked_again_alone_and_the_rest_are_untouched(walker):
    cast = cast_of(walker, [(0, 0), (0, 6)], [(0, 7), (0, 1)], [(-3, 3), (3, 3.5)])
    baked(cast)
    again, *rest = cast
    before = [fingerprint(each.animation_data.action) for each in rest]
    cast[again]["goal"].location = (-1.5, 7, 0)
    report = surefoot.bake(again, **cast[again])
    assert not report.problems and report.frame_end == bpy.context.scene.frame_end
    assert [fingerprint(each.animation_data.action) for each in rest] == before
    assert hips_apart(cast)[-1, 0, :2] == pytest.approx((-1.5, 7), abs=0.2)


def test_kept_timing_is_walked_round_and_is_reported_if_it_meets_another(walker):
    cast = cast_of(walker, [(0, 0), (0, 6)], [(0, 7), (0, 1)])
    hero, other = cast
    other.location.x = 5
    approved = surefoot.bake(hero, path=demo.add_path([(0, 0, 0), (0, 4, 0)]), start=40)
    other.location.x = 0
    action = hero.animation_data.action.copy()
    for key in list(action.keys()):
        del action[key]
    hero.animation_data.action = action
    before = joint_tracks(hero, ["hips"], range(1, approved.frame_end))
    surefoot.bake_crowd({hero: {"keep_timing": True}, other: cast[other]})
    hips_apart(cast)
    assert joint_tracks(hero, ["hips"], range(1, approved.frame_end)) == pytest.approx(
        before, abs=0.01
    )
    third = copy_of(hero, "C", (0, 7), 180)
    other.hide_viewport = other.children[0].hide_viewport = True
    (problem,) = surefoot.bake(third, keep_timing=True).problems
    assert problem.message == 'The body runs into "A"'


def test_the_scene_and_a_shared_rig_are_read_once_and_copies_bake_as_themselves(
    walker, monkeypatch
):
    cast = cast_of(walker, [(0, 0), (0, 3)], [(3, 3), (4, 0)], [(6, 0), (6, 3)])
    _, twin, child = cast
    child.scale *= 0.7
    reads = []
    for module, name in ((actor, "kept_source"), (setting, "read_ground")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, _f=real, _n=name, **k: reads.append(_n) or _f(*a, **k)
        )
    for _ in range(2):
        reads.clear()
        surefoot.bake_crowd(cast)
        assert sorted(reads) == ["kept_source", "kept_source", "read_ground"]
    frames = range(1, 150, 10)
    as_twin = joint_tracks(twin, frames=frames)
    surefoot.bake_crowd({twin: cast[twin]})
    assert joint_tracks(twin, frames=frames) == pytest.approx(as_twin, abs=0.005)


def test_further_cores_give_the_same_result(walker, monkeypatch):
    cast = cast_of(walker, [(0, 0), (0, 4)], [(0, 5), (0, 1)], [(3, 0), (3, 2)])
    cast[bpy.data.objects["B"]] = {"sit": demo.add_chair((-1, 1, 0), facing=0)}

    def keys():
        surefoot.bake_crowd(cast)
        return np.array([joint_tracks(each, frames=range(1, 200, 20)) for each in cast])

    alone, started = keys(), []
    monkeypatch.setattr(parallel, "_LEAST_SHARE", 0.01)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    child = parallel.Child
    monkeypatch.setattr(parallel, "Child", lambda name: started.append(child(name)) or started[-1])
    assert keys() == pytest.approx(alone, abs=1e-4)
    assert [each.is_alive for each in started] == [False]
