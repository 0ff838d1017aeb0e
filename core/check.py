"""Measure a performance against the scene."""

import numpy as np

from .contacts.contact import Contact
from .contacts.stances import Stances
from .motion.character import ADULT_LEG, SIDES, Character
from .motion.clip import Clip
from .motion.pose import leg_length
from .motion.rotations import length, rotate
from .motion.signals import spells
from .performance import Performance
from .report import Problem, Report
from .solve.settling import clearances, slips
from .terrain.terrain import Terrain

# In metres, for an adult.
_TOUCH, _SINK, _SLIDE = 0.003, 0.003, 0.01
_LEAST_SUPPORT = 0.55
_ONE_PASSAGE = 2.0  # s


def check(
    character: Character,
    performance: Performance,
    terrain: Terrain,
    first_frame: int,
    lenience: float = 1.0,
) -> Report:
    """`lenience` raises the sink and the slide from which a step is listed as doubtful."""
    clip = performance.clip
    size = leg_length(character, clip)
    terrain, scale = terrain.near(clip.positions[:, 0], 2 * size), size / ADULT_LEG
    sink, slide, problems = 0.0, 0.0, []

    def doubt(frame: float, side: int, fault: str) -> None:
        at = first_frame + int(np.clip(round(frame), 0, len(clip) - 1))
        misses = [
            max(step.lands - frame / clip.fps, frame / clip.fps - step.lifts)
            if step.side == side
            else np.inf
            for step in performance.footsteps
        ]
        problems.append(Problem(at, f"The {SIDES[side]} foot {fault}", int(np.argmin(misses))))

    for side, sole in enumerate(performance.soles):
        stances = Stances.of(performance.footsteps, side, len(clip), clip.fps)
        points = sole.skin.pose(clip)
        gaps = clearances(points, sole, terrain, stances.ceiling(size))
        lowest = gaps.min(1)
        sink = max(sink, -lowest.min())
        for first, stop in spells(lowest < -_SINK * scale * lenience):
            deepest = first + lowest[first:stop].argmin()
            doubt(deepest, side, f"sinks {-1000 * lowest[deepest]:.0f} mm")
        moved = length(slips(points, gaps, _TOUCH * scale))
        for first, stop in spells(lowest < _TOUCH * scale):
            slid = moved[first : stop - 1].sum()
            slide = max(slide, slid)
            if slid > _SLIDE * scale * lenience:
                doubt(first, side, f"slides {1000 * slid:.0f} mm")
    for step in _poorly_borne(performance.footsteps):
        doubt(step.lands * clip.fps, step.side, f"has only {step.support:.0%} of it on the tread")

    problems += _collisions(character, clip, terrain, first_frame)

    last = first_frame + len(clip) - 1
    ordered = tuple(sorted(problems, key=lambda problem: problem.frame))
    steps = len(performance.footsteps)
    return Report(first_frame, last, steps, float(sink), float(slide), ordered, performance.notes)


def _collisions(
    character: Character, clip: Clip, terrain: Terrain, first_frame: int
) -> list[Problem]:
    """Where the head, a hand or a knee goes through a surface: once for each such passage."""
    tracks = [("A hand", clip.positions[:, arm.hand]) for arm in character.arms]
    tracks += [("A knee", clip.positions[:, leg.shin]) for leg in character.legs]
    if (head := character.head) is not None:
        crown = clip.positions[:, head] + rotate(clip.rotations[:, head], character.tails[head])
        tracks += [("The head", clip.positions[:, head]), ("The head", crown)]
    found: dict[tuple[str, int], Problem] = {}
    for part, track in tracks:
        crossed = terrain.crossings(track[:-1], track[1:])
        for frame in np.flatnonzero(crossed >= 0).tolist():
            message = f'{part} passes through "{terrain.name_of(crossed[frame])}"'
            when = int(frame / clip.fps / _ONE_PASSAGE)
            found.setdefault((message, when), Problem(first_frame + frame + 1, message))
    return list(found.values())


def _poorly_borne(footsteps: tuple[Contact, ...]) -> list[Contact]:
    return [step for step in footsteps if step.support < _LEAST_SUPPORT]
