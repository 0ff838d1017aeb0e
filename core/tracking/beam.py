"""Many tries of the policy side by side, of which the best few go on every fifth of a second.

The tries differ by a slow nudge to the policy's actions. They are judged by their reward so far
and by what the critic expects of them.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length
from ..motion.signals import ease
from ..terrain.terrain import Terrain
from .control import observe, reflexes, servo_targets
from .layout import DRIVEN, HINGES
from .policy import Weights, act, evaluate
from .reference import Reference
from .scoring import imitation, is_lost
from .simulation import Simulation, State
from .sketch import HEAD, RATE

LEG = 6  # Frames between choices.
_SURVIVOR_SHARE = 0.2
_NUDGE, _FADING = 0.12, 0.5  # In actions; and the share of a nudge that lasts into the next leg.
_BOLDNESS = (0.25, 1.4)  # The least and most of that which a try takes. Standing wants little.
_FORESIGHT = 12.0  # Frames of the critic's expected reward that count in a choice.
# Rewards lost for a metre of each of these, and for a m/s each frame² of jerk.
_ASTRAY, _SLIDE, _SINK, _JERK = 5.0, 100.0, 200.0, 0.25
_TOUCH, _GIVE = 0.005, 0.003  # m over the ground, and m into it.
# A foot that has lately slid this far pays double for more; and the seconds it takes to forget.
_SKID, _FORGETTING = 0.015, 2.0
_CAREFUL = 1.5  # The daring past which staying up comes before clean steps.
_SLACK = 1.5  # How much further than in training the body may stray before it has fallen.
_STUMBLE, _SCUFF = 0.07, 1.8  # m from the headset, and reward lost by the feet in one leg.


@dataclass(frozen=True)
class Beam:
    """The tries that reached `frame`, best first, and the leg by which they came from `parents`.

    `merit` is the best one's, and it `stumbled` if it is astray or its feet slid or sank.
    """

    frame: int
    merit: float
    stumbled: bool
    rows: Floats
    state: State
    actions: Floats
    nudges: Floats
    changes: Floats
    soles: Floats
    skids: Floats
    scores: Floats
    parents: Indices
    targets: Floats


class Search:
    """`headset` is where the head should be on each frame, scaled as in a reference."""

    def __init__(
        self, simulation: Simulation, terrain: Terrain, weights: Weights, headset: Floats
    ) -> None:
        self.simulation, self.terrain, self.weights = simulation, terrain, weights
        self.headset, self._random = headset, np.random.default_rng(0)

    def start(self) -> Beam:
        """The simulation's first copy, as it is now."""
        simulation, state = self.simulation, State.blank(len(self.simulation.rows))
        simulation.read(state)
        first, still = np.zeros(1, int), np.zeros((1, len(DRIVEN)), np.float32)
        steady, none = 0 * state.velocities[first], np.zeros((1, 0, len(HINGES)))
        soles, skids = simulation.soles()[first], np.zeros((1, 2))
        tables = still, still, steady, soles, skids, np.zeros(1), first, none
        return Beam(0, 0.0, False, simulation.rows[first], state[first], *tables)

    def advance(self, beam: Beam, reference: Reference, daring: float) -> Beam | None:
        """One leg further, with nudges `daring` times as large; or None if every try falls."""
        simulation, count, survivors = self.simulation, len(self.simulation.rows), len(beam.rows)
        parents = np.arange(count) % survivors
        simulation.rows[:], state = beam.rows[parents], beam.state[parents]
        carried = beam.actions, beam.nudges, beam.changes, beam.soles, beam.skids, beam.scores
        actions, before, changes, soles, skids, scores = (table[parents] for table in carried)
        fresh = self._random.standard_normal(before.shape, np.float32) * (_NUDGE * daring)
        fresh *= self._random.uniform(*_BOLDNESS, (count, 1))
        fresh[:survivors] = 0  # Each survivor also goes on as the policy would.
        after, rows, targets = _FADING * before + fresh, np.full(count, beam.frame), []
        faults = np.zeros(count)
        for step in range(min(LEG, len(reference) - 1 - beam.frame)):
            seen = observe(reference, rows, state, actions)
            actions = act(self.weights.policy, seen, reflexes(reference, rows, state))
            actions += before + float(ease((step + 1) / LEG)) * (after - before)
            targets.append(servo_targets(reference, rows, state, actions).astype(np.float32))
            velocities, earlier, trodden = state.velocities.copy(), changes, soles
            simulation.advance(targets[-1])
            simulation.read(state)
            rows, changes, soles = rows + 1, state.velocities - velocities, simulation.soles()
            astray = length(self.headset[rows] - state.points[:, HEAD])
            slid, sunk, down = self._scuffs(trodden, soles)
            skids = down * (skids * (1 - 1 / (_FORGETTING * RATE)) + slid)
            faults += (_SLIDE * slid * (1 + skids / _SKID) + _SINK * sunk).sum(1)
            scores += imitation(reference, rows, state) - _ASTRAY * astray
            scores -= _JERK * length(changes - earlier).mean(1)

        scores -= faults * min(_CAREFUL / daring, 1) ** 2
        outlook = evaluate(self.weights.critic, observe(reference, rows, state, actions))[:, 0]
        standing = np.flatnonzero(~is_lost(reference, rows, state, _SLACK))
        order = np.argsort(-(scores + _FORESIGHT * daring * outlook)[standing])
        kept = standing[order[: max(int(_SURVIVOR_SHARE * count), 1)]]
        if not len(kept):
            return None
        best, tables = (
            kept[0],
            (actions, after, changes, soles, skids, scores, parents, np.stack(targets, 1)),
        )
        merit = float(scores[best] + 2 * _FORESIGHT * outlook[best])
        stumbled = bool(astray[best] > _STUMBLE or faults[best] > _SCUFF)
        return Beam(
            int(rows[0]),
            merit,
            stumbled,
            simulation.rows[kept],
            state[kept],
            *(t[kept] for t in tables),
        )

    def _scuffs(self, before: Floats, soles: Floats) -> tuple[Floats, Floats, Mask]:
        """How far each foot slid since `before`, how deep it sank, and whether it stayed down."""
        both, size = np.stack([before, soles]), self.simulation.size
        gaps = (both[..., 2] - self.terrain.height(both, both[..., 2] + 8 * _GIVE * size)) / size
        moves = length((soles - before)[..., :2]) / size
        slid = np.where(gaps.max(0) < _TOUCH, moves, np.inf).min(2)
        down = np.isfinite(slid)
        return np.where(down, slid, 0), np.maximum(-gaps[1].min(2) - _GIVE, 0), down
