"""Bones are found by name, and failing that by structure."""

import bpy
import pytest
from support import rig_messes
from support.rigs import add_skeleton, editing

from surefoot import demo
from surefoot.bridge.rig import ROLES, find_mapping, read_rig
from surefoot.core.errors import SurefootError

PARTS = ["thigh", "shin", "foot", "toe", "arm", "forearm", "hand"]
# Hips, head, the marks for left and right, and a leg's and an arm's bones with * for the mark.
FAMILIES = {
    "mixamo": "rig:Hips rig:Head Left Right "
    "rig:*UpLeg rig:*Leg rig:*Foot rig:*ToeBase rig:*Arm rig:*ForeArm rig:*Hand",
    "humanik": "Actor1_Hips Actor1_Head Left Right Actor1_*UpLeg Actor1_*Leg Actor1_*Foot "
    "Actor1_*ToeBase Actor1_*Arm Actor1_*ForeArm Actor1_*Hand",
    "rigify": "DEF-spine DEF-spine.006 L R "
    "DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.* DEF-upper_arm.* DEF-forearm.* DEF-hand.*",
    "auto-rig pro": "root.x head.x l r "
    "thigh_stretch.* leg_stretch.* foot.* toes_01.* arm_stretch.* forearm_stretch.* hand.*",
    "unreal": "pelvis head l r thigh_* calf_* foot_* ball_* upperarm_* lowerarm_* hand_*",
    "vroid": "J_Bip_C_Hips J_Bip_C_Head L R J_Bip_*_UpperLeg J_Bip_*_LowerLeg J_Bip_*_Foot "
    "J_Bip_*_ToeBase J_Bip_*_UpperArm J_Bip_*_LowerArm J_Bip_*_Hand",
    "vrm": "hips head left right *UpperLeg *LowerLeg *Foot *Toes *UpperArm *LowerArm *Hand",
    "mmd": "腰 頭 左 右 *足 *ひざ *足首 *足先EX *腕 *ひじ *手首",
    "mmd tools": "腰 頭 L R 足D.* ひざD.* 足首D.* 足先EX.* 腕.* ひじ.* 手首.*",
    "daz": "hip head l r *ThighBend *Shin *Foot *Toe *ShldrBend *ForearmBend *Hand",
    "character creator": "CC_Base_Hip CC_Base_Head L R CC_Base_*_Thigh CC_Base_*_Calf "
    "CC_Base_*_Foot CC_Base_*_ToeBase CC_Base_*_Upperarm CC_Base_*_Forearm CC_Base_*_Hand",
    "cmu": "root head l r *femur *tibia *foot *toes *humerus *radius *wrist",
}


