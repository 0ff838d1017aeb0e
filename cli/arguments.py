"""The command's arguments. Nothing here loads Blender."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, NoReturn

from ..options import OPTIONS, Kind


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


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
    "frames": {"metavar": "FIRST-LAST", "type": _frame_range},
    "switch": {"action": "store_true"},
    "count": {"metavar": "N", "type": int},
    "seconds": {"metavar": "SECONDS", "type": float},
}


def parse(words: list[str] | None = None) -> Namespace:
    parser = _Parser(prog="surefoot", description="Bake a flat walk onto stairs and other ground.")
    commands = parser.add_subparsers(dest="command", required=True)
    _describe_bake(commands.add_parser("bake", help="bake the walk in a file, and save the result"))
    demo = commands.add_parser("demo", help="build a character and a staircase, bake and render")
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        metavar="FOLDER",
        help="Where to write surefoot-demo.blend and surefoot-demo.png (default: here)",
    )
    return parser.parse_args(words)


def _describe_bake(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help=".blend, .fbx, .glb, .gltf, .bvh or .usd")
    add("-o", "--output", type=Path, required=True, help="The result, in any of the same formats")
    add("--scene", type=Path, metavar="FILE", help="Add the ground from here; also .obj .ply .stl")
    add("--height", type=float, metavar="METRES", help="Scale the character to this height")
    add("--armature", metavar="OBJECT", help="The character, if the file holds several")
    for flag, sit, words in (
        ("--goal", False, "and stand there"),
        ("--sit", True, "and sit on it"),
    ):
        add(
            flag,
            dest="stops",
            type=lambda name, sit=sit: (name, sit),
            action="append",
            default=[],
            metavar="OBJECT",
            help=f"Find a way to this object, {words}. Stops are visited in the order given",
        )
    for option in OPTIONS:
        add(
            "--" + option.name.replace("_", "-"), help=option.description, **_SPELLINGS[option.kind]
        )
    add(
        "--bone",
        type=_role_and_bone,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="Correct the bone found for a role; may be repeated",
    )
    add("--export-sim", type=Path, metavar="FOLDER", help="Write the simulation, for MuJoCo")
    add("--report", type=Path, metavar="FILE.json", help="Also write the report here")
