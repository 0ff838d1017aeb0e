"""Sitting, baked through the API and measured on the played-back skin."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support.checks import SINK, SLIDE, file_state
from support.playback import joint_tracks, play

import surefoot
from surefoot import SurefootError, demo

FLESH = 0.02  # m of skin that may be inside a seat
JOINTS = ["thigh.L", "thigh.R", "shin.L", "foot.L", "upper_arm.L", "upper_arm.R", "hand.L"]


@pytest.fixture(autouse=True)
def floor(scene):
    return demo.add_floor()


class Shot:
    """A bake's skin, joints and seated frames."""

    def __init__(self, armature):
        self.played = play(armature)
        self.joints = dict(zip(JOINTS, joint_tracks(armature, JOINTS).swapaxes(0, 1), strict=True))
        self.hips = (self.joints["thigh.L"] + self.joints["thigh.R"]) / 2
        across = self.joints["thigh.R"] - self.joints["thigh.L"]
        self.facing = np.degrees(np.arctan2(across[:, 1], across[:, 0]))
        trunk = (self.joints["upper_arm.L"] + self.joints["upper_arm.R"]) / 2 - self.hips
        self.lean = np.degrees(np.arctan2(np.cross(across, trunk)[:, 2], 0.18 * trunk[:, 2]))
        still = np.linalg.norm(np.gradient(self.hips, axis=0), axis=1) < 0.001
        self.seated = [frame for frame in np.flatnonzero(still) if self._gap(frame) < 0.01]

    def _gap(self, frame):
        skin = self.played.skin[frame]
        rump = skin[np.linalg.norm(skin - self.hips[frame], axis=1) < 0.2]
        return min(self.played.ground.find_nearest(point)[3] for point in rump)

    def assert_clean(self):
        assert len(self.seated) >= 30
        assert self.played.sink < SINK
        assert self.played.slide < SLIDE
        assert max(map(self.played._depth, self.played.skin[::5, ::3].reshape(-1, 3))) < FLESH

    def faces(self, degrees):
        return abs((self.facing[self.seated[0]] - degrees + 180) % 360 - 180) < 6


def grouped(name, *boxes):
    """Boxes under one empty, as imported furniture often is."""
    parent = demo.add_goal((0, 0, 0))
    parent.name = name
    for low, high in boxes:
        demo.add_box(low, high).parent = parent
    return parent


def sofa():
    return grouped(
        "Sofa",
        ((-1, 2, 0), (1, 2.6, 0.42)),
        ((-1, 2.6, 0), (1, 2.8, 0.85)),
        ((-1.15, 2, 0), (-1, 2.8, 0.62)),
        ((1, 2, 0), (1.15, 2.8, 0.62)),
    )


