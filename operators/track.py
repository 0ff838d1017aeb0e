"""Track, the recording importer, and marking a chair. `tracking` is imported late: it is heavy."""

import bpy
from bpy import props
from bpy.types import Context, Menu, Object, Operator, PropertyGroup
from bpy_extras.io_utils import ImportHelper

from ..core.simulation import MOBILITY
from ..job import Job
from ..track_options import READING, SENSORS, TRACK_OPTIONS, TrackOptions
from .properties import option_property, value_of, with_switch
from .work import JobOperator, reporting

# The importer takes recordings, and the ground is the one that a bake has.
FIELDS = tuple(name for name in TRACK_OPTIONS if name not in ("recording", *READING, "ground"))
MOBILITIES = [
    ("fixed", "Fixed", "It never moves"),
    ("tilt", "Tilts", "It tips back about the middle of its underside, against a spring"),
    ("swivel", "Swivels", "It turns about the middle of its underside"),
]


class TrackSettings(PropertyGroup):
    __annotations__ = {
        name: option_property(TRACK_OPTIONS[name], bakes=False) for name in FIELDS
    } | with_switch(TRACK_OPTIONS["delay"], bakes=False)


class SUREFOOT_OT_track(JobOperator):
    """Simulate the character following the headset over the frame range"""

    bl_idname = "surefoot.track"
    bl_label = "Track"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if armature.surefoot_track.head else "Pick a head object, or import a recording"

    def prepare(self, armature: Object) -> Job:
        from .. import tracking

        own = {name: value_of(armature.surefoot_track, TRACK_OPTIONS[name]) for name in FIELDS}
        own["delay"] = round(own["delay"], 4) if armature.surefoot_track.use_delay else None
        shared = armature.surefoot.keywords()
        options = TrackOptions(ground=shared.get("ground"), bones=shared["bones"], **own)
        return tracking.prepare_track(armature, options)


class SUREFOOT_OT_import_recording(Operator, ImportHelper):
    """Add a headset's and controllers' recording as keyed empties, sized to the character"""

    bl_idname = "surefoot.import_recording"
    bl_label = "Import VR Recording"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        "filter_glob": props.StringProperty(
            default="*.json;*.bsor;*.csv;*.tsv;*.txt",
            description="The formats read",
            options={"HIDDEN"},
        ),
    } | {name: option_property(TRACK_OPTIONS[name], bakes=False) for name in READING}

    @reporting
    def execute(self, context: Context) -> set[str]:
        from .. import tracking
        from ..bridge.sensors import notes_on

        armature = context.scene.surefoot.armature
        empties = tracking.import_recording(
            self.filepath,
            armature,
            bones=armature.surefoot.keywords()["bones"] if armature else None,
            **{name: value_of(self, TRACK_OPTIONS[name]) for name in READING},
        )
        for note in notes_on(empties[0]):
            self.report({"WARNING"}, note)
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
