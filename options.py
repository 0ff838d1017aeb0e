"""The keywords of `bake` in the artist's words. The command and the panel are built from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from .contradictions import contradictions
from .core.errors import SurefootError
from .option import Option, described, options_of

if TYPE_CHECKING:
    from bpy.types import Action, Collection, Object

USUAL_TREAD = 0.3  # m
_GAITS = {"walk": ("Walk", "Go at a walk"), "run": ("Run", "Go at a run")}
_HANDS = {"left": ("Left", "With the left hand"), "right": ("Right", "With the right hand")}


class Hold(NamedTuple):
    """An object that a `hand`, "left" or "right", stays on `during` a first and a last frame.

    Left out, they are the nearer hand, and the frames on which the object is within reach.
    """

    target: "Object"
    hand: str | None = None
    during: tuple[int, int] | None = None


class Stop(NamedTuple):
    """An object to walk to, and perhaps to `sit` on.

    `wait` is in seconds, in place of the bake's own. `arrive` is the frame on which to get there,
    and `gait` and `speed` are for the way there. The character then turns to `face` an object, or
    to `align` with the target's own +Y, and may `play` an action. On a seat, it is down on the
    frame `seated`.
    """

    target: "Object"
    sit: bool = False
    wait: float | None = None
    arrive: int | None = None
    gait: str | None = None
    speed: float | None = None
    face: "Object | None" = None
    align: bool = False
    play: "Action | None" = None
    seated: int | None = None


def _switch(label: str, description: str) -> Any:
    return described("switch", label, description, False)


def _frame(label: str, description: str) -> Any:
    return described("frame", label, description, None, 0, 1_048_574)  # Blender's own range.


def _factor(label: str, description: str, least: float, most: float) -> Any:
    return described("factor", label, description, None, least, most)


# ruff: noqa: RUF009 (each of these calls returns a `field`)
@dataclass(frozen=True, kw_only=True)
class Options:
    """What `bake` and `plan` take. docs/reference.md describes each."""

    ground: "Collection | None" = described(
        "collection", "Ground", "Walk only on this collection, instead of every visible mesh"
    )
    path: "Object | None" = described(
        "curve", "Path", "Follow this curve in plan. It may be drawn loosely above the ground"
    )
    goal: "Object | None" = None
    sit: "Object | None" = None
    stops: Sequence[Stop] = ()
    look_at: "Object | None" = described(
        "object", "Look At", "Watch this object while it is in sight"
    )
    gait: str | None = described(
        "choice", "Gait", "How to go, if not as the source does", choices=_GAITS
    )
    treads_per_step: int = described(
        "count", "Treads per Step", "Treads that each step climbs: 2 skips one", 1, 1, inf
    )

    rails: bool = _switch("Hold Rails", "On stairs and ramps, find the handrail and hold it")
    rail: "Object | None" = described("object", "Rail", "Hold this rail, and no other")
    rail_side: str | None = described(
        "choice", "Rail Side", "Hold a rail on this side", choices=_HANDS
    )
    hold: "Object | None" = None
    hand: str | None = None
    during: tuple[int, int] | None = None
    holds: Sequence[Hold] = ()
    move_chairs: bool = _switch("Move Chairs", "Pull a chair out from its table, and draw it in")
    walk_escalators: bool = _switch(
        "Walk Escalators", "Keep walking on escalators and travelators, instead of standing"
    )

    action: "Action | None" = described(
        "action", "Walk", "Take the walk from this action, instead of the one that plays"
    )
    frames: tuple[int, int] | None = described(
        "frames", "Frames", "Use only these frames of the walk. With kept timing, redo only these"
    )
    idle: "Action | None" = described("action", "Idle", "Play this wherever the character stands")
    run: "Action | None" = described(
        "action", "Run", "Take a run from this action, beside the walk"
    )
    sit_action: "Action | None" = described(
        "action", "Sitting", "Fit this action of sitting down to each seat"
    )
    bones: Mapping[str, str] | None = None

    keep_timing: bool = _switch(
        "Keep Timing", "Keep the clip's frames and route, and fit it to the ground"
    )
    retime: bool = _switch("Slow for Stairs", "With kept timing, slow down to take a tread a step")
    start: int | None = _frame("Start", "Set off on this frame, instead of the scene's first")
    arrive: int | None = _frame("Arrive", "Reach the last stop, or the route's end, on this frame")
    seated: int | None = _frame("Seated", "Be down on the last seat on this frame")
    wait: float = described("seconds", "Wait", "How long each stop lasts", 1.5, 0, 600)

    preset: str | PathLike[str] | None = None
    speed: float | None = _factor("Speed", "Walk faster or slower, by stride and cadence", 0.5, 1.5)
    foot_lift: float | None = _factor("Foot Lift", "How high the feet clear each edge", 0.25, 4)
    lean: float | None = _factor("Lean", "How far the trunk leans into a climb", 0, 3)
    stance_width: float | None = _factor("Stance Width", "How far apart the feet are", 0.5, 2.5)
    head_steadiness: float | None = _factor(
        "Steady Head", "How far the head may resist the bobbing of the waist", 0, 3
    )
    roll: float | None = _factor("Toe-Heel Roll", "How far the toes lead on stairs", 0, 2)

    gaze: float | None = _factor("Gaze", "How far the head looks to steps, turns and seats", 0, 2)
    arm_swing: float | None = _factor("Arm Swing", "How far the arms swing", 0, 2)
    variation: float | None = _factor(
        "Variation", "How much one stride differs from the next", 0, 3
    )
    seed: int = described(
        "count", "Seed", "Picks the small differences between strides", 0, 0, 2**31 - 1
    )

    live: bool = _switch("Bake as Live", "Remap each moment with no sight of the next, as if live")
    physics: bool = _switch("Physics", "Perform it with a body moved only by its joints' torques")
    export_sim: str | PathLike[str] | None = None

    loop: bool = _switch("Loop", "Make one seamless stride, from the steady part of the route")
    in_place: bool = _switch("In Place", "Take the travel and the turning out of the result")
    riser: float | None = described(
        "metres",
        "Riser",
        "Loop on stairs with such steps. Under 0 they go down",
        None,
        -10,
        10,
        usual=0.17,
    )
    tread: float | None = described(
        "metres",
        "Tread",
        "The depth of those steps, if not 0.3 m",
        None,
        0.01,
        10,
        usual=USUAL_TREAD,
    )
    slope: float | None = described(
        "degrees",
        "Slope",
        "Loop on a slope of so many degrees. At 0 it is level",
        None,
        -45,
        45,
        usual=10,
    )

    thin: float | None = described(
        "metres",
        "Thin Keys",
        "Drop keys while no joint strays further than this",
        None,
        0,
        0.1,
        usual=0.005,
    )
    lock: tuple[int, int] | Sequence[tuple[int, int]] = ()
    unlock: bool = False
    carry_polish: bool = _switch(
        "Carry Polish", "Move the keys of layers over the result with its footfalls, stops and sits"
    )
    nla: bool = _switch("Push to NLA", "Play the result from an NLA strip, to polish it from above")
    markers: bool = _switch("Footfall Markers", "Add a timeline marker where each foot lands")

    def __post_init__(self) -> None:
        for option in OPTIONS.values():
            option.check(getattr(self, option.name))
        for stop in self.itinerary:
            if not isinstance(stop, Stop):
                raise SurefootError("Each of the stops must be a surefoot.Stop(object).")
            for name, option in STOP_OPTIONS.items():
                option.check(getattr(stop, name))
        for hold in self.all_holds:
            if not isinstance(hold, Hold):
                raise SurefootError("Each of the holds must be a surefoot.Hold(object).")
            HOLD_OPTIONS["hand"].check(hold.hand)
            match hold.during:
                case None:
                    pass
                case (int(first), int(last)) if first < last:
                    pass
                case _:
                    raise SurefootError(
                        f"During is {hold.during}, and must be a first frame and a later one."
                    )
        for clash, message in contradictions(self):
            if clash:
                raise SurefootError(message)

    @property
    def itinerary(self) -> list[Stop]:
        """The stops in order, however they were given."""
        named = ((self.sit, True), (self.goal, False))
        stops = [*(Stop(target, sit) for target, sit in named if target), *self.stops]
        seats = [at for at, stop in enumerate(stops) if getattr(stop, "sit", False)]
        if seats and self.seated is not None and stops[seats[-1]].seated is None:
            stops[seats[-1]] = stops[seats[-1]]._replace(seated=self.seated)
        return stops

    @property
    def locks(self) -> list[Any]:
        """The ranges to lock, whether one was given or several."""
        given = [] if self.lock is None else self.lock
        is_several = isinstance(given, Sequence) and all(
            isinstance(each, list | tuple) for each in given
        )
        return list(given) if is_several else [given]

    @property
    def has_course(self) -> bool:
        """Whether the ground is built to measure, in place of the scene's."""
        return self.riser is not None or self.slope is not None

    @property
    def all_holds(self) -> list[Hold]:
        return [*([Hold(self.hold, self.hand, self.during)] if self.hold else []), *self.holds]

    @property
    def holds_rails(self) -> bool:
        """Naming a rail, or a side, is asking for it."""
        return bool(self.rails or self.rail or self.rail_side)

    @property
    def uses_hands(self) -> bool:
        return bool(self.holds_rails or self.all_holds or self.move_chairs)


