"""`surefoot bake`: open, bake and save."""

from argparse import Namespace

from .. import api
from ..options import OPTIONS
from .session import look_up, open_shot, save_shot


def run(arguments: Namespace) -> list[str]:
    armature, notes = open_shot(arguments)
    given = [(option, getattr(arguments, name)) for name, option in OPTIONS.items()]
    report = api.bake(
        armature,
        stops=[stop._replace(target=look_up("object", stop.target)) for stop in arguments.stops],
        bones=dict(arguments.bone),
        preset=arguments.preset,
        export_sim=arguments.export_sim,
        **{each.name: look_up(each.kind, value) for each, value in given if value is not None},
    )
    return save_shot(arguments, armature, report, notes)
