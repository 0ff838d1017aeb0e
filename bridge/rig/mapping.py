"""Which of an armature's bones plays which role."""

from collections import Counter
from collections.abc import Mapping

import bpy

from ...core.errors import SurefootError
from ...core.rigging.mapping import assign_roles, is_creature
from ...core.rigging.roles import LEG_ROLES, ROLES
from ...core.rigging.skeleton import Skeleton
from .bones import read_skeleton


def find_mapping(armature: bpy.types.Object) -> dict[str, str]:
    """Bone names by role. Roles that cannot be filled are left out."""
    require_armature(armature)
    skeleton = read_skeleton(armature)
    return {role: skeleton.names[bone] for role, bone in assign_roles(skeleton, {}).items()}


def has_a_body(armature: bpy.types.Object) -> bool:
    """Whether an armature is a person's or an animal's, and not a door's or a rope bridge's."""
    return is_creature(read_skeleton(armature))


def require_armature(obj: bpy.types.Object) -> None:
    if obj.type != "ARMATURE":
        raise SurefootError(f'"{obj.name}" is not an armature. Select the character\'s armature.')
    if obj.pose is None:
        raise SurefootError(f'"{obj.name}" is not in the scene. Link it to a collection there.')


def resolve_roles(name: str, skeleton: Skeleton, overrides: Mapping[str, str]) -> dict[str, int]:
    """Bones by role, with the user's corrections. An empty correction means no correction."""
    chosen = {role: bone for role, bone in overrides.items() if bone}
    for role, bone in chosen.items():
        if role not in ROLES:
            raise SurefootError(f'"{role}" is not a bone role. Use one of: {", ".join(ROLES)}.')
        if bone not in skeleton.index:
            raise SurefootError(
                f'"{name}" has no bone "{bone}" to be its {_spoken(role)}. '
                "Correct the bone mapping."
            )
    roles = assign_roles(skeleton, {role: skeleton.index[bone] for role, bone in chosen.items()})
    missing = [_spoken(role) for role in LEG_ROLES if role not in roles]
    if missing or "hips" not in roles:
        lack = "legs" if len(missing) == len(LEG_ROLES) else ", ".join(missing) or "hips"
        raise SurefootError(
            f'Found no {lack} on "{name}". Surefoot needs hips and two legs, '
            "each of thigh, shin and foot: pick them in the bone mapping."
        )
    busiest, count = Counter(roles.values()).most_common(1)[0]
    if count > 1:
        both = " and ".join(_spoken(role) for role in roles if roles[role] == busiest)
        raise SurefootError(
            f'Bone "{skeleton.names[busiest]}" of "{name}" is mapped as {both}. '
            "Give each role its own bone in the bone mapping."
        )
    return roles


def _spoken(role: str) -> str:
    return role.replace("_", " ")
