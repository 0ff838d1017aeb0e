"""The Live and Record buttons, and the trackers or devices that Live may follow."""

import bpy
from bpy.props import EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, Operator, PropertyGroup

from ..bridge.live import switch
from ..core.simulation import PERFORMING
from ..devices import LOOPBACK, PORT
from ..track_options import TRACK_OPTIONS
from .properties import option_property, value_of
from .work import reporting

TRACKERS = ("left_foot", "right_foot", "waist", "head")
HEADSET = ("head", "left_hand", "right_hand")
_SOURCES = [
    ("scene", "Scene", "The rig's own motion, or four tracker objects"),
    ("devices", "VR Devices", "Trackers that a performer's tool sends over the VMC protocol"),
    (
        "headset",
        "VR Headset",
        "A headset and two controllers, sent likewise. The body is simulated",
    ),
]


class LiveSettings(PropertyGroup):
    __annotations__ = (
        {
            role: PointerProperty(
                type=Object,
                name=role.replace("_", " ").title(),
                description=f"The object that tracks the {role.replace('_', ' ')}. "
                "Leave all four empty to follow the rig itself",
                poll=lambda me, obj: obj != me.id_data,
            )
            for role in TRACKERS
        }
        | {
            f"{role}_serial": StringProperty(
                name=role.replace("_", " ").title(),
                description="This device's serial. Leave it empty to tell it by where it is worn",
            )
            for role in TRACKERS + HEADSET
        }
        | {
            "source": EnumProperty(
                items=_SOURCES, name="Follow", description="What moves the character", options=set()
            ),
            "address": StringProperty(
                name="Address",
                description=f"Where to listen. Only this computer can send to {LOOPBACK}. "
                "Anyone on the network can send to 0.0.0.0",
                default=LOOPBACK,
            ),
            "delay": option_property(
                TRACK_OPTIONS["delay"]._replace(default=PERFORMING), bakes=False
            ),
            "port": IntProperty(
                name="Port",
                description="The port that the performer's tool sends to",
                default=PORT,
                min=1,
                max=65535,
                options=set(),
            ),
        }
    )

    def serials(self) -> dict[str, str]:
        roles = HEADSET if self.source == "headset" else TRACKERS
        return {role: getattr(self, f"{role}_serial") for role in roles}

    def trackers(self) -> list[Object]:
        chosen = [getattr(self, role) for role in TRACKERS]
        return chosen if any(chosen) else []


class SUREFOOT_OT_live(Operator):
    """Show the character on the ground while its flat walk plays, or while trackers move"""

    bl_idname = "surefoot.live"
    bl_label = "Live"

    @classmethod
    def poll(cls, context: Context) -> bool:
        preview = switch.running()
        if preview and preview.recording:
            cls.poll_message_set("Stop recording first")
            return False
        cls.poll_message_set("There is no armature. Pick a rigged character")
        return bool(preview or context.scene.surefoot.armature)

    @reporting
    def execute(self, context: Context) -> set[str]:
        if switch.running():
            switch.stop()
            return {"FINISHED"}
        armature = context.scene.surefoot.armature
        live, options = armature.surefoot_live, armature.surefoot.keywords()
        if live.source == "devices":
            switch.listen(armature, live.address, live.port, live.serials(), **options)
        elif live.source == "headset":
            options["delay"] = round(live.delay, 4)
            options["weights"] = value_of(armature.surefoot_track, TRACK_OPTIONS["weights"])
            switch.listen_to_headset(armature, live.address, live.port, live.serials(), **options)
        else:
            switch.start(armature, live.trackers(), **options)
        return {"FINISHED"}


class _WhileLive(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Turn Live on first")
        return switch.running() is not None


class SUREFOOT_OT_live_record(_WhileLive):
    """Keep what Live shows. Press again to key it in a new action, which turns Live off"""

    bl_idname = "surefoot.live_record"
    bl_label = "Record"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        preview = switch.running()
        if preview and not preview.recording:
            preview.record()
        elif action := switch.stop():
            self.report({"INFO"}, f'Recorded "{action.name}"')
        else:
            self.report({"WARNING"}, "Nothing moved, so nothing was keyed")
        return {"FINISHED"}


class SUREFOOT_OT_live_restart(_WhileLive):
    """Put the live character back at the start of its route"""

    bl_idname = "surefoot.live_restart"
    bl_label = "Restart"

    def execute(self, context: Context) -> set[str]:
        if preview := switch.running():
            preview.restart()
        return {"FINISHED"}


CLASSES = (LiveSettings, SUREFOOT_OT_live, SUREFOOT_OT_live_record, SUREFOOT_OT_live_restart)


def register() -> None:
    bpy.types.Object.surefoot_live = PointerProperty(type=LiveSettings)
    switch.register()


def unregister() -> None:
    switch.unregister()
    del bpy.types.Object.surefoot_live
