"""`surefoot track`: open, follow a headset, and save. Blender is loaded only by `run`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..core.simulation import MOBILITIES, MOBILITY
from ..track_options import TRACK_OPTIONS

if TYPE_CHECKING:
    from ..core.report import Report
    from .session import Session

HELP = "simulate a character that follows a headset and two controllers"


def add_arguments(parser: ArgumentParser) -> None:
    """Besides those of `describe_files` and `TRACK_OPTIONS`."""
    for mobility in MOBILITIES:
        text = f"Let this chair {mobility}, and bake its motion; may be repeated"
        parser.add_argument(
            f"--{mobility}", action="append", default=[], metavar="OBJECT", help=text
        )


def run(arguments: Namespace) -> list[str]:
    from .session import Session

    session = Session(arguments)
    return session.close(perform(session))


def perform(session: "Session") -> "Report":
    from ..tracking import track
    from .session import look_up

    arguments, armature = session.arguments, session.armature
    for mobility in MOBILITIES:
        for name in getattr(arguments, mobility):
            look_up("object", name)[MOBILITY] = mobility
    given = [(option, getattr(arguments, name)) for name, option in TRACK_OPTIONS.items()]
    keywords = {o.name: look_up(o.kind, value) for o, value in given if value is not None}
    return track(armature, bones=dict(arguments.bone), export_sim=arguments.export_sim, **keywords)
