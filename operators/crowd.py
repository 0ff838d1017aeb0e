"""Bake Selected and Populate. Each is one job, and so one undo step."""

from typing import Any

import bpy
from bpy import props
from bpy.types import Collection, Context, Object, PropertyGroup

from ..core.errors import SurefootError, named
from ..core.report import Report
from ..job import Job
from ..options import OPTIONS, Options
from .work import JobOperator, busy


def _collection(name: str, description: str) -> object:
    return props.PointerProperty(type=Collection, name=name, description=description)


class CrowdSettings(PropertyGroup):
    __annotations__ = {
        "characters": _collection("Characters", "The characters to copy, each with a walk"),
        "entrances": _collection("Entrances", "People start round each object in this"),
        "exits": _collection("Exits", "People walk to the objects in this"),
        "seats": _collection("Seats", "Some people sit on the objects in this"),
        "ground": _collection("Ground", OPTIONS["ground"].description),
        "count": props.IntProperty(
            name="Count", description="How many people", default=20, min=1, options=set()
        ),
        "seed": props.IntProperty(
            name="Seed", description="Picks who goes where, and when", min=0, options=set()
        ),
        "error": props.StringProperty(name="Error", description="Why the last try failed"),
    }


def selected_characters(context: Context) -> list[Object]:
    """Selecting a character's skin selects the character."""
    found = (o if o.type == "ARMATURE" else o.find_armature() for o in context.selected_objects)
    return sorted(set(filter(None, found)), key=lambda obj: obj.name)


class _CrowdOperator(JobOperator):
    """It needs no character in the sidebar. Each member's report goes to that member."""

    def job_for(self, cast: dict[Object, Options]) -> Job[Report]:
        from .. import crowds

        job = crowds.prepare_crowd(cast)

        def finish(rehearsed: object) -> Report:
            reports = job.finish(rehearsed)
            for armature, report in reports.items():
                armature.surefoot.report.remember(report)
            return crowds.summed(reports)

        return Job(job.compute, finish, job.rehearse)

    def remember(self, _armature: Object, report: Report) -> None:
        bpy.context.scene.surefoot_crowd.error = ""

    def refuse(self, _armature: Object, error: SurefootError) -> set[str]:
        bpy.context.scene.surefoot_crowd.error = str(error)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class SUREFOOT_OT_bake_selected(_CrowdOperator):
    """Bake the selected characters as a crowd, each with its own settings, so that none collide"""

    bl_idname = "surefoot.bake_selected"
    bl_label = "Bake Selected"

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = busy() or "Select some characters" * (not selected_characters(context))
        cls.poll_message_set(reason)
        return not reason

    def prepare(self, _armature: Object) -> Job[Report]:
        cast = {}
        for armature in selected_characters(bpy.context):
            with named(armature.name):
                cast[armature] = Options(**armature.surefoot.keywords())
        return self.job_for(cast)


class SUREFOOT_OT_populate(_CrowdOperator):
    """Make linked copies of the characters, and bake them from entrances to seats and exits"""

    bl_idname = "surefoot.populate"
    bl_label = "Populate"
    _made: Any = None  # The copies, until they are baked.

    @classmethod
    def poll(cls, context: Context) -> bool:
        crowd = context.scene.surefoot_crowd
        is_set = crowd.characters and crowd.entrances and (crowd.exits or crowd.seats)
        reason = busy() or "Pick the characters, the entrances and the exits" * (not is_set)
        reason = reason or "Copies can only be made in Object Mode" * (context.mode != "OBJECT")
        cls.poll_message_set(reason)
        return not reason

    def prepare(self, _armature: Object) -> Job[Report]:
        from ..bridge.crowd.populating import add_population

        crowd = bpy.context.scene.surefoot_crowd
        entrances, exits, seats = map(_tops, (crowd.entrances, crowd.exits, crowd.seats))
        shared = Options(seed=crowd.seed, ground=crowd.ground)
        self._made = add_population(crowd.characters, crowd.count, entrances, exits, seats, shared)
        for armature, options in self._made.cast.items():
            _store(armature, options)
        cast = {each: Options(**each.surefoot.keywords()) for each in self._made.cast}
        return self.job_for(cast)

    def refuse(self, armature: Object, error: SurefootError) -> set[str]:
        self._undo()
        return super().refuse(armature, error)

    def cancel(self, context: Context) -> None:
        super().cancel(context)
        self._undo()

    def _undo(self) -> None:
        if self._made:
            self._made.remove()
        self._made = None


def _tops(collection: Collection | None) -> list[Object]:
    """A chair's legs are no seats."""
    members = set(collection.all_objects if collection else ())
    return sorted((obj for obj in members if obj.parent not in members), key=lambda obj: obj.name)


def _store(armature: Object, options: Options) -> None:
    """A copy keeps its original's clips and style, and can be baked again from the sidebar."""
    settings = armature.surefoot
    settings.path, settings.ground, settings.seed = None, options.ground, options.seed
    settings.use_start, settings.start = True, options.start
    settings.use_arrive = settings.use_seated = settings.auto_update = settings.keep_timing = False
    settings.stops.clear()
    for stop in options.stops:
        row = settings.stops.add()
        row.target, row.sit = stop.target, stop.sit
        if stop.wait is not None:
            row.use_wait, row.wait = True, stop.wait


CLASSES = (CrowdSettings, SUREFOOT_OT_bake_selected, SUREFOOT_OT_populate)


def register() -> None:
    bpy.types.Scene.surefoot_crowd = props.PointerProperty(type=CrowdSettings)


def unregister() -> None:
    del bpy.types.Scene.surefoot_crowd
