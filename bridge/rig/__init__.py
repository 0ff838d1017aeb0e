"""Read an armature as a character: its bones' roles, its joints and its skin."""

from ...core.rigging.roles import ROLES
from .mapping import find_mapping
from .membership import Cast, belongs_to_character, outfit
from .posture import Posture
from .rig import Rig, dressed, read_bones, read_rig

__all__ = [
    "ROLES",
    "Cast",
    "Posture",
    "Rig",
    "belongs_to_character",
    "dressed",
    "find_mapping",
    "outfit",
    "read_bones",
    "read_rig",
]
