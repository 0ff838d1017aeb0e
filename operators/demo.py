"""The Add Demo Scene button."""

import bpy
from bpy.types import Context, Operator

from ..bridge.scene import select_only


class SUREFOOT_OT_add_demo(Operator):
    """Open a new scene with a walking character, stairs, a box and a chair, ready to bake"""

    bl_idname = "surefoot.add_demo"
    bl_label = "Add Demo Scene"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A scene can only be added in Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: Context) -> set[str]:
        from ..demo import add_demo

        if context.window and context.scene.objects:  # The artist's own scene is left as it is.
            context.window.scene = bpy.data.scenes.new("Surefoot Demo")
        demo = add_demo()
        settings = demo.armature.surefoot
        stop = settings.stops.add()
        settings.path, stop.target, stop.sit = demo.path, demo.chair, True
        select_only(demo.armature)
        if context.area and context.area.type == "VIEW_3D":
            window = next(each for each in context.area.regions if each.type == "WINDOW")
            with context.temp_override(region=window):
                bpy.ops.view3d.view_all()
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_add_demo,)
