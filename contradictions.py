"""Options that cannot go together."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .options import Options


def contradictions(asked: "Options") -> list[tuple[Any, str]]:
    """For each: whether it has been asked for, and what to say then."""
    stops = asked.itinerary
    seated = [stop for stop in stops if stop.seated is not None]
    timed = seated or asked.arrive is not None or any(s.arrive is not None for s in stops)
    return [
        (
            asked.stops and (asked.goal or asked.sit),
            "The order of goal, sit and stops is unclear. List them all in stops.",
        ),
        (
            asked.arrive is not None and stops and stops[-1].arrive is not None,
            "The last stop has two frames to arrive on. Keep one.",
        ),
        (
            any(not stop.sit for stop in seated) or (asked.seated is not None and not seated),
            "There is a frame to be seated on, but no seat. Give it to a stop that is sat on.",
        ),
        (
            any(stop.arrive is not None for stop in seated)
            or (asked.arrive is not None and seated and seated[-1] is stops[-1])
            or (asked.seated is not None and seated and seated[-1].seated != asked.seated),
            "A seat has two frames to be on time for. Keep one, of arrive and seated.",
        ),
        (
            asked.keep_timing and (timed or asked.start is not None),
            "Kept timing cannot start or arrive on other frames. Turn one of them off.",
        ),
        (
            asked.retime and not asked.keep_timing,
            "Only kept timing needs slowing for stairs. Turn that on, or this off.",
        ),
        (
            any(stop.sit and (stop.play or stop.face or stop.align) for stop in stops),
            "A seat decides how its sitter faces and moves. Face or play at another stop.",
        ),
        (
            asked.live and (asked.idle or asked.run or asked.look_at or any(s.play for s in stops)),
            "A live bake follows one walk, and nothing else. Turn it off to use the others.",
        ),
        (
            asked.live and (asked.physics or asked.keep_timing),
            "A live bake works with neither physics nor kept timing. Turn one off.",
        ),
        (
            asked.live and (timed or any(stop.sit for stop in stops)),
            "A live bake cannot look ahead to sit or to arrive on a frame. Turn one off.",
        ),
        (
            asked.loop and (asked.keep_timing or asked.live or asked.physics or asked.look_at),
            "A loop repeats one planned stride, with no kept timing, live bake, physics or "
            "object to look at. Turn one off.",
        ),
        (
            asked.loop and asked.uses_hands,
            "A loop's hands hold nothing. Turn off the rails and holds, or the loop.",
        ),
        (
            asked.has_course and (not asked.loop or asked.path or asked.ground or stops),
            "A riser or a slope is the whole route of a loop. Turn on Loop, and give no "
            "ground, path or stop.",
        ),
        (
            asked.riser is not None and asked.slope is not None,
            "A loop is on stairs or on a slope. Give a riser or a slope, not both.",
        ),
        (
            asked.tread is not None and asked.riser is None,
            "There is a tread, but no stairs. Give a riser too.",
        ),
        (
            asked.sit_action and not any(stop.sit for stop in stops),
            "There is a sitting action, but nothing to sit on. Add a seat as a stop.",
        ),
        (
            (asked.hand or asked.during) and not asked.hold,
            "There is a hand, or frames to hold something in, but nothing to hold. Pick it.",
        ),
        (
            asked.uses_hands and (asked.live or asked.loop or asked.physics),
            "Neither a live bake, a loop nor physics can hold things or move chairs. Turn one off.",
        ),
        (
            asked.export_sim and not asked.physics,
            "There is no simulation to export. Turn on physics.",
        ),
    ]
