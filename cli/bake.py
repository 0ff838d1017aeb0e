"""`surefoot bake`: open, bake and save."""

import json
from argparse import Namespace
from dataclasses import asdict, replace
from typing import Any

import bpy

from .. import api
from ..bridge import files
from ..bridge.rig import read_rig
from ..bridge.scene import check_character, only_character
from ..bridge.sizing import fit_to_scene
from ..core.errors import SurefootError
from ..options import OPTIONS, Kind, Stop
from .results import describe, save_result

_MOST_CHOICES = 12


def run(arguments: Namespace) -> list[str]:
    inputs = [file for file in (arguments.input, arguments.scene) if file]
    files.check_destination(arguments.output, inputs)
    if arguments.report:
        files.check_destination(arguments.report, inputs, [".json"])

    files.open_file(arguments.input)
    armature = _look_up("object", arguments.armature) if arguments.armature else only_character()
    check_character(armature)
    if arguments.scene:
        files.add_scene(arguments.scene)
    bones = dict(arguments.bone)
    character = read_rig(armature, bones).character
    notes = fit_to_scene(armature, character, arguments.height, is_guest=bool(arguments.scene))

    given = [(option, getattr(arguments, option.name)) for option in OPTIONS]
    keywords = {o.name: _look_up(o.kind, value) for o, value in given if value is not None}
    stops = [Stop(_look_up("object", name), sit) for name, sit in arguments.stops]
    report = api.bake(
        armature, stops=stops, bones=bones, export_sim=arguments.export_sim, **keywords
    )
    report = replace(report, notes=notes + report.notes)

    save_result(arguments.output, armature, report)
    if arguments.report:
        with files.staged(arguments.report) as draft:
            draft.write_text(json.dumps(asdict(report), indent=2) + "\n")
    return [*describe(report), f"Wrote {arguments.output}"]


def _look_up(kind: Kind, value: Any) -> Any:
    """The data-block that a name stands for. Values of other kinds stand for themselves."""
    objects = bpy.context.scene.objects
    choices = {
        "object": objects,
        "curve": objects,
        "collection": bpy.data.collections,
        "action": bpy.data.actions,
    }.get(kind)
    if choices is None:
        return value
    if value not in choices:
        names = [f'"{block.name}"' for block in choices[:_MOST_CHOICES]]
        listed = ", ".join(names + ["..."] * (len(choices) > _MOST_CHOICES)) or "none"
        raise SurefootError(f'There is no {kind} named "{value}". The file has {listed}.')
    return choices[value]
