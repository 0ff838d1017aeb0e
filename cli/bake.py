"""`surefoot bake`: open, bake and save."""

from argparse import Namespace

import bpy

from .. import api
from ..core.errors import NoWalkError, SurefootError
from ..core.report import Report
from ..options import OPTIONS, STOP_OPTIONS, Stop
from .session import Session, look_up, nearest


def run(arguments: Namespace) -> list[str]:
    session = Session(arguments)
    return session.close(perform(session))


def perform(session: Session) -> Report:
    arguments, armature = session.arguments, session.armature
    given = [(option, getattr(arguments, name)) for name, option in OPTIONS.items()]
    keywords = {o.name: look_up(o.kind, value) for o, value in given if value is not None}
    try:
        return api.bake(
            armature,
            stops=[_looked_up(stop) for stop in arguments.stops],
            holds=[h._replace(target=look_up("object", h.target)) for h in arguments.holds],
            bones=dict(arguments.bone),
            lock=arguments.lock,
            unlock=arguments.unlock,
            preset=arguments.preset,
            export_sim=arguments.export_sim,
            **keywords,
        )
    except NoWalkError as error:
        if len(bpy.data.actions) < 2:
            raise
        choices = nearest("walk", bpy.data.actions)
        raise SurefootError(f"{error} For --action, the file has {choices}.") from error


def _looked_up(stop: Stop) -> Stop:
    given = [(o, value) for name, o in STOP_OPTIONS.items() if (value := getattr(stop, name))]
    blocks = {option.name: look_up(option.kind, value) for option, value in given}
    return stop._replace(target=look_up("object", stop.target), **blocks)
