"""Where Blender plays a result otherwise than it was solved, the report names the bone or mesh."""

import bpy
import pytest
from support import outfits, rig_messes
from support.checks import file_state
from support.rigs import key

import surefoot
from surefoot import demo


@pytest.fixture
def problems(walker):
    demo.add_floor()
    goal = demo.add_goal((0, 2.5, 0))

    def bake(**options):
        return [each.message for each in surefoot.bake(walker, goal=goal, **options).problems]

    return bake


def pinned_hand(walker):
    outfits.constrain(walker.pose.bones["hand.L"], "COPY_LOCATION", demo.add_goal((0, 0, 1)))
    return 'Bone "hand.L" plays'


def stiff_ankle(walker):
    limit = walker.pose.bones["foot.R"].constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x = "LOCAL", True
    limit.min_x = limit.max_x = 0.4
    return 'Bone "foot.R" plays'


def swelling_soles(walker):
    skin = walker.children[0]
    skin.shape_key_add()
    swollen = skin.shape_key_add()
    for point in swollen.data:
        point.co.z -= 0.03 * (point.co.z < 0.01)
    key(swollen, "value", {1: 0, 20: 1})
    bpy.context.scene.frame_set(1)
    return '"Walker Skin" plays 30 mm'


def half_held_clogs(walker):
    left, _ = outfits.add_clogs(walker, outfits.by_child_of)
    left.name, left.constraints[0].influence = "Left Clog", 0.9
    return '"Left Clog" plays'


def skin_that_stays_behind_the_object(walker):
    rig_messes.travel_on_object(walker)
    bpy.context.scene.frame_set(1)
    walker.children[0].parent = None
    return '"Walker Skin" plays'


def outfit_with_keys_of_its_own(walker):
    outfit, coat = outfits.link(walker.copy()), outfits.link(walker.children[0].copy())
    coat.name, outfit.parent = "Coat", walker
    coat.parent = coat.modifiers[0].object = outfit
    return '"Coat" is left behind: its own armature'


@pytest.mark.parametrize(
    "spoil",
    [
        *(pinned_hand, stiff_ankle, swelling_soles, half_held_clogs),
        *(skin_that_stays_behind_the_object, outfit_with_keys_of_its_own),
    ],
)
@pytest.mark.parametrize("options", [{}, {"nla": True, "thin": 0.005}], ids=["plain", "strip"])
def test_a_mismatch_is_named(walker, problems, spoil, options):
    expected = spoil(walker)
    for _ in range(2):
        bpy.context.scene.frame_set(1)
        assert [each for each in problems(**options) if each.startswith(expected)]


def test_a_hat_on_the_object_of_a_walk_on_the_spot_is_left_behind():
    walker, _ = demo.add_character(), demo.add_floor()
    demo.add_walk(walker, travel=False)
    demo.add_box((-0.1, -0.1, 1.76), (0.1, 0.1, 1.9), "Hat").parent = walker
    (problem,) = surefoot.bake(walker, goal=demo.add_goal((0, 2.5, 0))).problems
    assert problem.message.startswith('"Hat" is left behind: no bone moves it')


def smoothed(walker):
    walker.children[0].modifiers[0].use_deform_preserve_volume = True
    walker.children[0].modifiers.new("Smooth", "SUBSURF").levels = 2


def hidden(walker):
    walker.children[0].modifiers[0].show_viewport = False
    walker.hide_viewport = walker.children[0].hide_viewport = True


def bare(walker):
    bpy.data.objects.remove(walker.children[0])


def wagging(walker):
    tail = outfits.add_copy(walker, "hips", "hips", (0, -0.15, 0))
    outfits.wear(walker, outfits.by_weights, tail.name, (-0.03, -0.9, 0.9), (0.03, -0.15, 1))
    key(tail, "rotation_quaternion", {1: (1, 0, 0.5, 0), 30: (1, 0, -0.5, 0), 67: (1, 0, 0.5, 0)})


def twirling(walker):
    cane = outfits.wear(walker, outfits.by_parent, "hand.R", (0.24, 0, 0.8), (0.26, 0.5, 0.82))
    key(cane, "delta_rotation_euler", {1: (0, 0, 0), 90: (0, 0, 0.5)})


@pytest.mark.parametrize(
    "change", [smoothed, hidden, bare, wagging, twirling, outfits.add_robe, *rig_messes.MESSES]
)
def test_a_sound_rig_raises_no_alarm(walker, problems, change):
    change(walker)
    assert not [each for each in problems() if "plays" in each or "left behind" in each]


def test_the_scene_is_not_played_and_nothing_is_left_in_the_file(scene, walker, problems):
    problems()
    before, played = file_state(), []

    def note(changed, depsgraph):
        played.append((changed == scene, {each.name for each in depsgraph.objects}))

    bpy.app.handlers.frame_change_post.append(note)
    try:
        problems()
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    assert played
    assert not [names for is_own, names in played if is_own or "Floor" in names]
    assert file_state() == before
