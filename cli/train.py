"""`surefoot train`: read a folder of captures, and train tracking weights on them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import SurefootError
from ..outputs import filling, write_whole

if TYPE_CHECKING:
    from ..training.takes import Capture

HELP = "train tracking weights on a folder of motion captures"
_FORMATS = (".bvh", ".fbx", ".glb", ".gltf")
_PACKED, _SHIPPED = ".npz", "shipped"


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(needs_blender=needs_blender)
    add = parser.add_argument
    add(
        "captures",
        type=Path,
        metavar="CAPTURES",
        help=f"A folder of {', '.join(_FORMATS)}, or an .npz of them",
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="A run here is resumed. FILE.npz only packs the captures",
    )
    add("--hold-out", nargs="+", default=[], metavar="NAME", help="Clips (07_01) or subjects (07)")
    add(
        "--start-from",
        metavar="WEIGHTS",
        help=f"Train these further: a tracking.npz, or {_SHIPPED} (default: new ones)",
    )
    add("--samples", type=float, default=1e7, metavar="N", help="For the policy (default: 1e7)")
    add("--estimator-steps", type=int, default=14_000, metavar="N", help="(default: 14000)")
    add("--bakes", type=int, default=90, metavar="N", help="Baked takes to add (default: 90)")
    add("--threads", type=int, metavar="N", help="Cores to use (default: all)")
    add("--seed", type=int, default=0, metavar="N", help="(default: 0)")


def needs_blender(arguments: Namespace) -> bool:
    return arguments.captures.suffix.lower() != _PACKED


def run(arguments: Namespace) -> Iterator[str]:
    if arguments.output.suffix.lower() == _PACKED:
        yield from _pack(arguments)
        return
    try:
        from ..core.simulation.policy.network import SHIPPED, Weights
        from ..training.run import Plan, train
    except ImportError as error:
        raise SurefootError(
            f"Training cannot start ({error}). Install it with: pip install torch"
        ) from error
    with filling(arguments.output, []):
        pass  # A folder that cannot be written is refused before the captures are read.
    plan = Plan(
        arguments.samples,
        arguments.estimator_steps,
        arguments.bakes,
        arguments.threads,
        arguments.seed,
    )
    named = arguments.start_from
    start = Weights.load(SHIPPED if named == _SHIPPED else Path(named)) if named else None
    yield from train((yield from _read(arguments)), arguments.output, plan, start)


def _pack(arguments: Namespace) -> Iterator[str]:
    from ..training.captures import pack

    if arguments.output.resolve() == arguments.captures.resolve():
        raise SurefootError(f'"{arguments.output}" is the input. Name another output.')
    captures = yield from _read(arguments)
    yield from write_whole(arguments.output, pack(captures))
    yield f"Wrote {len(captures)} captures to {arguments.output}"


def _read(arguments: Namespace) -> Generator[str, None, list["Capture"]]:
    from ..training.captures import unpack

    packed = [] if needs_blender(arguments) else unpack(arguments.captures)
    # A packed capture is held out by the name that its file had.
    names = [Path(f"{capture.name}{_PACKED}") for capture in packed]
    files = find_captures(arguments.captures) if needs_blender(arguments) else names
    held = select(files, arguments.hold_out)
    yield f"Reading {len(files) - len(held)} captures, with {len(held)} held out"
    if not needs_blender(arguments):
        return [capture for capture, name in zip(packed, names, strict=True) if name not in held]
    captures = []
    for file in (file for file in files if file not in held):
        try:
            captures.append(read_capture(file))
        except SurefootError as error:
            yield f"Left out {file.name}: {error}"
    return captures


def find_captures(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in _FORMATS)
    if not files:
        raise SurefootError(
            f'"{folder}" holds no captures. Give a folder of {", ".join(_FORMATS)}.'
        )
    return files


def select(files: list[Path], names: list[str]) -> list[Path]:
    """The files of these clips or subjects. A mistyped name is refused, lest its clip be used."""
    chosen: set[Path] = set()
    for name in names:
        found = {f for f in files if name in (f.name, f.stem) or f.stem.startswith(f"{name}_")}
        if not found:
            raise SurefootError(f'No capture is named "{name}" or starts with "{name}_". Check it.')
        chosen |= found
    return sorted(chosen)


def read_capture(file: Path) -> "Capture":
    """At an adult's size. Replaces all of Blender's data."""
    from ..bridge.animation import read_source
    from ..bridge.files import open_file
    from ..bridge.rig import read_rig
    from ..bridge.scene import only_character
    from ..training.takes import Capture, normalised

    open_file(file)
    rig = read_rig(only_character())
    return normalised(Capture(file.stem, rig.character, read_source(rig, keep_timing=True).clip))
