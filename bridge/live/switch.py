"""Turn Live on and off. There is one preview at most, and nothing outlasts it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app import handlers
from bpy.types import Action, Depsgraph, Object, Scene

from ...core.errors import SurefootError
from ...core.simulation import PERFORMING
from ...devices import LOOPBACK, PORT
from ...options import Options
from ..scene import check_character
from ..tags import LIVE_HELPER

if TYPE_CHECKING:
    from .preview import Preview

_POLLING = 1 / 120  # s. Faster than any screen that Blender is likely to be drawn on.

_preview: "Preview | None" = None


def running() -> "Preview | None":
    return _preview


def start(armature: Object, trackers: Sequence[Object] = (), **options: Any) -> "Preview":
    """Show `armature` remapped, or moved by `trackers`: left foot, right foot, waist and head.

    `options` are those of `bake`. Bad input raises `SurefootError` and changes nothing.
    """
    from .preview import ScenePreview

    return _turn_on(armature, lambda: ScenePreview(armature, trackers, Options(**options)))


def listen(
    armature: Object,
    address: str = LOOPBACK,
    port: int = PORT,
    serials: Mapping[str, str] | None = None,
    **options: Any,
) -> "Preview":
    """As `start`, but moved by VR devices that are sent over the VMC protocol.

    `serials` names the device on any of the left_foot, right_foot, waist and head.
    """
    from .listening import DevicePreview

    given = armature, address, port, serials or {}, Options(**options)
    preview = _turn_on(armature, lambda: DevicePreview(*given))
    bpy.app.timers.register(poll)
    return preview


def listen_to_headset(
    armature: Object,
    address: str = LOOPBACK,
    port: int = PORT,
    serials: Mapping[str, str] | None = None,
    *,
    delay: float = PERFORMING,
    weights: Path | str | None = None,
    **options: Any,
) -> "Preview":
    """As `listen`, but the simulated body follows the head, left_hand and right_hand."""
    from ...computing import require_mujoco

    require_mujoco("Tracking")
    from .tracked import HeadsetPreview

    given = armature, address, port, serials or {}, Options(**options), delay, weights
    preview = _turn_on(armature, lambda: HeadsetPreview(*given))
    bpy.app.timers.register(poll)
    return preview


def poll() -> float | None:
    """The timer that fetches packets. Returns the seconds until it is due again."""
    from .listening import Listening, is_allowed

    preview = _preview
    if not isinstance(preview, Listening):
        return None
    if not (preview.is_intact() and is_allowed()):
        bpy.app.timers.register(_give_up)  # A timer must not unregister itself while it runs.
        return None
    status = preview.status
    preview.poll()
    if preview.status != status:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()
    return _POLLING


def stop() -> Action | None:
    """Turn Live off. If it was recording, returns the new action."""
    preview = _preview
    _discard()
    return preview.keep_take() if preview else None


def register() -> None:
    for events, handler in _always():
        events.append(handler)


def unregister() -> None:
    _discard()
    for events, handler in _always():
        if handler in events:
            events.remove(handler)


def _turn_on(armature: Object, make: Callable[[], "Preview"]) -> "Preview":
    global _preview
    if _preview:
        raise SurefootError("Live is already on. Turn it off first.")
    check_character(armature)
    _preview = make()
    for events, handler in _while_live():
        events.append(handler)
    return _preview


def _while_live() -> list[tuple[list[Any], Any]]:
    interruptions = handlers.undo_pre, handlers.redo_pre, handlers.load_pre
    return [
        (handlers.frame_change_post, _on_frame),
        (handlers.depsgraph_update_post, _on_change),
        (handlers.save_pre, _on_save),
        *((events, _discard) for events in interruptions),
    ]


def _always() -> list[tuple[list[Any], Any]]:
    """Undo steps and autosaves that were made while Live was on hold its helpers."""
    return [(each, _sweep) for each in (handlers.undo_post, handlers.redo_post, handlers.load_post)]


def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if _preview and _is_watched(_preview, scene, depsgraph):
        _preview.on_frame(depsgraph)


def _on_change(scene: Scene, depsgraph: Depsgraph) -> None:
    if _preview and _is_watched(_preview, scene, depsgraph):
        _preview.on_change(depsgraph)


def _is_watched(preview: "Preview", scene: Scene, depsgraph: Depsgraph) -> bool:
    if depsgraph.mode != "VIEWPORT":
        return False
    if not preview.is_intact():
        # Blender is in the middle of an update, so the helpers go once that is over.
        _forget()
        bpy.app.timers.register(_sweep)
        return False
    return bool(scene == preview.scene)


def _give_up() -> None:
    """A take is kept if it still can be."""
    if _preview and _preview.is_intact():
        stop()
    _discard()


def _on_save(*_: Any) -> None:
    stop()


def _forget() -> None:
    global _preview
    if _preview:
        _preview.close()
    _preview = None
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    for events, handler in _while_live():
        if handler in events:
            events.remove(handler)


def _discard(*_: Any) -> None:
    _forget()
    _sweep()


@handlers.persistent
def _sweep(*_: Any) -> None:
    blocks = [*bpy.data.objects, *bpy.data.armatures]
    if not _preview and (helpers := [block for block in blocks if LIVE_HELPER in block]):
        bpy.data.batch_remove(helpers)
