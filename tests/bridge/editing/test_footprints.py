"""Plan lays footprints, and a bake obeys what the artist does to them."""

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb, file_state
from support.playback import play

import surefoot
from surefoot import SurefootError, demo

OBEYED = 0.002  # m


@pytest.fixture
def planned(walker, stairs, path):
    surefoot.plan(walker, path=path)
    return surefoot.footprints(walker)


def place(footprint):
    bpy.context.view_layer.update()
    return footprint.matrix_world.copy()


def misses(armature, places):
    """How far the middle of a sole stays from each place, for the 3 frames that it is nearest."""
    for footprint in surefoot.footprints(armature):
        footprint.hide_viewport = True
    result, found = play(armature), []
    for matrix in places:
        local = np.array(matrix.inverted())
        soles = [result.skin[:, sole] @ local[:3, :3].T + local[:3, 3] for sole in result.soles]
        offsets = [
            np.column_stack([(sole.min(1) + sole.max(1))[:, :2] / 2, sole.min(1)[:, 2]])
            for sole in soles
        ]
        found.append(np.sort(np.linalg.norm(np.concatenate(offsets), axis=1))[2])
    return np.array(found)


def test_a_plan_lays_numbered_footprints_on_the_treads_and_keys_nothing(walker, stairs, planned):
    assert [obj.name[:14] for obj in planned] == [
        f"Walker Step {n + 1:02}" for n in range(len(planned))
    ]
    assert {obj.name[-1] for obj in planned[::2]} != {obj.name[-1] for obj in planned[1::2]}
    heights = [obj.location.z for obj in planned if 0.01 < obj.location.z < 0.84]
    assert heights == pytest.approx(list(stairs.treads), abs=1e-4)
    assert [action.name for action in bpy.data.actions] == ["Walk"]


def test_footprints_are_not_ground_and_planning_again_changes_nothing(walker, path, planned):
    before = [place(obj) for obj in planned], len(bpy.data.meshes), len(bpy.data.materials)
    surefoot.plan(walker, path=path)
    assert surefoot.footprints(walker) == planned
    assert (
        [place(obj) for obj in planned],
        len(bpy.data.meshes),
        len(bpy.data.materials),
    ) == before
    assert not any(obj["surefoot_pinned"] for obj in planned)


def test_a_moved_and_turned_footprint_is_obeyed_after_saving(walker, path, planned, tmp_path):
    planned[2].location.xy += planned[2].location.xy * 0.1
    planned[2].rotation_euler.z += 0.25
    wanted = place(planned[2])
    planned[2].location.z += 0.05  # It is snapped back onto the ground.
    surefoot.bake(walker, path=path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    walker = bpy.data.objects["Walker"]
    surefoot.bake(walker, path=bpy.data.objects["Path"], speed=0.9)
    (pinned,) = [obj for obj in surefoot.footprints(walker) if obj["surefoot_pinned"]]
    assert np.array(place(pinned)) == pytest.approx(np.array(wanted), abs=1e-3)
    assert misses(walker, [wanted]) < OBEYED


def test_an_unpinned_footprint_goes_back(walker, path, planned):
    before = place(planned[2])
    planned[2].location.y += 0.1
    surefoot.plan(walker, path=path)
    planned[2]["surefoot_pinned"] = False
    surefoot.plan(walker, path=path)
    assert place(surefoot.footprints(walker)[2]) == before


@pytest.fixture
def flat(walker):
    demo.add_floor()
    path = demo.add_path([(0, 0, 0), (0, 5, 0)])
    surefoot.plan(walker, path=path)
    return path


def test_a_duplicate_adds_a_step(walker, flat):
    original = surefoot.footprints(walker)[3]
    copy = original.copy()
    original.users_collection[0].objects.link(copy)
    copy.location.y += 0.55
    wanted = place(original), place(copy)
    surefoot.bake(walker, path=flat)
    assert misses(walker, wanted).max() < OBEYED


def test_no_foot_lands_on_a_deleted_footprint_until_the_plan_is_cleared(walker, flat):
    unwanted = place(surefoot.footprints(walker)[3])
    bpy.data.objects.remove(surefoot.footprints(walker)[3])
    surefoot.bake(walker, path=flat)
    surefoot.bake(walker, path=flat)
    assert misses(walker, [unwanted]) > 0.08
    surefoot.clear_plan(walker)
    assert not bpy.data.collections
    assert {obj.name for obj in bpy.data.objects} == {"Walker", "Walker Skin", "Floor", "Path"}
    surefoot.bake(walker, path=flat)
    assert misses(walker, [unwanted]) < OBEYED


def test_a_nudge_delays_that_footfall(scene, walker, flat):
    def footfalls():
        surefoot.bake(walker, path=flat, markers=True)
        return np.sort([marker.frame for marker in scene.timeline_markers])

    for footprint in surefoot.footprints(walker):
        footprint["surefoot_pinned"] = True
    before = footfalls()
    surefoot.footprints(walker)[4]["surefoot_nudge"] = 0.2
    later = footfalls() - before
    assert later[0] == 0
    assert later.max() == pytest.approx(6, abs=1)


def test_a_footprint_out_of_reach_is_named_and_nothing_changes(walker, path, planned):
    planned[1].location.x += 5
    before = file_state()
    with pytest.raises(SurefootError, match=planned[1].name):
        surefoot.bake(walker, path=path)
    assert file_state() == before


def test_each_character_has_its_own_footprints(walker, stairs, path, planned):
    other = demo.add_character("Other")
    demo.add_walk(other)
    surefoot.plan(other, path=path)
    surefoot.footprints(other)[1].location.x += 5
    assert surefoot.footprints(walker) == planned
    surefoot.bake(walker, path=path)
    for character in (walker, other):
        surefoot.clear_plan(character)
    bpy.data.batch_remove([other, *other.children])
    assert_clean_climb(walker, stairs)


def test_kept_timing_says_that_it_ignores_edits_and_keeps_them(walker, flat):
    moved = surefoot.footprints(walker)[2]
    moved.location.x += 0.1
    wanted = place(moved)
    assert "footprints were not used" in surefoot.bake(walker, keep_timing=True).notes[-1]
    assert moved["surefoot_pinned"]
    assert place(moved) == wanted


def test_footprints_honour_the_scenes_unit(scene, walker, stairs):
    scene.unit_settings.scale_length = 0.01
    walker.scale = stairs.mesh.scale = (100, 100, 100)
    surefoot.plan(walker)
    moved = surefoot.footprints(walker)[2]
    moved.location.x += 5
    wanted = place(moved)
    assert moved.dimensions.y == pytest.approx(27, abs=4)
    surefoot.bake(walker)
    wanted.translation *= 0.01
    assert misses(walker, [wanted]) < OBEYED
