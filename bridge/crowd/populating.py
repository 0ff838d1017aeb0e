"""Fill a scene with copies of some characters, each with somewhere to go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.arrays import Floats
from ...core.errors import SurefootError, named
from ...core.gait.cycle import Cycle, find_cycle
from ...core.limits import check_crowd
from ...core.motion.rotations import heading_of, length
from ...core.planning.crowd.placing import places_round
from ...options import Options, Stop
from ..actor import read_actor
from ..ground import Scenery, read_ground
from ..scene import check_scene, frame_rate, metres_per_unit
from ..shot import check_blocks
from .copies import Copy, characters_in, linked_copy

_SAME_DOOR = 3.0  # Leg lengths within which an exit is the entrance itself.
_HEADWAY = 0.8  # s, on average, between two who leave one entrance.
_FIRST_OFF = 1.0  # s before anyone does.
_BENCH_ROOM = 0.95  # Leg lengths of a bench for each who is sent to it.
_REST = (3.0, 8.0)  # s for which one sits, and then goes on.


@dataclass(frozen=True)
class Population:
    """The new `collection` of copies, and what each armature in it is to do."""

    collection: Collection
    cast: dict[Object, Options]

    def remove(self) -> None:
        bpy.data.batch_remove([*self.collection.objects, self.collection])
        bpy.context.view_layer.update()


def add_population(
    characters: Collection,
    count: int,
    entrances: Sequence[Object],
    exits: Sequence[Object],
    seats: Sequence[Object],
    options: Options,
) -> Population:
    """Each copy has the `options`, with a start and stops of its own. Nothing is baked yet."""
    _check(characters, count, entrances, exits, seats, options)
    families, scene = characters_in(characters), bpy.context.scene
    population = Population(bpy.data.collections.new("Crowd"), {})
    try:
        scene.collection.children.link(population.collection)
        kinds = [at % len(families) for at in range(count)]
        copies = [linked_copy(families[kind], population.collection) for kind in kinds]
        cycles = [_cycle(c, f[0].name, options) for c, f in zip(copies, families, strict=False)]
        own, *company = (copy.armature for copy in copies)
        size, scenery = max(c.size for c in cycles), read_ground(options.ground, None, own, company)
        others = [each for each in scenery.bystanders if each[0] not in company]
        scenery = replace(scenery, bystanders=tuple(others)).with_bystanders(size, np.empty((0, 3)))
        errands = _errands(scenery, size, count, entrances, exits, seats, options)
        for copy, kind, (spot, towards, own_options) in zip(copies, kinds, errands, strict=True):
            turn = float(heading_of(towards - spot)) - cycles[kind].heading
            copy.place(cycles[kind].origin, turn, spot)
            population.cast[copy.armature] = own_options
    except BaseException:
        population.remove()
        raise
    return population


def _errands(
    scenery: Scenery,
    size: float,
    count: int,
    entrances: Sequence[Object],
    exits: Sequence[Object],
    seats: Sequence[Object],
    options: Options,
) -> list[tuple[Floats, Floats, Options]]:
    """For each person: where to start, a point to face, and the options."""
    scene, random = bpy.context.scene, np.random.default_rng(int(options.seed))
    where = {obj: scenery.stop_at(obj) for obj in (*entrances, *exits, *seats)}
    sittings = [*_sittings(seats, size, random)][: (count + 1) // 2 if exits else count]
    if len(sittings) < count and not exits:
        raise SurefootError(f"There are seats for {len(sittings)} of {count}. Add an exit.")
    plans: list[Stop | None] = [*sittings, *[None] * (count - len(sittings))]
    plans = [plans[at] for at in random.permutation(count)]
    errands, taken = [], np.empty((0, 3))
    for number, entrance in enumerate(entrances):
        door, people = where[entrance], len(range(number, count, len(entrances)))
        spots = places_round(scenery.terrain, door, people, size, taken, random.integers(2**31))
        taken = np.vstack([taken, spots])
        far = [e for e in exits if length(where[e].position - door.position) > _SAME_DOOR * size]
        ways_out = [*(far or exits)]
        middle = np.mean([where[each].position for each in ways_out or seats], 0)
        # Those in front leave first.
        starts = _FIRST_OFF + np.sort(random.uniform(0, _HEADWAY * people, people))
        for spot, start in zip(spots[length(spots - middle).argsort()], starts, strict=True):
            sitting = plans.pop()
            stops = [sitting] if sitting else []
            if ways_out and not (sitting and sitting.wait is None):
                stops.append(Stop(ways_out[random.integers(len(ways_out))]))
            frame = (options.start or scene.frame_start) + round(start * frame_rate(scene))
            own = replace(options, stops=stops, start=frame)
            errands.append((spot, where[stops[0].target].position, own))
    return [errands[at] for at in random.permutation(count)]


def _sittings(seats: Sequence[Object], size: float, random: np.random.Generator) -> Iterator[Stop]:
    """One stays on each seat. On a bench, others rest a while."""
    yield from (Stop(seat, sit=True) for seat in seats)
    for seat in seats:
        places = int(max(seat.dimensions.xy) * metres_per_unit() / (_BENCH_ROOM * size))
        yield from (Stop(seat, True, round(random.uniform(*_REST), 1)) for _ in range(1, places))


def _cycle(copy: Copy, name: str, options: Options) -> Cycle:
    with named(name):
        actor = read_actor(copy.armature, options)
        return find_cycle(actor.rig.character, actor.source.clip)


def _check(
    characters: Collection,
    count: int,
    entrances: Sequence[Object],
    exits: Sequence[Object],
    seats: Sequence[Object],
    options: Options,
) -> None:
    scene = bpy.context.scene
    check_scene(scene)
    if not isinstance(characters, Collection):
        raise SurefootError("There are no characters to copy. Pick a collection of them.")
    if not (isinstance(count, int) and count > 0):
        raise SurefootError(f"The count is {count!r}, and must be a whole number, 1 or more.")
    check_crowd(count, (scene.frame_end - scene.frame_start) / frame_rate(scene))
    if not (entrances and (exits or seats)):
        raise SurefootError(
            "People need somewhere to go from and to. Pick an entrance and an exit."
        )
    if options.itinerary or options.path or options.keep_timing:
        raise SurefootError(
            "Populate chooses each route itself. Give exits and seats, and no path, stop or kept "
            "timing."
        )
    check_blocks(None, replace(options, stops=[Stop(o) for o in (*entrances, *exits, *seats)]))
