"""Perform a plan with a body that only its own joints and contact can move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..errors import SurefootError, place
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.retime import blend, sampling
from ..motion.rotations import length
from ..performance import Performance
from ..pipeline import perform
from ..remapping.toe_heel import default_anchors
from ..request import WORK_RATE, Request
from ..terrain.terrain import Terrain
from .body import Body, build_body
from .export import Recording, frame_steps
from .figures import Figures
from .posing import to_clip
from .rollout import STEP_RATE, Rollout, Shove, roll_out

_CARES = (0.0, 0.3, 0.6, 1.0)
_SLOWING = 0.3  # The share of its speed that the most careful plan gives up.


@dataclass(frozen=True)
class Simulation:
    performance: Performance
    figures: Figures
    recording: Recording

    def export(self, folder: Path) -> None:
        self.recording.export(folder)


def careful_plans(
    character: Character, source: Clip, terrain: Terrain, request: Request
) -> Callable[[float], Performance]:
    """Plans for `simulate`. More care means a slower walk, on flatter feet."""

    def plan(care: float) -> Performance:
        style, flat = request.style, (1 - care) ** 2
        style = replace(style, speed=style.speed * (1 - _SLOWING * care), roll=style.roll * flat)
        anchors = replace(default_anchors(), heel=default_anchors().heel * flat)
        return perform(
            character, source, terrain, replace(request, fps=WORK_RATE, style=style), anchors
        )

    return plan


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
        if isinstance(rollout, Rollout):
            return _baked(body, planned, rollout, fps, care, retries)
        fall = rollout
    raise SurefootError(
        f'"{character.name}" falls at frame {first_frame + round(fall.at * fps)}, near '
        f"{place(fall.position)}, even at its most careful pace: {fall.cause}. "
        "Ease the route there, try another walk, or bake without physics."
    )


def _baked(
    body: Body, plan: Performance, rollout: Rollout, fps: float, care: float, retries: int
) -> Simulation:
    count = int((len(plan.clip) - 1) * fps / plan.clip.fps + 1e-6) + 1
    at = sampling(np.arange(count) * plan.clip.fps / fps, len(plan.clip))
    steps, guide = frame_steps(count, fps, 1 / STEP_RATE), blend(at, plan.clip, fps)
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
    mix, root, heading = (at @ track for track in (plan.mix, plan.root, plan.heading))
    performance = replace(plan, clip=clip, mix=csr_array(mix), root=root, heading=heading)
    return Simulation(performance, figures, Recording(rollout.xml, rollout.state, ctrl, steps))
