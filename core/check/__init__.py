"""Measure a performance against the scene. A report with no problems vouches for all of it."""

from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import leg_length
from ..performance import Performance
from ..report import Problem, Report
from ..terrain.scene import Scene
from .feet import check_feet
from .joints import check_joints
from .skin import check_skin


def check(
    character: Character,
    performance: Performance,
    scene: Scene,
    first_frame: int,
    lenience: float = 1.0,
    source: Clip | None = None,
) -> Report:
    """`lenience` raises the sink and the slide from which anything is listed as doubtful."""
    clip = performance.clip
    size = leg_length(character, clip)
    scene = scene.along(clip.positions[:, HIPS], clip.fps, 3 * size)
    sink, slide, found = check_feet(performance, scene, size, lenience)
    found += check_skin(character, performance, scene, size, lenience)
    found += check_joints(character, performance, size, source)
    problems = sorted(
        (Problem(first_frame + each.frame, each.message, each.step) for each in found),
        key=lambda problem: problem.frame,
    )
    last, steps = first_frame + len(clip) - 1, len(performance.footsteps)
    return Report(first_frame, last, steps, sink, slide, tuple(problems), performance.notes)
