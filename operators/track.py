"""Track, the recording importer, and marking a chair. `tracking` is imported late: it is heavy."""

import bpy
from bpy import props
from bpy.types import Context, Menu, Object, Operator, PropertyGroup
from bpy_extras.io_utils import ImportHelper

from ..bridge.scene import metres_per_unit
from ..core.errors import SurefootError
from ..core.tracking import MOBILITY, MOST_TRIES, TRIES
from ..job import Job
from .work import JobOperator

SENSORS = {
    "head": "An object at the head joint, with +Y forward and +Z up",
    "left_hand": "An object at the left wrist. Leave both hands empty to follow the headset alone",
    "right_hand": "An object at the right wrist",
}
_AXES = [
    ("auto", "Automatic", "Tell them from where the hands are held"),
    ("openxr", "OpenXR", "Right-handed, Y up, -Z forward"),
    ("unity", "Unity", "Left-handed, Y up, +Z forward"),
    ("unreal", "Unreal", "Left-handed, Z up, +X forward"),
    ("blender", "Blender", "Right-handed, Z up, +Y forward"),
]
MOBILITIES = [
    ("fixed", "Fixed", "It never moves"),
    ("tilt", "Tilts", "It tips back about the middle of its underside, against a spring"),
    ("swivel", "Swivels", "It turns about the middle of its underside"),
]


class TrackSettings(PropertyGroup):
    __annotations__ = {
        name: props.PointerProperty(
            type=Object, name=name.replace("_", " ").title(), description=text
        )
        for name, text in SENSORS.items()
    } | {
        "tries": props.IntProperty(
            name="Tries",
            description="Simulations run side by side, of which the best is kept. More are slower",
            default=TRIES,
            min=1,
            max=MOST_TRIES,
            options=set(),
        )
    }


class SUREFOOT_OT_track(JobOperator):
    """Simulate the character following the headset over the frame range"""

    bl_idname = "surefoot.track"
    bl_label = "Track"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if armature.surefoot_track.head else "Pick a head object, or import a recording"

    def prepare(self, armature: Object) -> Job:
        from .. import tracking

        own = {name: getattr(armature.surefoot_track, name) for name in (*SENSORS, "tries")}
        shared = armature.surefoot.keywords()
        return tracking.prepare_track(
            armature, ground=shared.get("ground"), bones=shared["bones"], **own
        )


class SUREFOOT_OT_import_recording(Operator, ImportHelper):
    """Add a headset's and controllers' recording as keyed empties, sized to the character"""

    bl_idname = "surefoot.import_recording"
    bl_label = "Import VR Recording"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        "filter_glob": props.StringProperty(
            default="*.json;*.bsor;*.csv;*.tsv", description="The formats read", options={"HIDDEN"}
        ),
        "axes": props.EnumProperty(items=_AXES, name="CSV Axes", description="A CSV file's axes"),
        "wearer_height": props.FloatProperty(
            name="Wearer's Height",
            description="At 0 it is told from the headset, which needs the wearer to have stood",
            subtype="DISTANCE",
            min=0,
        ),
    }

    def execute(self, context: Context) -> set[str]:
        from .. import tracking

        armature = context.scene.surefoot.armature
        try:
            empties = tracking.import_recording(
                self.filepath,
                armature,
                axes=None if self.axes == "auto" else self.axes,
                wearer_height=self.wearer_height * metres_per_unit() or None,
                bones=armature.surefoot.keywords()["bones"] if armature else None,
            )
        except SurefootError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if armature:
            for name, empty in zip(SENSORS, [*empties, None, None], strict=False):
                setattr(armature.surefoot_track, name, empty)
        return {"FINISHED"}


class SUREFOOT_OT_mark_chair(Operator):
    """Say whether the active object moves under a tracked character"""

    bl_idname = "surefoot.mark_chair"
    bl_label = "Mark Chair"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        "mobility": props.EnumProperty(items=MOBILITIES, name="Chair", description="How it moves")
    }

    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.object and context.object.type != "ARMATURE":
            return True
        cls.poll_message_set("Select a chair")
        return False

    def execute(self, context: Context) -> set[str]:
        if self.mobility == "fixed":
            context.object.pop(MOBILITY, None)
        else:
            context.object[MOBILITY] = self.mobility
        return {"FINISHED"}


def _draw_import(menu: Menu, _context: Context) -> None:
    menu.layout.operator("surefoot.import_recording", text="VR Recording (.json, .bsor, .csv)")


CLASSES = (TrackSettings, SUREFOOT_OT_track, SUREFOOT_OT_import_recording, SUREFOOT_OT_mark_chair)


def register() -> None:
    Object.surefoot_track = props.PointerProperty(type=TrackSettings)
    bpy.types.TOPBAR_MT_file_import.append(_draw_import)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw_import)
    del Object.surefoot_track
