"""Decks, lifts and doors."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon, by_api, refusal
from support.playback import joint_tracks
from support.riders import FPS, add_lift, baked, drive, fared, key, passed_over, simulated

import surefoot
from surefoot import demo
from surefoot.bridge.animation.actions import all_curves

pytestmark = pytest.mark.usefixtures(addon.__name__)


def add_ship(*cargo):
    ship = demo.add_goal((0, 0, 0))
    for obj in cargo:
        obj.parent = ship
    drive(ship, "rotation_euler", 1, "0.12 * sin((frame - 1) / 25)")
    drive(ship, "location", 0, "(frame - 1) / 10")
    return ship


@pytest.mark.parametrize("how", ["loose", "parent", "constraint"])
def test_on_a_deck_the_body_stays_upright_wherever_the_playhead_is(scene, walker, stairs, how):
    goal = demo.add_goal(stairs.route[-1])
    ship = add_ship(stairs.mesh, goal, *[walker] * (how == "parent"))
    if how == "constraint":
        walker.constraints.new("CHILD_OF").target = ship
        bpy.context.view_layer.update()
    scene.frame_set(37)
    result = baked(walker, goal=goal)
    assert result.hips[-1] == pytest.approx(
        np.add(goal.matrix_world.translation, [0, 0, 0.9]), abs=0.2
    )
    hips, neck = joint_tracks(walker, ["hips", "neck"]).swapaxes(0, 1)
    assert np.abs((neck - hips)[:, 0] / (neck - hips)[:, 2]).max() < 0.07


def test_nobody_is_left_behind_when_the_deck_goes_on(scene, walker):
    goal, scene.frame_end = demo.add_goal((0, 2, 0)), 300
    add_ship(demo.add_floor(), goal)
    assert surefoot.bake(walker, goal=goal).frame_end == pytest.approx(300.5, abs=1)
    assert "moves on after the result ends" in surefoot.bake(walker).notes[-1]


def test_a_passenger_leans_into_a_start(walker):
    floor, goal = demo.add_floor(), demo.add_goal((0, 1, 0))
    goal.parent = floor
    drive(floor, "location", 1, "0.75 * (max(frame - 120, 0) / 30) ** 2")
    baked(walker, goal=goal, wait=5)
    head, left, right = joint_tracks(walker, ["head", "foot.L", "foot.R"], [100, 170]).swapaxes(
        0, 1
    )
    before, during = (head - (left + right) / 2)[:, 1]
    assert during - before == pytest.approx(1.5 * 1.5 / 9.81, abs=0.06)


@pytest.mark.parametrize("options", [{"keep_timing": True}, {"live": True}, {"physics": True}])
def test_every_kind_of_bake_stays_on_a_deck(walker, options):
    add_ship(demo.add_floor())
    result = fared(walker, surefoot.bake(walker, **options))
    assert result.sink < 0.005
    assert result.slide < 0.012
    assert np.diff(result.hips[:, 0]).mean() == pytest.approx(0.1, abs=0.01)


def test_a_seat_on_a_deck_and_a_lock_go_with_it(walker):
    chair = demo.add_chair((0.5, 3, 0))
    add_ship(demo.add_floor(), chair)
    report = surefoot.bake(walker, sit=chair)
    assert not report.problems
    before = joint_tracks(walker, frames=range(1, 50))
    chair.location.x += 0.4
    report = surefoot.bake(walker, sit=chair, lock=(1, 49))
    assert joint_tracks(walker, frames=range(1, 50)) == pytest.approx(before, abs=1e-4)
    result = fared(walker, report)
    assert result.slide < 0.006
    assert result.hips[-1, :2] == pytest.approx(chair.matrix_world.translation[:2], abs=0.2)


@pytest.mark.parametrize("guide", ["goal", "path"])
def test_a_lift_is_waited_for_and_ridden(walker, guide):
    add_lift({2: 3, 5: 0, 9: 0, 12: 3})
    demo.add_box((-3, 4.61, 2.8), (3, 9, 3), "Landing")
    end = 0, 7, 3
    target = demo.add_goal(end) if guide == "goal" else demo.add_path([(0, 0, 0), end])
    result = baked(walker, **{guide: target})
    assert passed_over(result) == ["Floor", "Lift", "Landing"]
    assert result.on.index("Lift") > 5 * FPS


def test_in_a_cab_one_turns_to_the_door_and_waits_for_it(walker):
    lift = add_lift({8: 0, 11: 3})
    for low, high in [((-0.9, 3), (-0.8, 4.6)), ((0.8, 3), (0.9, 4.6)), ((-0.9, 4.6), (0.9, 4.7))]:
        demo.add_box((*low, 0), (*high, 2.3), "Cab").parent = lift
    door = demo.add_box((-0.8, 3.02, 0.01), (0.8, 3.06, 2.2), "Door")
    door.parent, shut, open_ = lift, (0, 0, 0), (1.7, 0, 0)
    key(door, {3: shut, 4: open_, 7: open_, 8: shut, 12: shut, 13: open_})
    demo.add_box((-3, -2, 2.8), (3, 2.99, 3), "Landing")
    chair = demo.add_chair((1, -0.5, 3), facing=0)
    report = surefoot.bake(walker, sit=chair)
    assert not report.problems
    result = fared(walker, report)
    assert passed_over(result) == ["Floor", "Lift", "Landing"]
    assert result.on.index("Landing") > 12.5 * FPS
    assert result.hips[-1] == pytest.approx([1, -0.5, 3.55], abs=0.2)
    left, right = joint_tracks(walker, ["thigh.L", "thigh.R"], [10 * FPS])[0]
    assert left[0] > right[0] + 0.1


def test_a_bus_is_boarded_and_drives_off_with_its_passenger_seated(walker):
    bus = add_lift({0: 0}, "Bus")
    chair = demo.add_chair((0, 4.2, 0))
    chair.parent = bus
    key(bus, {8: (0, 0, 0), 14: (9, 2, 0)})
    key(bus, {8: (0, 0, 0), 14: (0, 0, 0.6)}, "rotation_euler")
    report = surefoot.bake(walker, sit=chair, wait=8)
    assert not report.problems
    result = fared(walker, report)
    assert result.slide < 0.006
    assert result.hips[-1, :2] == pytest.approx(chair.matrix_world.translation[:2], abs=0.2)


@pytest.mark.parametrize("gap", [0.04, 0.1])
def test_a_ferry_is_boarded_over_the_gap_to_its_quay(walker, gap):
    for low, high in ((-2, 2), (9, 12)):
        demo.add_box((-2, low, -1), (2, high, 0), "Quay")
    demo.add_floor(level=-1.2)
    ferry = demo.add_box((-1, 2 + gap, -0.5), (1, 5 - gap, -0.05), "Ferry")
    key(ferry, {6: (0, 0, 0), 10: (0, 4, 0)})
    result = baked(walker, goal=demo.add_goal((0, 10.5, 0)))
    assert passed_over(result) == ["Quay", "Ferry", "Quay"]


def test_a_long_ride_at_24_frames_a_second_does_not_creep(scene, walker):
    scene.render.fps = 24
    key(add_lift({}, "Ferry"), {6: (0, 0, 0), 12: (0, 20, 0)})
    report = surefoot.bake(walker, goal=demo.add_goal((0, 3.8, 0)), wait=14)
    assert report.slide < 0.002


def test_a_lift_that_never_comes_is_refused_with_the_frames(walker):
    add_lift({1: 3, 4: 6})
    demo.add_box((-3, 4.61, 2.8), (3, 9, 3), "Landing")
    message = refusal(by_api, walker, {"goal": demo.add_goal((0, 7, 3))})
    assert '"Lift"' in message
    assert "frames 1-" in message


def test_a_lift_that_leaves_too_soon_is_refused(walker):
    add_lift({1.5: 0, 4: 3})
    demo.add_box((-3, 4.61, 2.8), (3, 9, 3), "Landing")
    assert '"Lift" does not come' in refusal(by_api, walker, {"goal": demo.add_goal((0, 7, 3))})


def add_doorway(y):
    for low, high in ((-12, -0.5), (0.5, 12)):
        demo.add_box((low, y, 0), (high, y + 0.1, 2.5), "Wall")
    door = demo.add_box((0, 0, 0.01), (0.98, 0.04, 2.1), "Door")
    door.location = -0.49, y + 0.03, 0
    return door


@pytest.mark.parametrize("guide", ["goal", "path"])
def test_two_doors_that_are_never_open_together(walker, guide):
    demo.add_box((-5, -2, -0.1), (5, 10, 0), "Floor")
    for y, opens in ((2, 3), (5.5, 11)):
        angles = {opens: 0, opens + 1: 1.6, opens + 5: 1.6, opens + 6: 0}
        key(add_doorway(y), {at: (0, 0, angle) for at, angle in angles.items()}, "rotation_euler")
    end = 0, 8, 0
    target = demo.add_goal(end) if guide == "goal" else demo.add_path([(0, 0, 0), end])
    along = baked(walker, **{guide: target}).hips[:, 1]
    assert 3.7 * FPS < (along > 2).argmax() < 7 * FPS
    assert 12 * FPS < (along > 5.5).argmax() < 15 * FPS


def test_what_moves_out_of_the_way_changes_nothing(walker, path):
    before = joint_tracks(walker, frames=range(1, surefoot.bake(walker, path=path).frame_end))
    drive(demo.add_box((1.5, 1, 2), (2.5, 1.1, 2.1), "Fan"), "location", 2, "sin(frame / 9)")
    after = joint_tracks(walker, frames=range(1, surefoot.bake(walker, path=path).frame_end))
    assert after == pytest.approx(before, abs=1e-5)


def test_the_steps_out_of_a_lift_are_no_higher_than_those_into_it(walker):
    add_lift({5: 0, 8: 3})
    demo.add_box((-3, 4.61, 2.8), (3, 9, 3), "Landing")
    end = surefoot.bake(walker, goal=demo.add_goal((0, 7, 3))).frame_end
    into, out = (
        joint_tracks(walker, ["foot.L", "foot.R"], frames)[..., 2].max()
        for frames in (range(1, 5 * FPS), range(8 * FPS + 1, end))
    )
    assert out - 3 < into + 0.003


def test_physics_waits_for_a_door_and_rides_a_lift_that_starts_with_a_jolt(walker, tmp_path):
    lift = add_lift({8: 0, 11: -3})
    for curve in all_curves(lift.animation_data.action):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    demo.add_box((-3, 4.61, -3.2), (3, 9, -3), "Landing")
    key(add_doorway(1.5), {2: (0, 0, 0), 3: (0, 0, 1.6)}, "rotation_euler")
    result, figures = simulated(walker, tmp_path, goal=demo.add_goal((0, 6, -3)))
    assert passed_over(result) == ["Floor", "Lift", "Landing"]
    assert figures.peak_distance < 0.12
    assert figures.peak_ground_force > 2 * 9.81 * figures.mass


def test_physics_feels_a_deck_gather_speed(scene, walker, tmp_path):
    floor, goal, scene.frame_end = demo.add_floor(), demo.add_goal((0, 1, 0)), 120
    goal.parent = floor
    drive(floor, "location", 2, "(frame / 30) ** 2")
    figures = simulated(walker, tmp_path, goal=goal)[1]
    assert figures.mean_ground_force / figures.mass == pytest.approx(9.81 + 2, abs=0.1)


def add_revolving_door(radius, wings, seconds):
    """Round (0, 4), where it turns once in so many seconds."""
    demo.add_box((-5, -2, -0.1), (5, 9, 0), "Floor")
    for way in (-1, 1):
        demo.add_box(
            (way * 2 + way * radius - 1.95, 3.9, 0), (way * 2 + way * radius + 1.95, 4.1, 2.5)
        )
    axis = demo.add_goal((0, 4, 0))
    for number in range(wings):
        wing = demo.add_box((0, -0.02, 0.02), (radius, 0.02, 2.3), "Wing")
        wing.parent, wing.rotation_euler.z = axis, 2 * np.pi * number / wings
    for angle in np.radians([*range(-40, 41, 10), *range(140, 221, 10)]):
        pane = demo.add_box((radius + 0.04, -0.09 * radius, 0), (radius + 0.07, 0.09 * radius, 2.4))
        pane.location.y, pane.rotation_euler.z = 4, angle
    drive(axis, "rotation_euler", 2, f"frame * {2 * np.pi / seconds / FPS}")


@pytest.mark.parametrize(
    ("radius", "wings", "seconds", "guide"), [(1.5, 4, 10, "goal"), (1.2, 3, -12, "path")]
)
def test_a_revolving_door_is_walked_through_as_it_turns(walker, radius, wings, seconds, guide):
    add_revolving_door(radius, wings, seconds)
    end = 0, 8, 0
    target = demo.add_goal(end) if guide == "goal" else demo.add_path([(0, 0, 0), end])
    hips = baked(walker, **{guide: target}).hips
    assert 0.4 < hips[(hips[:, 1] > 4).argmax(), 0] * np.sign(seconds) < radius
    assert hips[-1, :2] == pytest.approx(end[:2], abs=0.4)


def test_a_revolving_door_that_spins_too_fast_is_refused(walker):
    add_revolving_door(1.5, 4, 2)
    assert "does not clear the way" in refusal(by_api, walker, {"goal": demo.add_goal((0, 8, 0))})
