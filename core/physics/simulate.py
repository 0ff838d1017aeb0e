"""Perform a plan with a body that only its own joints and contact can move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..errors import SurefootError, place
from ..gait.toe_heel import State, default_anchors
from ..kinematics.sole import measure_soles
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.retime import blend, sampling
from ..motion.rotations import length
from ..performance import Performance
from ..pipeline import perform
from ..request import WORK_RATE, Request
from ..terrain.terrain import Terrain
from .export import Recording, frame_steps
from .figures import Figures
from .posing import to_clip
from .rollout import STEP_RATE, Rollout, Shove, begin, rewind, roll_on
from .splice import spliced

_FLAT = 0.5  # The care at which planted feet are flat, and the walk is not yet slowed.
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


def careful_plans(
    character: Character, source: Clip, terrain: Terrain, request: Request
) -> Callable[[float], Performance]:
    """Plans for `simulate`.

    A foot that rocks on its heel or its tip cannot steer the body, so the first half of the care
    lays planted feet flat, on the same footsteps. The second half slows the walk.
    """
    firm = _heel_firmness(character, source)

    def plan(care: float) -> Performance:
        rolling, slowing = max(1 - care / _FLAT, 0), max(care - _FLAT, 0) / (1 - _FLAT)
        style, anchors = request.style, default_anchors()
        speed, roll = style.speed * (1 - _SLOWING * slowing), style.roll * rolling
        careful = replace(request, fps=WORK_RATE, style=replace(style, speed=speed, roll=roll))
        heel = anchors.heel.copy()
        heel[[State.CONTACT, State.RELEASE]] *= rolling
        # A heel that partly follows the shin creeps over the ground as the ankle flexes.
        heel[State.CONTACT] *= firm**2
        return perform(character, source, terrain, careful, replace(anchors, heel=heel))

    return plan


def _heel_firmness(character: Character, source: Clip) -> float:
    """The least share of the skin under either heel that follows the foot's own bone."""
    shares = []
    for leg, sole in zip(character.legs, measure_soles(character, source), strict=True):
        heel = length(sole.outline - [0, sole.heel, 0]).argmin()
        shares.append(sole.skin.coordinates[heel, character.subtree(leg.foot), 3].sum())
    return float(min(shares))


def simulate(
    character: Character,
    plan: Callable[[float], Performance],
    terrain: Terrain,
    fps: float,
    progress: Callable[[float], None] | None = None,
    first_frame: int = 1,
    shoves: Sequence[Shove] = (),
) -> Simulation:
    """`plan(care)` is the motion to perform: the artist's own at 0, and more careful towards 1.

    `progress(share)` may raise to cancel. `first_frame` numbers the frames in messages.
    """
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
