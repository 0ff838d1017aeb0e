"""Perform a plan with a body that only its own joints and contact can move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..errors import SurefootError, place
from ..motion.retime import blend, sampling
from ..motion.rotations import length
from ..motion.signals import ease
from ..performance import Performance
from ..plan import MotionPlan
from ..request import WORK_RATE
from ..solve.solver import solve
from ..terrain.terrain import Terrain
from .export import Recording, frame_steps
from .figures import Figures
from .posing import to_clip
from .rollout import STEP_RATE, Rollout, Shove, begin, rewind, roll_on
from .splice import spliced

_FLAT = 0.5  # The care at which planted feet are flat, and the walk is not yet slowed.
_LEVELLING = 0.15  # s before a landing, and after a lift, in which a careful foot is levelled.
_SLOWING = 0.3  # The share of its speed that the most careful plan gives up.
# s before the first stumble. The waist prepares for a change of plan about a second ahead, so the
# run is taken up earlier still.
_CHANGE, _RESUME = 2.0, 3.5


@dataclass(frozen=True)
class Simulation:
    performance: Performance
    figures: Figures
    recording: Recording

    def export(self, folder: Path) -> None:
        self.recording.export(folder)


def careful(plan: MotionPlan, terrain: Terrain, care: float) -> Performance:
    """The motion to follow: the plan's own at no `care`, and more careful towards 1.

    A foot that rocks on its heel or its tip cannot steer the body, so the first half of the care
    lays planted feet flat, on the same footsteps. The second half slows the motion.
    """
    rolling, slowing = max(1 - care / _FLAT, 0), max(care - _FLAT, 0) / (1 - _FLAT)
    # A heel that partly follows the shin creeps over the ground as the ankle flexes.
    firm, feet = _heel_firmness(plan) ** 2, []
    for side, foot in enumerate(plan.feet):
        kept = np.where(foot.pitch > 0, firm * rolling, rolling)
        kept += (1 - kept) * ease(plan.stances(side).aloft / _LEVELLING)
        feet.append(replace(foot, pitch=kept * foot.pitch))
    speed = 1 - _SLOWING * slowing
    contacts = tuple(
        replace(c, lands=c.lands / speed, lifts=c.lifts / speed) for c in plan.contacts
    )
    guide = replace(plan.guide, fps=plan.guide.fps * speed)
    return solve(
        replace(plan, guide=guide, feet=tuple(feet), contacts=contacts), terrain, WORK_RATE
    )


def _heel_firmness(plan: MotionPlan) -> float:
    """The least share of the skin under either heel that follows the foot's own bone."""
    character, shares = plan.character, []
    for leg, sole in zip(character.legs, plan.soles, strict=True):
        heel = length(sole.outline - [0, sole.heel, 0]).argmin()
        shares.append(sole.skin.coordinates[heel, character.subtree(leg.foot), 3].sum())
    return float(min(shares))


def simulate(
    motion: MotionPlan,
    terrain: Terrain,
    fps: float,
    progress: Callable[[float], None] | None = None,
    first_frame: int = 1,
    shoves: Sequence[Shove] = (),
) -> Simulation:
    """`progress(share)` may raise to cancel. `first_frame` numbers the frames in messages."""
    character, plan = motion.character, partial(careful, motion, terrain)
    rollout = begin(character, plan(0.0), terrain)
    for retries, care in enumerate((0.0, _FLAT, 1.0)):
        if (fall := rollout.fall) and fall.stumbled > _RESUME and care == _FLAT:
            eased = spliced(character, rollout.plan, plan(care), fall.stumbled - _CHANGE)
            rollout = rewind(rollout, fall.stumbled - _RESUME, eased)
        elif fall:
            rollout = begin(character, plan(care), terrain)
        rollout = roll_on(rollout, progress or (lambda _: None), shoves)
        if (fall := rollout.fall) is None:
            return _baked(rollout, fps, care, retries)
    assert fall
    raise SurefootError(
        f'"{character.name}" falls at frame {first_frame + round(fall.at * fps)}, near '
        f"{place(fall.position)}, even at its most careful pace: {fall.cause}. "
        "Ease the route there, try another walk, or bake without physics."
    )


def _baked(rollout: Rollout, fps: float, care: float, retries: int) -> Simulation:
    body, plan = rollout.body, rollout.plan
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
    return Simulation(
        performance, figures, Recording(rollout.xml, rollout.checkpoints[0].state, ctrl, steps)
    )
