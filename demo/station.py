"""A small station: a hall with benches, and a stair and an escalator up to a platform."""

from typing import NamedTuple

import bpy
from bpy.types import Collection, Object

from .character import add_character
from .movers import add_escalator
from .paint import paint
from .scenery import add_box, add_goal
from .walk import add_walk

_RISERS, _RISER, _TREAD = 12, 0.16, 0.29
_STAIR = (-3.6, -0.8)  # Its left and its right edge.
_SLAB = 0.2  # m, the thickness of a floor.
_PEOPLE = (("Orange", "Shirt", 1.0), ("Teal", "Cushion", 0.98), ("Ochre", "Wood", 1.05))


class Station(NamedTuple):
    """`doors` are both the entrances and the exits."""

    people: Collection
    doors: list[Object]
    benches: list[Object]


def add_station() -> Station:
    """The people who are to be copied are in a collection that is not shown."""
    top = _RISERS * _RISER
    escalator = add_escalator((1.6, 0, 0), rise=top, landing=1.0, clad=True)
    far = float(escalator.exit[1])
    add_box((-8, -9, -_SLAB), (8, -1, 0), "Hall")
    add_box((-8, far + 1, top - _SLAB), (8, far + 7, top), "Platform")
    foot = far - 1 - _TREAD * (_RISERS - 1)
    for left, right in ((-8, 1.04), (2.16, 8)):
        add_box((left, -1, -_SLAB), (right, far, 0), "Hall")
        add_box((left, far - 1, 0), (right, far + 1, top), "Platform")
    for step in range(1, _RISERS):
        low = (_STAIR[0], foot + _TREAD * (step - 1), 0)
        add_box(low, (_STAIR[1], foot + _TREAD * step, _RISER * step), "Stair")
    benches = [
        _add_bench((x, y, z)) for x, y, z in ((5.5, -0.5, 0), (-6, -0.5, 0), (0, far + 6, top))
    ]
    doors = [
        add_goal(at)
        for at in ((-4, -6.5, 0), (4, -6.5, 0), (-5.5, far + 4, top), (5.5, far + 4, top))
    ]
    for door, name in zip(doors, ("West Door", "East Door", "Train 1", "Train 2"), strict=True):
        door.name = name
    return Station(_add_people(), doors, benches)


def _add_bench(place: tuple[float, float, float]) -> Object:
    """It faces -Y."""
    bench = add_box((-0.95, -0.25, 0.38), (0.95, 0.25, 0.45), "Bench")
    parts = [((-0.95, 0.2, 0.45), (0.95, 0.25, 0.88))]
    parts += [((x - 0.04, 0.05, 0), (x + 0.04, 0.25, 0.38)) for x in (-0.85, 0.85)]
    for part in (bench, *(add_box(*each, "Bench Part") for each in parts)):
        part.data.materials[0] = paint("Wood")
        part.parent = bench if part != bench else None
    bench.location = place
    return bench


def _add_people() -> Collection:
    scene, people = bpy.context.scene, bpy.data.collections.new("People")
    scene.collection.children.link(people)
    for name, shirt, scale in _PEOPLE:
        armature = add_character(name)
        add_walk(armature)
        armature.scale *= scale
        (skin,) = armature.children
        skin.data.materials[skin.data.materials.find("Shirt")] = paint(shirt)
        for obj in (armature, skin):
            scene.collection.objects.unlink(obj)
            people.objects.link(obj)
    bpy.context.view_layer.layer_collection.children[people.name].exclude = True
    return people