def test_a_turned_chair_is_sat_on_and_left(walker):
    chair, goal = demo.add_chair((0.6, 2, 0), facing=70), demo.add_goal((-2, 1, 0))
    stops = [surefoot.Stop(chair, sit=True), surefoot.Stop(goal)]
    report = surefoot.bake(walker, stops=stops, wait=2)
    shot = Shot(walker)
    shot.assert_clean()
    assert not report.problems
    assert shot.faces(70)
    assert 2 <= len(shot.seated) / 30 < 3
    assert np.linalg.norm(shot.played.end - goal.location) < 0.3
    middle = shot.seated[len(shot.seated) // 2]
    assert shot.lean[:middle].max() > 35 and shot.lean[middle:].max() > 35
    assert abs(shot.lean[middle]) < 15
    # The hand lies on the thigh, and the body is not frozen.
    hip, knee, hand = (shot.joints[name][middle] for name in ("thigh.L", "shin.L", "hand.L"))
    assert np.linalg.norm(np.cross(hand - hip, knee - hip)) / np.linalg.norm(knee - hip) < 0.14
    assert np.ptp(shot.played.skin[middle - 15 : middle + 15], axis=0).max() > 0.005


def test_a_sitter_stirs_and_walks_off_while_still_rising(walker):
    chair, goal = demo.add_chair((0, 2, 0)), demo.add_goal((0, -1, 0))
    surefoot.bake(walker, stops=[surefoot.Stop(chair, sit=True, wait=10), surefoot.Stop(goal)])
    shot = Shot(walker)
    first, last = shot.seated[30], shot.seated[-30]
    head, *hands = joint_tracks(walker, ["head", "hand.L", "hand.R"])[first:last].swapaxes(0, 1)
    assert (np.ptp(head, axis=0)[:2] > 0.03).all()
    assert np.median(np.linalg.norm(hands[0] * [-1, 1, 1] - hands[1], axis=1)) > 0.06
    feet = joint_tracks(walker, ["foot.L", "foot.R"])[shot.seated[-1] + 10 :]
    steps_off = shot.seated[-1] + 10 + (np.abs(feet - feet[0]).max((1, 2)) > 0.03).argmax()
    assert shot.lean[steps_off] > 12
    # No jolt as the hips set off for the seat.
    down = shot.hips[shot.seated[0] - 70 : shot.seated[0] - 30, 1]
    assert np.abs(np.diff(down, 2)).max() * 30**2 < 2.5


def test_the_hips_land_deep_in_a_sofa_and_do_not_glide_back(walker):
    surefoot.bake(walker, sit=sofa())
    hips = Shot(walker).hips
    landed = hips[hips[:, 2] < hips[-1, 2] + 0.01, 1]
    assert landed[-1] > 2.25
    assert np.ptp(landed) < 0.11


def test_an_empty_picks_the_place_on_a_sofa(walker):
    sofa()
    surefoot.bake(walker, sit=demo.add_goal((0.45, 2.25, 0.42)))
    shot = Shot(walker)
    shot.assert_clean()
    assert shot.faces(180)
    assert shot.hips[-1, :2] == pytest.approx([0.45, 2.25], abs=0.03)


def test_a_box_is_sat_on_from_its_open_side(walker):
    box = demo.add_box((-0.25, 2, 0), (0.25, 2.5, 0.42))
    demo.add_box((-0.6, 1.7, 0), (0.3, 1.9, 1.5), "Screen")
    demo.add_box((-0.6, 1.7, 0), (-0.35, 3, 1.5), "Wall")
    demo.add_box((-0.6, 2.6, 0), (0.3, 2.8, 1.5), "Screen")
    surefoot.bake(walker, sit=box)
    shot = Shot(walker)
    shot.assert_clean()
    assert shot.faces(-90)


def test_a_stair_tread_is_sat_on_facing_down(walker):
    surefoot.bake(walker, sit=demo.add_staircase(steps=5, lead=2.4).mesh)
    shot = Shot(walker)
    shot.assert_clean()
    assert shot.faces(180)
    assert shot.hips[-1, 2] == pytest.approx(2 * 0.17 + 0.09, abs=0.04)


@pytest.mark.parametrize("rung", [0.3, None])
def test_feet_leave_the_floor_on_a_high_stool_and_come_back(walker, rung):
    boxes = [((-0.2, 2, 0.72), (0.2, 2.4, 0.76))]
    boxes += [((x, y, 0), (x + 0.03, y + 0.03, 0.72)) for x in (-0.2, 0.17) for y in (2, 2.37)]
    boxes += [((-0.17, 2, rung - 0.03), (0.17, 2.03, rung))] if rung else []
    stops = [surefoot.Stop(grouped("Stool", *boxes), sit=True)]
    surefoot.bake(walker, stops=[*stops, surefoot.Stop(demo.add_goal((0, 0.3, 0)))])
    shot = Shot(walker)
    shot.assert_clean()
    soles = shot.played.skin[shot.seated[20], np.concatenate(shot.played.soles), 2]
    assert soles.min() == pytest.approx(rung, abs=0.004) if rung else soles.min() > 0.1
    assert shot.played.end[2] == pytest.approx(0, abs=0.003)


def test_the_artists_own_pose_is_fitted_to_the_seat(walker):
    walk = walker.animation_data.action
    own = walker.animation_data.action = bpy.data.actions.new("Hand up")
    for bone in walker.pose.bones:
        bone.matrix_basis.identity()
    for name, degrees in [
        *[(f"thigh.{side}", 90) for side in "LR"],
        *[(f"shin.{side}", -90) for side in "LR"],
        ("upper_arm.L", 160),
    ]:
        bpy.context.view_layer.update()
        bone = walker.pose.bones[name]
        turn = Matrix.Rotation(np.radians(degrees), 3, "X") @ bone.matrix.to_3x3()
        bone.matrix = Matrix.LocRotScale(bone.head, turn, None)
    for frame in (1, 20):
        for bone in walker.pose.bones:
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    walker.animation_data.action = walk

    surefoot.bake(walker, sit=demo.add_chair((0, 2, 0), height=0.4), sit_action=own)
    shot = Shot(walker)
    shot.assert_clean()
    assert shot.joints["hand.L"][-1, 2] - shot.joints["upper_arm.L"][-1, 2] > 0.4


def test_a_sitting_action_must_sit(walker):
    with pytest.raises(SurefootError, match="never sits"):
        surefoot.bake(
            walker, sit=demo.add_chair((0, 2, 0)), sit_action=walker.animation_data.action
        )


def test_a_rig_with_no_skin_sits_by_its_bones():
    armature = demo.add_character(skin=False)
    demo.add_walk(armature, strides=2)
    surefoot.bake(armature, sit=demo.add_chair((0, 2, 0)))
    hip = joint_tracks(armature, ["thigh.L"], [bpy.context.scene.frame_end])[0, 0]
    assert 0.05 < hip[2] - 0.45 < 0.13
    assert abs(hip[1] - 2) < 0.15


def under_a_table():
    demo.add_box((-0.6, 1.2, 0.7), (0.6, 2.05, 0.75), "Table")
    return demo.add_chair((0, 2, 0))


def behind_a_footstool():
    demo.add_box((-0.5, 1.1, 0), (0.5, 1.65, 0.4), "Footstool")
    return demo.add_chair((0, 2, 0))


def narrow_chair():
    arms = [((x, 2, 0), (x + 0.1, 2.5, 0.65)) for x in (-0.22, 0.12)]
    return grouped("Chair", ((-0.12, 2, 0), (0.12, 2.5, 0.45)), *arms)


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: demo.add_box((-2, 2, 0), (2, 2.2, 2.5), "Wall"), '"Wall" has no level surface'),
        (lambda: demo.add_box((-1, 2, 0), (1, 2.6, 1.3)), "too high"),
        (lambda: demo.add_box((-1, 2, 0), (1, 2.6, 0.12)), "too low"),
        (lambda: demo.add_goal((0, 2, 0.5)), "in the air"),
        (lambda: demo.add_goal((0, 2, 0)), "not near the edge"),
        (under_a_table, '"Table" is in the way'),
        (behind_a_footstool, '"Footstool" is in the way'),
        (narrow_chair, "wide"),
    ],
)
def test_what_is_no_seat_is_refused_with_the_reason(walker, build, reason):
    target = build()
    before = file_state()
    with pytest.raises(SurefootError, match=reason):
        surefoot.bake(walker, sit=target)
    assert file_state() == before