@pytest.mark.parametrize("numbering", ["{}", "{}_{}", "{}.{:03}", "{1:02}_{0}"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_found_by_its_names_alone(family, numbering):
    hips, head, left, right, *limbs = FAMILIES[family].split()
    expected = {"hips": hips, "head": head} | {
        f"{side}_{part}": name.replace("*", mark)
        for side, mark in (("left", left), ("right", right))
        for part, name in zip(PARTS, limbs, strict=True)
    }
    expected = {
        role: numbering.format(name, at) for at, (role, name) in enumerate(expected.items())
    }
    hips = expected["hips"]
    # Nothing about this skeleton's shape says which bone is which.
    rows = [
        (name, None if name == hips else hips, (at, 0, 0), (at, 1, 0))
        for at, name in enumerate(expected.values())
    ]
    rows[0] = (hips, None, (2, 0, 0), (2, 1, 0))
    assert find_mapping(add_skeleton(rows)) == expected


def tail_and_skirt(walker):
    with editing(walker) as bones:
        for x, y, drop in [(0, -0.2, 0.3), (0.2, 0.1, 0.2), (-0.2, 0.1, 0.2)]:
            parent = bones["hips"]
            for link in range(3):
                bone = bones.new("extra")
                bone.head, bone.tail = ((x, y, 0.95 - drop * at) for at in (link, link + 1))
                bone.parent, parent = parent, bone


def eyes(walker):
    with editing(walker) as bones:
        for x in (-0.03, 0.03):
            eye = bones.new("eye")
            eye.head, eye.tail, eye.parent = (x, 0.08, 1.68), (x, 0.1, 1.68), bones["head"]


def turned_round(walker):
    walker.rotation_euler.z = 2.5


@pytest.mark.parametrize("toes", [True, False])
@pytest.mark.parametrize(
    "mess",
    [
        *(turned_round, tail_and_skirt, eyes),
        *(rig_messes.fbx_transform, rig_messes.split_legs, rig_messes.loose_feet),
    ],
    ids=lambda mess: mess.__name__,
)
def test_unknown_names_are_found_by_structure(mess, toes):
    walker = demo.add_character(toes=toes)
    demo.add_walk(walker, strides=0)
    known = find_mapping(walker)
    assert len(known) == len(ROLES) - 2 * (not toes)
    mess(walker)
    bones = {role: walker.data.bones[name] for role, name in known.items()}
    rig_messes.nameless(walker)
    bpy.context.view_layer.update()
    assert find_mapping(walker) == {role: bone.name for role, bone in bones.items()}


@pytest.mark.parametrize("guess", [0.6, 1.4])
def test_loose_feet_are_found_though_an_importer_guessed_the_shins_length(walker, guess):
    known = find_mapping(walker)
    rig_messes.loose_feet(walker)
    with editing(walker) as bones:
        for side in "LR":
            bones[f"shin.{side}"].length *= guess
    bones = {role: walker.data.bones[name] for role, name in known.items()}
    rig_messes.nameless(walker)
    assert find_mapping(walker) == {role: bone.name for role, bone in bones.items()}


def test_the_hips_are_the_bone_that_carries_both_thighs_and_the_spine(walker):
    with editing(walker) as bones:
        body = bones.new("Body")
        body.head, body.tail, body.parent = (0, 0, 0.9), (0, 0, 0.97), bones["root"]
        for name in ("hips", "thigh.L", "thigh.R"):
            bones[name].parent = body
    character = read_rig(walker).character
    assert character.joints[0] == "Body"
    assert [character.joints[j] for j in character.spine] == ["hips", "spine", "chest", "neck"]


def test_only_hips_and_legs_are_needed(walker):
    with editing(walker) as bones:
        for bone in [bones["spine"], *bones["spine"].children_recursive]:
            bones.remove(bone)
    character = read_rig(walker).character
    assert (len(character.joints), character.head, character.arms) == (9, None, ())


def test_a_correction_replaces_the_bone_that_was_found(walker):
    character = read_rig(walker, {"head": "neck", "left_toe": ""}).character
    assert character.joints[character.head] == "neck"
    assert character.joints[character.legs[0].toe] == "toe.L"


def test_a_mirrored_character_still_has_its_left_leg_on_its_left(walker):
    walker.scale.x = -1
    character = read_rig(walker).character
    left, right = (character.rest.positions[0, leg.thigh, 0] for leg in character.legs)
    assert left < right


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"tail": "hips"}, '"tail" is not a bone role. Use one of: hips, head'),
        ({"left_foot": "paw"}, '"Walker" has no bone "paw" to be its left foot'),
        ({"left_foot": "foot.R"}, '"foot.R" of "Walker" is mapped as left foot and right foot'),
    ],
)
def test_a_bad_correction_gets_its_own_message(walker, overrides, message):
    with pytest.raises(SurefootError, match=message):
        read_rig(walker, overrides)


@pytest.mark.parametrize("count", [0, 1, 6])
def test_a_skeleton_with_no_legs_says_so(count):
    rows = [(f"b{at}", f"b{at - 1}", (0, 0, at), (0, 0, at + 1)) for at in range(count)]
    with pytest.raises(SurefootError, match='Found no legs on "Rig"'):
        read_rig(add_skeleton(rows))


def test_an_unusable_armature_gets_its_own_message(walker):
    with pytest.raises(SurefootError, match='"Walker Skin" is not an armature'):
        read_rig(walker.children[0])
    with editing(walker) as bones:
        with pytest.raises(SurefootError, match='"Walker" is in Edit Mode'):
            read_rig(walker)
        bones["shin.L"].head = bones["thigh.L"].head
    with pytest.raises(SurefootError, match=r'"thigh.L" and "shin.L" .* start at one point'):
        read_rig(walker)
    walker.scale.y = 0
    with pytest.raises(SurefootError, match='"Walker" has a scale of zero'):
        read_rig(walker)
