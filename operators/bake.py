"""The Plan and Bake buttons. Each imports `api` late, since scipy would slow Blender's start."""

from bpy.types import Context, Object

from ..bridge.editing.laying import clear_plan
from ..bridge.tags import ASIDE, LAST_RESULT, PLAN
from ..job import Job
from ..options import Options
from .work import CharacterOperator, JobOperator, reporting


class SUREFOOT_OT_bake(JobOperator):
    """Fit the character's walk to the ground, in a new action. The source action is kept"""

    bl_idname = "surefoot.bake"
    bl_label = "Bake"

    def prepare(self, armature: Object) -> Job:
        from .. import api

        return api.prepare_bake(armature, Options(**armature.surefoot.keywords()))


class SUREFOOT_OT_plan(JobOperator):
    """Lay footprints that you can move, turn, duplicate or delete. The animation is left alone"""

    bl_idname = "surefoot.plan"
    bl_label = "Plan"

    def prepare(self, armature: Object) -> Job:
        from .. import api

        return api.prepare_plan(armature, Options(**armature.surefoot.keywords()))


class SUREFOOT_OT_clear_plan(CharacterOperator):
    """Remove the footprints and trails, and forget your edits to them"""

    bl_idname = "surefoot.clear_plan"
    bl_label = "Clear Plan"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if PLAN in armature else "There is no plan yet. Press Plan"

    def execute(self, context: Context) -> set[str]:
        clear_plan(context.scene.surefoot.armature)
        return {"FINISHED"}


class SUREFOOT_OT_show_source(CharacterOperator):
    """Flip between the result and the walk that it was baked from"""

    bl_idname = "surefoot.show_source"
    bl_label = "Show Source"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        is_baked = armature.get(LAST_RESULT) or ASIDE in armature
        return None if is_baked else "There is no result yet. Press Bake"

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..bridge.animation.stack import show_source

        armature = context.scene.surefoot.armature
        show_source(armature, ASIDE not in armature)
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_bake, SUREFOOT_OT_plan, SUREFOOT_OT_clear_plan, SUREFOOT_OT_show_source)
