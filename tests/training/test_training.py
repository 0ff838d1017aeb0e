"""Training learns, resumes, and gives weights that numpy runs as torch does."""

import multiprocessing
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from surefoot import SurefootError
from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import read_rig
from surefoot.cli.train import select
from surefoot.core.simulation.policy import control
from surefoot.core.simulation.policy.layout import DRIVEN
from surefoot.core.simulation.policy.network import Weights, act, evaluate
from surefoot.core.sources.headset.estimator import convolve

torch = pytest.importorskip("torch")

from surefoot.training import takes  # noqa: E402
from surefoot.training.captures import pack, unpack  # noqa: E402
from surefoot.training.estimator import Estimator, train_estimator  # noqa: E402
from surefoot.training.gradients import Gradients  # noqa: E402
from surefoot.training.lessons import make_lesson  # noqa: E402
from surefoot.training.ppo import Learner  # noqa: E402
from surefoot.training.rollouts import Simulators  # noqa: E402
from surefoot.training.run import Plan, iterate, train  # noqa: E402
from surefoot.training.scenery import Box  # noqa: E402
from surefoot.training.task import TrackingTask  # noqa: E402
from surefoot.training.variations import mirrored  # noqa: E402


@pytest.fixture
def capture(walker):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rig = read_rig(walker)
    clip = read_source(rig, keep_timing=True).clip
    return takes.normalised(takes.Capture("walk", rig.character, clip))


@pytest.fixture
def task(capture):
    return TrackingTask([make_lesson(takes.take_of(capture), None)], seed=0)


@pytest.fixture
def simulators(capture):
    with Simulators(2, [takes.take_of(capture)], Weights.load().estimator, 0) as started:
        yield started


def test_a_few_seconds_of_training_raise_the_reward(simulators):
    learner = Learner("cpu", 2)
    rewards = [iterate(simulators, learner, 0) for _ in range(20)]
    # The first iterations are flattered by episodes that have all just begun.
    assert np.mean(rewards[-3:]) > np.mean(rewards[2:5]) + 0.015
    first, second = np.split(simulators.experience.actions - simulators.experience.means, 2)
    assert (first.std(), second.std()) == pytest.approx((0.3, 0.3), abs=0.01)
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.05


def test_a_gradient_from_several_threads_is_that_of_the_whole_batch():
    network, inputs = torch.nn.Linear(4, 3), torch.randn(11, 4)
    loss = network(inputs).square().mean()
    (expected,) = torch.autograd.grad(loss, network.weight)
    means = Gradients(network, 3).find(
        lambda r: [network(inputs[r]).square().mean()], torch.arange(11)
    )
    torch.testing.assert_close((means[0], network.weight.grad), (loss, expected))


def test_a_worker_that_dies_stops_the_run_with_a_message(simulators):
    multiprocessing.active_children()[0].kill()
    with pytest.raises(SurefootError, match="process died"):
        iterate(simulators, Learner("cpu"), 0)


def test_numpy_and_torch_agree(task):
    learner = Learner("cpu")
    with torch.no_grad():
        for parameter in learner.parameters():
            parameter += 0.01 * torch.randn_like(parameter)
    seen, reflexes = task.observe(), task.reflexes()
    estimator, inputs = Estimator(20).eval(), torch.randn(1, 50, 20)
    weights = {name: value.numpy() for name, value in estimator.state_dict().items()}
    with torch.no_grad():
        pairs = [
            (
                learner.actor(*map(torch.tensor, (seen, reflexes))),
                act(learner.actor.export(), seen, reflexes),
            ),
            (learner.critic(torch.tensor(seen)), evaluate(learner.critic.export(), seen)),
            (estimator(inputs, torch.ones(1, 50, 1))[0], convolve(weights, inputs[0].numpy())),
        ]
    for theirs, ours in pairs:
        assert ours.std() > 0.01
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-4)


def test_a_mirrored_world_gives_the_mirrored_observation(capture):
    box = Box(np.array([0.45, 1.2]), np.array([0.3, 0.8]), 0.2, 0.3)
    take = replace(takes.take_of(capture), boxes=(box,))
    seen = []
    for each in (take, mirrored(take)):
        task = TrackingTask([make_lesson(each, None)], seed=0)
        for _ in range(3):
            task.step(np.zeros((len(task.observe()), len(DRIVEN)), np.float32))
        seen.append(task.observe())
    mirror = control.observation_mirror()
    # Contact chatters differently in the two. A wrong sign or order misses by the whole value.
    misses = np.abs(mirror.signs * seen[0][:, mirror.order] - seen[1]).mean(0)
    assert np.flatnonzero(misses > 0.02 + 0.35 * np.abs(seen[1]).mean(0)).tolist() == []