OPTIONS = options_of(Options)
"""Those that are one plain value or data-block, by name."""

STOP_OPTIONS = {
    option.name: option
    for option in (
        OPTIONS["arrive"]._replace(description="Get there on this frame"),
        OPTIONS["seated"]._replace(description="Be down on the seat on this frame"),
        OPTIONS["wait"]._replace(description="How long it lasts. At 0 it is passed through"),
        OPTIONS["gait"]._replace(description="How to go there"),
        OPTIONS["speed"]._replace(description="Go there faster or slower"),
        Option("face", "object", "End facing this object", "Face"),
        Option("align", "switch", "End facing along the stop's own +Y", "Use Its Rotation"),
        Option("play", "action", "Perform this action there", "Play"),
    )
}
"""The fields of a `Stop`, beside its target and whether that is sat on."""

HOLD_OPTIONS = {
    "hand": Option("hand", "choice", "Which hand, if not the nearer", "Hand", choices=_HANDS),
    "during": Option("during", "frames", "Over these frames, not while it is in reach", "During"),
}
"""The fields of a `Hold`, beside its target."""

STYLE = tuple(name for name, option in OPTIONS.items() if option.kind == "factor")

OF_CHARACTER = (
    "armature",
    "height",
    "bone",
    "stops",
    "holds",
    "preset",
    "lock",
    "unlock",
    *OPTIONS,
)
"""The command's arguments that each member of a crowd may have of its own."""
