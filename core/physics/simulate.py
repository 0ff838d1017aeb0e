"""Perform a plan with a body that only its own joints and contact can move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..errors import SurefootError, place
from ..motion.character import Character
from ..motion.retime import blend, sampling
from ..motion.rotations import length
from ..performance import Performance
from ..terrain.terrain import Terrain
from .body import Body, build_body
from .export import Recording, frame_steps
from .figures import Figures
from .posing import to_clip
from .rollout import STEP_RATE, Rollout, Shove, roll_out

_CARES = (0.0, 0.3, 0.6, 1.0)


@dataclass(frozen=True)
class Simulation:
    performance: Performance
    figures: Figures
    recording: Recording

    def export(self, folder: Path) -> None:
        self.recording.export(folder)


def simulate(
    character: Character,
    plan: Callable[[float], Performance],
    terrain: Terrain,
    fps: float,
    progress: Callable[[float], None] | None = None,
    first_frame: int = 1,
    shoves: Sequence[Shove] = (),
) -> Simulation:
    """`plan(care)` is the motion to perform: the artist's own at 0, and slower towards 1.

    `progress(share)` may raise to cancel. `first_frame` numbers the frames in messages.
    """
    for retries, care in enumerate(_CARES):
        planned = plan(care)
        body = build_body(character, planned.soles, planned.clip)
        rollout = roll_out(body, planned, terrain, progress or (lambda _: None), shoves)
        if rollout.fall is None:
            return _baked(body, planned, rollout, fps, care, retries)
        fall = rollout.fall
    raise SurefootError(
        f'"{character.name}" falls at frame {first_frame + round(fall.at * fps)}, near '
        f"{place(fall.position)}, even at its most careful pace: {fall.cause}. "
        "Ease the route there, try another walk, or bake without physics."
    )


def _baked(
    body: Body, plan: Performance, rollout: Rollout, fps: float, care: float, retries: int
) -> Simulation:
    seconds = np.arange(len(rollout.clock)) / STEP_RATE

    def when(planned: float) -> float:
        """The moment at which something in the plan came to pass."""
        return float(planned + np.interp(planned, rollout.clock, seconds - rollout.clock))

    count = int(when((len(plan.clip) - 1) / plan.clip.fps) * fps + 1e-6) + 1
    steps = np.minimum(frame_steps(count, fps, 1 / STEP_RATE), len(seconds) - 1)
    at = sampling(rollout.clock[steps] * plan.clip.fps, len(plan.clip))
    guide = blend(at, plan.clip, fps)
    clip = to_clip(body, rollout.qpos[steps], fps, guide)
    ctrl = rollout.ctrl[: steps[-1]]
    distances = length(clip.positions - guide.positions)
    forces = length(np.add.reduceat(rollout.ground, steps)[:-1] / np.diff(steps)[:, None])
    peaks = zip(body.hinges, np.abs(ctrl).max(0).tolist(), strict=True)
    figures = Figures(
        mass=body.mass,
        peak_torques={hinge.name: peak for hinge, peak in peaks},
        peak_ground_force=float(forces.max()),
        mean_ground_force=float(forces.mean()),
        mean_distance=float(distances.mean()),
        peak_distance=float(distances.max()),
        care=care,
        retries=retries,
    )
    performance = replace(
        plan,
        clip=clip,
        mix=csr_array(at @ plan.mix),
        root=at @ plan.root,
        heading=at @ plan.heading,
        footsteps=tuple(
            replace(s, lands=when(s.lands), lifts=when(s.lifts)) for s in plan.footsteps
        ),
        sittings=tuple(replace(s, lands=when(s.lands), lifts=when(s.lifts)) for s in plan.sittings),
    )
    return Simulation(performance, figures, Recording(rollout.xml, rollout.state, ctrl, steps))
