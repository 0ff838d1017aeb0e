"""Lock frames, free them, and carry polish. What needs scipy is imported late."""

from bpy import props
from bpy.types import Context, Object

from ..bridge.editing.locks import lock, unlock
from ..bridge.tags import ADRIFT, LAST_RESULT
from .work import CharacterOperator, reporting


class SUREFOOT_OT_lock_range(CharacterOperator):
    """Keep the result's frames in the preview range, with your edits, through every later bake"""

    bl_idname = "surefoot.lock_range"
    bl_label = "Lock Range"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if armature.get(LAST_RESULT) else "There is no result yet. Press Bake"

    @reporting
    def execute(self, context: Context) -> set[str]:
        scene = context.scene
        if not scene.use_preview_range:
            self.report({"ERROR"}, "There is no preview range. Press P in the timeline to set one")
            return {"CANCELLED"}
        lock(scene.surefoot.armature, scene.frame_preview_start, scene.frame_preview_end)
        return {"FINISHED"}


class SUREFOOT_OT_unlock(CharacterOperator):
    """Let the next bake change these frames"""

    bl_idname = "surefoot.unlock"
    bl_label = "Unlock"
    __annotations__ = {
        "frames": props.IntVectorProperty(
            name="Frames",
            description="The first and the last",
            size=2,
            default=(-(2**30), 2**30),
            options={"SKIP_SAVE"},
        )
    }

    def execute(self, context: Context) -> set[str]:
        unlock(context.scene.surefoot.armature, *self.frames)
        return {"FINISHED"}


class SUREFOOT_OT_carry_polish(CharacterOperator):
    """Move the keys of your layers with the footfalls, stops and sits that a bake has moved"""

    bl_idname = "surefoot.carry_polish"
    bl_label = "Carry Polish"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if ADRIFT in armature else "No bake has moved from under your polish"

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..bridge.editing.polish import LEFT_BEHIND, carry_polish

        armature = context.scene.surefoot.armature
        notes, report = carry_polish(armature), armature.surefoot.report
        others = [note for note in report.notes.splitlines() if not note.startswith(LEFT_BEHIND)]
        report.notes = "\n".join([*others, *notes])
        self.report({"INFO"}, " ".join(notes) or "The polish is in its place")
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_lock_range, SUREFOOT_OT_unlock, SUREFOOT_OT_carry_polish)
