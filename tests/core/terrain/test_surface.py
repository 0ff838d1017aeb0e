import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surefoot.core.rigging.islands import rigid_motions
from surefoot.core.terrain.surface import Surface

CLOCK = np.arange(90) / 30


def tumbling(rng):
    turns = Rotation.from_rotvec(np.outer(CLOCK, rng.normal(size=3)) + rng.normal(size=3))
    return Surface(CLOCK, turns.as_matrix(), np.outer(CLOCK**2, rng.normal(size=3)))


@pytest.mark.parametrize("seed", range(4))
def test_motions_compose_and_are_undone(seed):
    rng = np.random.default_rng(seed)
    ship, lift, point = tumbling(rng), tumbling(rng), rng.normal(size=3)
    assert (ship @ lift).track(point, CLOCK) == pytest.approx(
        ship.track(lift.track(point, CLOCK), CLOCK)
    )
    assert ship.moves
    assert not (ship.undone @ ship).moves
    then = ship.frozen(1.0).put(point)
    assert ship.since(1.0).track(then, CLOCK) == pytest.approx(ship.track(point, CLOCK))


@pytest.mark.parametrize("lap", [0.4, 0.7, 1.3])
def test_what_rests_on_a_loop_does_not_jump_back_with_it(lap):
    shifts = np.outer((0.5 * CLOCK + 0.01) % lap, [0, 1, 0.5])
    step = Surface(CLOCK, np.tile(np.eye(3), (90, 1, 1)), shifts).with_jumps(np.zeros(3))
    between = CLOCK[:-1] + 1 / 60
    assert step.flow.track(np.zeros(3), between)[:, 1] == pytest.approx(0.5 * between + 0.01)
    # Nor is the step itself ever seen half-way back.
    along = step.track(np.zeros(3), between)[:, 1]
    assert np.sin(np.pi * (along - 0.5 * between - 0.01) / lap) == pytest.approx(0, abs=1e-4)


def test_a_swift_smooth_motion_has_no_jumps():
    ship = tumbling(np.random.default_rng(0))
    assert ship.with_jumps(np.array([30.0, 0, 0])) is ship


def test_islands_are_told_rigid_or_not():
    rng = np.random.default_rng(0)
    door, points = tumbling(rng).since(0), rng.normal(size=(16, 3))
    tracks = door.to_world(points[None], CLOCK)
    tracks[:, -1, 2] += 0.01 * CLOCK
    motions, bends = rigid_motions(tracks, np.arange(16) // 8)
    assert motions[0, :, :3, :3] == pytest.approx(door.rotations)
    assert motions[0, :, :3, 3] == pytest.approx(door.shifts)
    assert bends.tolist() == [False] * 8 + [True] * 8
