"""Suggest the rig's idles and runs."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from .work import CharacterOperator, reporting


class SUREFOOT_OT_suggest_clip(CharacterOperator):
    """Pick from the actions that move like this"""

    bl_idname = "surefoot.suggest_clip"
    bl_label = "Suggest"
    __annotations__ = {
        "role": EnumProperty(
            name="Role",
            description="What the action is to be",
            items=[("idle", "Idle", "Standing"), ("run", "Run", "Running")],
        ),
        "action": StringProperty(
            name="Action", description="The one that was picked", options={"SKIP_SAVE", "HIDDEN"}
        ),
    }

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..bridge.animation.library import find_clips  # Enabling the add-on must not wait.

        armature, role = context.scene.surefoot.armature, self.role
        if self.action:
            found = [bpy.data.actions[self.action]]
        else:
            found = find_clips(armature, armature.surefoot.keywords()["bones"])[role]
        if len(found) == 1:
            setattr(armature.surefoot, role, found[0])
            return {"FINISHED"}

        def draw(menu: Any, _context: Context) -> None:
            for action in found:
                pick = menu.layout.operator(
                    "surefoot.suggest_clip", text=action.name, translate=False
                )
                pick.role, pick.action = role, action.name

        if found and not bpy.app.background:
            context.window_manager.popup_menu(draw)
        else:
            names = ", ".join(action.name for action in found) or "none"
            self.report({"INFO"}, f'The {role}s of "{armature.name}": {names}.')
        return {"CANCELLED"}


CLASSES = (SUREFOOT_OT_suggest_clip,)
