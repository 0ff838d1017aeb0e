"""The Bake button."""

from bpy.types import Context, Operator

from ..bridge.scene import check_character
from ..core.errors import SurefootError


class SUREFOOT_OT_bake(Operator):
    """Fit the character's walk to the ground, in a new action. The source action is kept"""

    bl_idname = "surefoot.bake"
    bl_label = "Bake"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            check_character(context.scene.surefoot.armature)
        except SurefootError as error:
            cls.poll_message_set(str(error))
            return False
        return True

    def execute(self, context: Context) -> set[str]:
        from .. import api  # It loads scipy, which would slow Blender's start.

        armature = context.scene.surefoot.armature
        try:
            report = api.bake(armature, **armature.surefoot.keywords())
        except SurefootError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        armature.surefoot.remember(report)
        self.report({"WARNING" if report.problems else "INFO"}, report.summary())
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_bake,)
