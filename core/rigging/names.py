"""Find bones by the name tables in `presets/rigs`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from ..motion.character import SIDES
from .roles import CENTRAL, LEG_ROLES
from .skeleton import Skeleton

_TABLES = Path(__file__).parents[2] / "presets" / "rigs"
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[左右]|[^\W\dA-Za-z_左右]+")
_MARKS = {"left": ("l", "left", "左"), "right": ("r", "right", "右")}
_SIDE_OF = {mark: side for side, marks in _MARKS.items() for mark in marks}
# What is dropped from every name, until legs are found. Converters number bones, as "FootL_3".
_NUMBERINGS = ("^$", r"[\W_]*\d+$", r"^\D{0,5}?\d+[\W_]*", r"[\W_\d]+$")

Table = dict[str, list[str]]
"""The names that each part goes by, best first, with no side and no prefix."""


def words(name: str) -> list[str]:
    """The words of a name, in lower case and without its namespace."""
    own = re.split(r"[:|]", unicodedata.normalize("NFKC", name))[-1]
    parted = re.sub("(?i)(left|right)", r" \1 ", own)
    return [word.lower() for word in _WORDS.findall(parted)]


@lru_cache(maxsize=4096)
def parse(name: str) -> tuple[str, str]:
    """A name's side, or "", and the rest of it: "mixamorig:LeftUpLeg" is ("left", "upleg")."""
    parts = words(name)
    for at in reversed(range(len(parts))):
        if parts[at] in _SIDE_OF:
            return _SIDE_OF[parts.pop(at)], "".join(parts)
    return "", "".join(parts)


def match_names(skeleton: Skeleton) -> dict[str, int]:
    """Bones by role, from the table that fits best. Empty unless a table finds both legs."""
    return dict(_best_match(skeleton.names, tuple(skeleton.deforms.tolist())))


@lru_cache(maxsize=16)
def _best_match(names: tuple[str, ...], deforms: tuple[bool, ...]) -> dict[str, int]:
    """Remembered, since a rig is read for every bake and every character of a crowd."""
    for numbering in _NUMBERINGS:
        found = _matches([re.sub(numbering, "", name) for name in names], deforms)
        if whole := [each for each in found if all(role in each for role in LEG_ROLES)]:
            # A control rig holds several copies of the skeleton, and the skin follows only one.
            return max(
                whole, key=lambda each: (sum(deforms[at] for at in each.values()), len(each))
            )
    return {}


def _matches(names: list[str], deforms: tuple[bool, ...]) -> Iterator[dict[str, int]]:
    bones: dict[tuple[str, str], int] = {}
    for bone in sorted(range(len(names)), key=lambda bone: not deforms[bone]):
        bones.setdefault(parse(names[bone]), bone)
    for (side, stem), bone in list(bones.items()):
        if not side and stem[:1] in _SIDE_OF:  # As in "lfemur".
            bones.setdefault((_SIDE_OF[stem[0]], stem[1:]), bone)
    for table in _tables():
        prefixes = {
            stem.removesuffix(thigh)
            for side, stem in bones
            for thigh in table["thigh"]
            if side and stem.endswith(thigh)
        }
        for prefix in sorted(prefixes):
            yield _look_up(table, prefix, bones)


def _look_up(table: Table, prefix: str, bones: dict[tuple[str, str], int]) -> dict[str, int]:
    found = {}
    for part, stems in table.items():
        for side in [""] if part in CENTRAL else SIDES:
            known = [bones[side, prefix + stem] for stem in stems if (side, prefix + stem) in bones]
            if known:
                found[f"{side}_{part}" if side else part] = known[0]
    return found


@cache
def _tables() -> list[Table]:
    tables = [tomllib.loads(path.read_text("utf-8")) for path in sorted(_TABLES.glob("*.toml"))]
    return [
        {part: ["".join(words(name)) for name in names] for part, names in table.items()}
        for table in tables
    ]
