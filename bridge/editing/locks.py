"""A character's locked ranges. They are kept on its armature, and shown by timeline markers."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object

from ...core.errors import SurefootError
from ..scene import check_armature
from ..tags import LAST_RESULT, LOCKS
from .laying import step_name

Span = tuple[int, int]
"""A first frame and a last."""


def locks(armature: Object) -> list[Span]:
    """The ranges of frames that a bake keeps, in order."""
    frames = list(armature.get(LOCKS, {}).get("frames", ()))
    return list(zip(frames[::2], frames[1::2], strict=True))


def lock(armature: Object, first: int, last: int) -> None:
    """Keep these frames of the last result through every later bake."""
    check_armature(armature)
    store_locks(armature, with_locks(armature, locks(armature), [(first, last)]))


def unlock(armature: Object, first: int | None = None, last: int | None = None) -> None:
    """Free these frames, or all of them."""
    check_armature(armature)
    start, end = -(2**31) if first is None else first, 2**31 if last is None else last
    parts = (
        part for a, b in locks(armature) for part in ((a, min(b, start - 1)), (max(a, end + 1), b))
    )
    store_locks(armature, [(a, b) for a, b in parts if a <= b])


def with_locks(armature: Object, spans: list[Span], more: Iterable[Any]) -> list[Span]:
    """All in order, within the last result's frames. Those that overlap or touch are made one."""
    kept: list[Span] = []
    for first, last in sorted(_within_result(armature, span) for span in (*spans, *more)):
        if kept and first <= kept[-1][1] + 1:
            first, last = kept[-1][0], max(last, kept.pop()[1])
        kept.append((first, last))
    return kept


def store_locks(armature: Object, spans: list[Span]) -> None:
    markers, before = bpy.context.scene.timeline_markers, armature.pop(LOCKS, {}).get("stem")
    others = (obj for obj in bpy.data.objects if obj != armature and LOCKS in obj)
    if before and all(obj[LOCKS]["stem"] != before or _stem(obj) != before for obj in others):
        for marker in [m for m in markers if m.name.startswith(before) and not m.camera]:
            markers.remove(marker)
    if spans:
        stem = _stem(armature)
        armature[LOCKS] = {"stem": stem, "frames": [frame for span in spans for frame in span]}
        for first, last in spans:
            markers.new(f"{stem}{first}-{last}", frame=first).select = False
            markers.new(f"{stem}ends", frame=last).select = False


def _stem(armature: Object) -> str:
    return f"{step_name(armature.name).removesuffix(' Step')[:40]} Lock "


def _within_result(armature: Object, span: Any) -> Span:
    is_pair = isinstance(span, tuple | list) and len(span) == 2
    if not (is_pair and all(hasattr(frame, "__index__") for frame in span) and span[0] <= span[1]):
        raise SurefootError(f"The lock is {span!r}. Give a first frame and a last, as (10, 120).")
    (first, last), result = map(int, span), armature.get(LAST_RESULT)
    if not result:
        raise SurefootError(
            f'"{armature.name}" has no earlier result in which to lock frames {first}-{last}. '
            "Bake it first, or unlock them."
        )
    animation = armature.animation_data
    tracks = animation.nla_tracks if animation and animation.action != result else ()
    strips = [(s.frame_start, s.frame_end) for t in tracks for s in t.strips if s.action == result]
    ends = [round(frame) for each in strips or [result.frame_range] for frame in each]
    if last < min(ends) or first > max(ends):
        raise SurefootError(
            f'Frames {first}-{last} miss the result of "{armature.name}", which runs from '
            f"{min(ends)} to {max(ends)}. Lock a range within that."
        )
    return max(first, min(ends)), min(last, max(ends))
