"""`surefoot track`: open, follow a headset, and save. Blender is loaded only by `run`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.tracking import MOBILITIES, MOBILITY

if TYPE_CHECKING:
    from ..core.report import Report
    from .session import Session

HELP = "simulate a character that follows a headset and two controllers"


def add_arguments(parser: ArgumentParser) -> None:
    """Besides those of `describe_files`."""
    add = parser.add_argument_group("what to follow: objects, or a recording").add_argument
    add("--head", metavar="OBJECT", help="At the head joint, +Y forward and +Z up")
    add("--left-hand", metavar="OBJECT", help="At the left wrist")
    add("--right-hand", metavar="OBJECT", help="At the right wrist")
    add("--recording", type=Path, metavar="FILE", help="A-Frame .json, .bsor, or .csv")
    add("--axes", metavar="NAME", help="A CSV file's axes: openxr, unity, unreal or blender")
    add("--wearer-height", type=float, metavar="METRES", help="Else told from the headset's")
    add = parser.add_argument_group("simulation").add_argument
    add("--ground", metavar="COLLECTION", help="Touch only this, instead of every visible mesh")
    for mobility in MOBILITIES:
        text = f"Let this chair {mobility}, and bake its motion; may be repeated"
        add(f"--{mobility}", action="append", default=[], metavar="OBJECT", help=text)
    add("--tries", type=int, metavar="N", help="Simulations side by side: more follow more closely")
    add("--weights", type=Path, metavar="FILE.npz", help="Use these, from surefoot train")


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
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    plain = ("recording", "axes", "wearer_height", "tries", "weights", "export_sim")
    options = {name: given[name] for name in plain if name in given}
    for name in given.keys() & {"head", "left_hand", "right_hand", "ground"}:
        options[name] = look_up("collection" if name == "ground" else "object", given[name])
    return track(armature, bones=dict(arguments.bone), **options)
