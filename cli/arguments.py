"""The command's arguments. Nothing here loads Blender."""

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, NoReturn

from ..option import Kind, Option
from ..options import HOLD_OPTIONS, OF_CHARACTER, OPTIONS, STOP_OPTIONS, Hold, Stop
from ..track_options import TRACK_OPTIONS
from . import replay, track, train


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """With several armatures, `crowd` has each one's own arguments, beside those for all."""
        given, unknown = super().parse_known_args(args, namespace)
        if self.get_default("armatures") is None:
            return given, unknown
        if fault := _populating_fault(given):
            self.error(fault)
        if len(given.armatures) > 1:
            given, unknown = super().parse_known_args(args, Namespace(is_crowd=True))
            shared, members = given.crowd[0], [*given.crowd[1:], _put_aside(given)]
            vars(given).update(shared, armature=given.armatures[0])
            given.crowd = [Namespace(**vars(given) | _inherited(own, shared)) for own in members]
        return given, unknown


class _AddCharacter(Action):
    """Once the line is known to be of a crowd, it begins the next one's arguments."""

    def __call__(
        self, parser: ArgumentParser, given: Namespace, name: Any, flag: Any = None
    ) -> None:
        if name in given.armatures:
            parser.error(f'{flag} "{name}" is given twice. Put all its options after one')
        if given.is_crowd:
            given.crowd = [*given.crowd, _put_aside(given)]
        given.armature, given.armatures = name, [*given.armatures, name]


class _AddStop(Action):
    """The stop's target is a name until the file is open."""

    def __call__(self, _: ArgumentParser, given: Namespace, name: Any, flag: Any = None) -> None:
        given.stops = [*given.stops, Stop(name, sit=self.const)]


class _OfStop(Action):
    """The value belongs to the stop before it on the line. `const` says what else it may be for.

    A "shared" one also serves every stop that has none, if it is the first. An "end" one that
    follows no stop is for the route's end, or its last seat.
    """

    def __call__(
        self, parser: ArgumentParser, given: Namespace, value: Any, flag: Any = None
    ) -> None:
        value = True if self.nargs == 0 else value
        if given.stops:
            given.stops[-1] = given.stops[-1]._replace(**{self.dest: value})
        elif not self.const:
            parser.error(f"{flag} belongs to a stop, so put it after a --goal")
        if (self.const == "shared" or not given.stops) and getattr(given, self.dest) is None:
            setattr(given, self.dest, value)


class _OfHold(Action):
    """Begins a hold, or belongs to the one before it on the line."""

    def __call__(
        self, parser: ArgumentParser, given: Namespace, value: Any, flag: Any = None
    ) -> None:
        if self.dest == "holds":
            given.holds = [*given.holds, Hold(value)]
        elif given.holds:
            given.holds[-1] = given.holds[-1]._replace(**{self.dest: value})
        else:
            parser.error(f"{flag} belongs to a hold, so put it after a --hold")


def _frame_range(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(-?\d+)[-:](-?\d+)", text)
    if not match:
        raise ArgumentTypeError(f'"{text}" is not a range such as 10-120')
    return int(match[1]), int(match[2])


def _role_and_bone(text: str) -> tuple[str, str]:
    role, equals, bone = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f'"{text}" is not a pair such as hips=Pelvis')
    return role, bone


_SPELLINGS: dict[Kind, dict[str, Any]] = {
    "object": {"metavar": "OBJECT"},
    "curve": {"metavar": "CURVE"},
    "collection": {"metavar": "COLLECTION"},
    "action": {"metavar": "ACTION"},
    "frame": {"metavar": "FRAME", "type": int},
    "frames": {"metavar": "FIRST-LAST", "type": _frame_range},
    "switch": {"action": "store_true"},
    "count": {"metavar": "N", "type": int},
    "seconds": {"metavar": "SECONDS", "type": float},
    "metres": {"metavar": "METRES", "type": float},
    "degrees": {"metavar": "DEGREES", "type": float},
    "factor": {"metavar": "FACTOR", "type": float},
    "height": {"metavar": "METRES", "type": float},
    "file": {"metavar": "FILE", "type": Path},
    "choice": {"metavar": "NAME"},
}


def parse(words: list[str] | None = None) -> Namespace:
    return build_parser().parse_args(words)


def _populating_fault(given: Namespace) -> str:
    if given.populate:
        return "--populate makes its own characters, so give no --armature" * bool(given.armature)
    is_asked = given.count is not None or given.entrance or given.exit or given.seat
    return "--count, --entrance, --exit and --seat belong to --populate" * bool(is_asked)


def _put_aside(given: Namespace) -> dict[str, Any]:
    """One character's arguments, which are cleared for the next."""
    own = {name: getattr(given, name) for name in OF_CHARACTER}
    for name, value in own.items():
        setattr(given, name, [] if isinstance(value, list) else None)
    return own


def _inherited(own: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    """The stops and holds that are for all come first."""
    return {
        name: shared[name] + value if isinstance(value, list) else value
        for name, value in own.items()
        if value is not None
    }


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="surefoot", description="Bake a flat walk onto stairs and furniture.")
    parser.set_defaults(needs_blender=lambda given: given.command != "batch")  # Its workers do.
    commands = parser.add_subparsers(dest="command", required=True)
    _describe_bake(commands.add_parser("bake", help="bake the walk in a file, and save the result"))
    tracking = commands.add_parser("track", help=track.HELP)
    describe_files(tracking)
    for option in TRACK_OPTIONS.values():
        _add_option(tracking, option)
    track.add_arguments(tracking)
    replay.add_arguments(commands.add_parser("replay", help=replay.HELP))
    train.add_arguments(commands.add_parser("train", help=train.HELP))
    summary = "run many bakes and tracks from a job file, and resume after a stop"
    _describe_batch(commands.add_parser("batch", help=summary))
    demo = commands.add_parser("demo", help="build a character and a set, bake and render")
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        metavar="FOLDER",
        help="Where to write surefoot-demo.blend and surefoot-demo.png (default: here)",
    )
    demo.add_argument("--crowd", action="store_true", help="Build a station with 20 people instead")
    demo.add_argument("--film", action="store_true", help="Also render surefoot-demo.mp4")
    return parser


