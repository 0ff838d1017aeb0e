"""Follow bones that have been renamed since a bake.

Blender renames the keys of the action that plays, which is the result, and not of its source. So
the result's curves, beside the names that they were written with, tell what became of each name.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import SequenceMatcher

import bpy
from bpy.types import Action, Object

from ..tags import BONES, LAST_RESULT, ORIGIN
from .actions import all_curves
from .dependencies import bone_in


def renamed_bones(armature: Object) -> dict[str, str]:
    """Each name that no bone has any more, and the present name of the bone that had it."""
    result, bones = armature.get(LAST_RESULT), set(armature.data.bones.keys())
    if not isinstance(result, Action) or ORIGIN not in result:
        return {}
    record = result.get(BONES, {})
    written = record["keyed"].split("\n") if record else _keyed_by_0_1(result)
    found: dict[str, str] = {}
    if not bones.issuperset(written):
        now = _bones_in(curve.data_path for curve in all_curves(result))
        for _, a, b, c, d in SequenceMatcher(None, written, now, autojunk=False).get_opcodes():
            if b - a == d - c:
                found.update(zip(written[a:b], now[c:d], strict=True))
    found |= {each["was"]: found.get(each["is"], each["is"]) for each in record.get("former", ())}
    return {was: now for was, now in found.items() if was not in bones and now in bones}


def record_bones(result: Action, renames: Mapping[str, str]) -> None:
    result[BONES] = {
        "keyed": "\n".join(_bones_in(curve.data_path for curve in all_curves(result))),
        "former": [{"was": was, "is": now} for was, now in renames.items()],
    }


def renamed_path(path: str, renames: Mapping[str, str]) -> str:
    if (bone := bone_in(path)) not in renames:
        return path
    was, now = (f'["{bpy.utils.escape_identifier(name)}"]' for name in (bone, renames[bone]))
    return path.replace(was, now, 1)


@contextmanager
def as_renamed(action: Action | None, renames: Mapping[str, str]) -> Iterator[Action | None]:
    """The action, or a passing copy that has the bones' present names."""
    if action is None or not renames:
        yield action
        return
    copy = action.copy()
    try:
        curves = all_curves(copy)
        # Keys that were set under the new name are the newer.
        taken = {(curve.data_path, curve.array_index) for curve in curves}
        for curve in curves:
            if ((path := renamed_path(curve.data_path, renames)), curve.array_index) not in taken:
                curve.data_path = path
        yield copy
    finally:
        bpy.data.actions.remove(copy)


def _keyed_by_0_1(result: Action) -> list[str]:
    """Its results hold no record, but key their source's channels and its unkeyed ones, sorted."""
    origin = result[ORIGIN]
    source = all_curves(origin["action"]) if origin.get("action") else []
    paths = [*(curve.data_path for curve in source), *(each["path"] for each in origin["unkeyed"])]
    return _bones_in(sorted(paths))


def _bones_in(paths: Iterable[str]) -> list[str]:
    return [bone for bone in dict.fromkeys(map(bone_in, paths)) if bone]