def test_a_run_writes_usable_weights_and_resumes(capture, tmp_path):
    first = list(train([capture], tmp_path, Plan(4000, estimator_steps=20, bakes=1, threads=1)))
    before = Weights.load(tmp_path / "tracking.npz")
    second = list(train([capture], tmp_path, Plan(8000, estimator_steps=20, bakes=0, threads=1)))
    after = Weights.load(tmp_path / "tracking.npz")
    assert first[0].startswith("1 captures and 1 bakes")
    assert "Resuming from 4,096 samples" in second
    assert re.match(r"Policy: 8,192 of 8,000 samples, reward 0\.\d+", second[-2])
    assert np.array_equal(before.estimator["last.weight"], after.estimator["last.weight"])
    assert 0 < np.abs(before.policy["0.weight"] - after.policy["0.weight"]).max() < 0.02


def test_shipped_weights_are_trained_further_and_still_track(capture, tmp_path):
    shipped, plan = Weights.load(), Plan(4000, estimator_steps=20, bakes=0, threads=1)
    *_, progress, _ = train([capture], tmp_path, plan, shipped)
    before, after = shipped.arrays(), Weights.load(tmp_path / "tracking.npz").arrays()
    assert before.keys() == after.keys()
    assert all(0 < np.abs(before[name] - after[name]).max() < 0.02 for name in before)
    samples, reward = re.match(r"Policy: (\S+) of .* reward (\S+),", progress).groups()
    assert samples == "16,384" and float(reward) > 0.6
    assert torch.get_float32_matmul_precision() == "highest"


def test_a_stopped_estimator_resumes_where_it_was(capture, tmp_path, monkeypatch):
    monkeypatch.setattr("surefoot.training.estimator._STEPS_A_CHECKPOINT", 20)
    file = tmp_path / "checkpoint.npz"
    given = "estimator", [takes.take_of(capture)], 40, "cpu", 2, 0, file, {}, 2e-3
    stopped = train_estimator(*given)
    first = next(stopped)
    stopped.close()
    resumed, last = train_estimator(*given)
    assert resumed == "Resuming the estimator from step 20" and "step 40 of 40" in last
    assert float(last.split()[-1]) < 0.8 * float(first.split()[-1])


def test_packed_captures_come_back_the_same(capture, tmp_path):
    (tmp_path / "a.npz").write_bytes(pack([capture]))
    (found,) = unpack(tmp_path / "a.npz")
    assert (found.name, found.character.legs) == (capture.name, capture.character.legs)
    assert found.clip.rotations == pytest.approx(capture.clip.rotations, abs=2e-4)
    skins = (each.character.skin.pose(each.clip) for each in (found, capture))
    np.testing.assert_allclose(*skins, atol=3e-4)
    (tmp_path / "a.npz").write_bytes(pack([capture])[:-100])
    with pytest.raises(SurefootError, match="Cannot read captures"):
        unpack(tmp_path / "a.npz")


def test_packed_captures_train_where_there_is_no_blender(capture, tmp_path):
    (tmp_path / "a.npz").write_bytes(pack([capture, replace(capture, name="07_01")]))
    (tmp_path / "bpy.py").write_text("raise ImportError('There is no Blender here')")
    words = (
        "train a.npz -o run --hold-out 07 --samples 1 --estimator-steps 20 --bakes 0 --threads 2"
    )
    line = [sys.executable, "-m", "surefoot.cli", *words.split()]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "with 1 held out" in done.stdout and "Policy: 8,192 of 1 samples" in done.stdout
    assert Weights.load(tmp_path / "run/tracking.npz").policy["gains"].shape == (60,)


def test_clips_and_subjects_are_held_out_by_name(tmp_path):
    files = [tmp_path / f"{name}.bvh" for name in ("1_01", "1_02", "12_01", "12_02")]
    assert select(files, ["1", "12_02"]) == [files[3], files[0], files[1]]
    with pytest.raises(SurefootError, match='"13"'):
        select(files, ["13"])