def job_parsers() -> dict[str, ArgumentParser]:
    """The commands that a job file may hold."""
    commands: Any = next(each for each in build_parser()._actions if each.dest == "command")
    return {name: commands.choices[name] for name in ("bake", "track")}


def _describe_batch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", type=Path, metavar="JOBS.toml", help="[[bake]] and [[track]] tables of options")
    add("--results", type=Path, metavar="FOLDER", help="For the tables (default: JOBS-results)")
    add("--force", action="store_true", help="Also run the jobs that are up to date")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="Jobs at once (default: one a core, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead")


def describe_files(parser: ArgumentParser, **armature: Any) -> None:
    """What `session` needs to open a shot and to save it."""
    add = parser.add_argument_group("files and character").add_argument
    add("input", type=Path, metavar="INPUT", help=".blend, .fbx, .glb, .gltf, .bvh or .usd")
    add("-o", "--output", type=Path, required=True, help="The result, in any of the same formats")
    add("--scene", type=Path, metavar="FILE", help="Add the ground from here; also .obj .ply .stl")
    add("--height", type=float, metavar="METRES", help="Scale the character to this height")
    add(
        "--armature",
        metavar="OBJECT",
        **armature or {"help": "The character, if there are several"},
    )
    add(
        "--bone",
        type=_role_and_bone,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="Correct the bone found for a role; may be repeated",
    )
    add("--clip", metavar="NAME", help="Write the character alone, with one take of this name")
    add("--root-bone", action="store_true", help="Export a root on the ground, with the travel")
    add("--report", type=Path, metavar="FILE.json", help="Also write the report here")
    add("--preview", type=Path, metavar="FILE", help="Also render an .mp4, or a .png of poses")
    add("--export-sim", type=Path, metavar="FOLDER", help="Also write the simulation, for MuJoCo")


def _describe_bake(parser: ArgumentParser) -> None:
    help_ = "The character. In a crowd, what follows each is its own; what precedes serves all"
    describe_files(parser, action=_AddCharacter, help=help_)
    parser.set_defaults(armatures=[], crowd=[], is_crowd=False)
    add = parser.add_argument_group("stops, visited in the order given").add_argument
    stop: dict[str, Any] = {"dest": "stops", "action": _AddStop, "default": [], "metavar": "OBJECT"}
    add("--goal", const=False, help="Find a way to this object, and stand there", **stop)
    add("--sit", const=True, help="Find a way to this object, and sit on it", **stop)
    for name, option in STOP_OPTIONS.items():
        spelling = {"nargs": 0} if option.kind == "switch" else _SPELLINGS[option.kind]
        scope = "end" if name in ("arrive", "seated") else "shared" if name in OPTIONS else ""
        help_ = f"For the stop before this: {option.description[0].lower()}{option.description[1:]}"
        help_ += f": {', '.join(option.choices)}" if option.choices else ""
        help_ += ". The first serves any that has none" * (scope == "shared")
        add(f"--{name}", action=_OfStop, const=scope, help=help_, **spelling)
    add = parser.add_argument_group("holds, each followed by its own hand and frames").add_argument
    help_ = "A hand goes to this object, and stays on it"
    add("--hold", dest="holds", action=_OfHold, default=[], metavar="OBJECT", help=help_)
    for option in HOLD_OPTIONS.values():
        help_ = option.description + f": {', '.join(option.choices or ())}" * bool(option.choices)
        add(f"--{option.name}", action=_OfHold, help=help_, **_SPELLINGS[option.kind])
    add = parser.add_argument_group("revisions").add_argument
    keeps = "Keep these frames of the last result, now and in later bakes; may be repeated"
    add("--lock", action="append", default=[], help=keeps, **_SPELLINGS["frames"])
    add("--unlock", action="store_true", help="First free the frames that were locked before")
    add = parser.add_argument_group("populate: make a crowd of linked copies").add_argument
    add("--populate", metavar="COLLECTION", help="Copy the characters in this collection")
    add("--count", type=int, metavar="N", help="How many people (default: 20)")
    place: dict[str, Any] = {"action": "append", "default": [], "metavar": "OBJECT"}
    add("--entrance", help="People start round this; may be repeated", **place)
    add("--exit", help="People walk to this; may be repeated", **place)
    add("--seat", help="Some people sit on this; may be repeated", **place)
    style = parser.add_argument_group("style, as factors on the walk's own")
    style.add_argument("--preset", metavar="NAME", help="A style preset's name, or its file")
    for option in OPTIONS.values():
        if option.name not in STOP_OPTIONS:
            _add_option(style if option.kind == "factor" else parser, option)


def _add_option(group: Any, option: Option) -> None:
    choices = f": {', '.join(option.choices)}" if option.choices else ""
    flag = "--" + option.name.replace("_", "-")
    group.add_argument(flag, help=option.description + choices, **_SPELLINGS[option.kind])
