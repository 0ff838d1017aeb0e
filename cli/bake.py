"""`surefoot bake`: open, bake and save."""

from argparse import Namespace
from typing import Any

import bpy
from bpy.types import Object

from .. import api, crowds
from ..core.errors import NoWalkError, SurefootError
from ..core.report import Report
from ..options import OPTIONS, STOP_OPTIONS, Stop
from .session import Session, look_up, nearest


def run(arguments: Namespace) -> list[str]:
    session = Session(arguments)
    return session.close(perform(session))


def perform(session: Session) -> Report:
    given = session.arguments
    try:
        if given.populate:
            return crowds.summed(_populate(session))
        if given.crowd:
            cast = dict(zip(session.cast, map(_keywords, given.crowd), strict=True))
            return crowds.summed(crowds.bake_crowd(cast))
        return api.bake(session.armature, **_keywords(given))
    except NoWalkError as error:
        if len(bpy.data.actions) < 2:
            raise
        choices = nearest("walk", bpy.data.actions)
        raise SurefootError(f"{error} For --action, the file has {choices}.") from error


def _populate(session: Session) -> dict[Object, Report]:
    given = session.arguments
    entrances, exits, seats = (
        [look_up("object", name) for name in names]
        for names in (given.entrance, given.exit, given.seat)
    )
    characters = look_up("collection", given.populate)
    count = {} if given.count is None else {"count": given.count}
    reports = crowds.populate(characters, entrances, exits, seats, **count, **_keywords(given))
    session.cast = list(reports)
    return reports


def _keywords(arguments: Namespace) -> dict[str, Any]:
    given = [(option, getattr(arguments, name)) for name, option in OPTIONS.items()]
    return {
        "stops": [_looked_up(stop) for stop in arguments.stops],
        "holds": [h._replace(target=look_up("object", h.target)) for h in arguments.holds],
        "bones": dict(arguments.bone),
        **{name: getattr(arguments, name) for name in ("lock", "unlock", "preset", "export_sim")},
        **{o.name: look_up(o.kind, value) for o, value in given if value is not None},
    }


def _looked_up(stop: Stop) -> Stop:
    given = [(o, value) for name, o in STOP_OPTIONS.items() if (value := getattr(stop, name))]
    blocks = {option.name: look_up(option.kind, value) for option, value in given}
    return stop._replace(target=look_up("object", stop.target), **blocks)
