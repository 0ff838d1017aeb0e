"""The ablations of QuestEnvSim: short training runs of equal length, each without one part.

    uv run python benchmarks/tracking_ablations.py CAPTURES --subjects NAME... [--hold-out NAME...]

Each policy is measured alone, with no noise, search or rewinding, on episodes of up to 3.2 s that
begin anywhere in the scenes of tracking.py. The estimator is that of --weights throughout.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from tracking_scenes import new_parser, read_captures, trials

from surefoot.cli import leave
from surefoot.cli.train import find_captures, select
from surefoot.core.arrays import Floats, Mask
from surefoot.core.motion.rotations import length
from surefoot.core.simulation.policy.network import Weights, act
from surefoot.core.simulation.policy.reference import WINDOW
from surefoot.core.simulation.policy.reward import skating
from surefoot.core.sources.headset.build import RATE
from surefoot.core.sources.headset.keypoints import DEVICES
from surefoot.training.curriculum import estimated, lessons_of
from surefoot.training.lessons import Lesson, make_lesson
from surefoot.training.ppo import Learner
from surefoot.training.rollouts import Experience, experience_shapes, roll_out
from surefoot.training.run import takes_of
from surefoot.training.takes import Demonstration
from surefoot.training.task import TrackingTask

Network = Mapping[str, Floats]

BAKES = 45
FRAMES = 480  # For each of the task's 256 episodes at a time: 68 minutes of motion.
SAME_POSE = 0.05  # m


@dataclass(frozen=True)
class Variant:
    name: str
    hidden: str | None = None
    contact: bool = True
    shaken: bool = True
    hands: bool = True
    seed: int = 0


VARIANTS = (
    Variant("full"),
    Variant("full, second seed", seed=1),
    Variant("no scene observation", hidden="scene"),
    Variant("no contact reward", contact=False),
    Variant("no randomisation", shaken=False),
    Variant("no future", hidden="future"),
    Variant("headset only", hands=False),
)


class AblatedTask(TrackingTask):
    def __init__(self, lessons: Sequence[Lesson], variant: Variant, seed: int) -> None:
        super().__init__(lessons, seed)
        self.contact_weight *= variant.contact
        seen = self.reference
        if variant.hidden == "scene":
            seen.tiles.heights[:] = -np.inf
        elif variant.hidden == "future":
            for track in (seen.window, seen.gazes):
                track[:, WINDOW > 0] = track[:, WINDOW == 0]
            seen.moves[:, 1:], seen.support[:, 1:] = 0, seen.support[:, :1]
            seen.headings[:] = seen.frames[:, :1]


def trained(lessons: Sequence[Lesson], variant: Variant, total: float) -> Network:
    torch.manual_seed(variant.seed)
    learner, task = Learner("cpu"), AblatedTask(lessons, variant, variant.seed)
    experience = Experience(*(np.zeros(shape, np.float32) for shape in experience_shapes()))
    random = np.random.default_rng(variant.seed)
    for samples in range(0, int(total), len(experience.returns)):
        noise, divergence = learner.schedule.at(samples / total)
        roll_out(task, learner.actor.export(), learner.critic.export(), noise, random, experience)
        learner.learn(experience, noise, divergence)
    return learner.actor.export()


def blinded(take: Demonstration, sighted: Lesson, estimator: Network) -> Lesson:
    """Estimated and planted on a bare floor, and simulated among the furniture."""
    blind = make_lesson(estimated(replace(take, boxes=(), chairs=()), estimator, True), None)
    # An episode cannot begin sunk in a box, or afloat over one.
    alike: Mask = length(blind.reference.points - sighted.reference.points).max(1) < SAME_POSE
    return replace(blind, xml=sighted.xml, starts=sighted.starts[alike[sighted.starts]])


def measured(
    policy: Network, variant: Variant, takes: list[Demonstration], lessons: list[Lesson]
) -> str:
    """Errors are from the takes' own heads and wrists, whether the system saw those or not."""
    used = [take for take, lesson in zip(takes, lessons, strict=True) if len(lesson.starts)]
    truth = np.vstack([t.keypoints.points[:, DEVICES] / t.keypoints.build.size for t in used])
    task, falls, figures = AblatedTask(lessons, variant, 0), [], []
    speeds, ages = [task.state.velocities.copy()] * 2, np.zeros(len(task.rows))
    for _ in range(FRAMES):
        _, failed, cut = task.step(act(policy, task.observe(), task.reflexes()))
        falls.append(failed.mean())
        state, ages = task.state, (ages + 1) * ~(failed | cut)
        speeds = [*speeds[-2:], state.velocities.copy()]
        errors = 100 * length(truth[task.rows] - state.points[:, DEVICES])
        jerk = length(np.diff(speeds, 2, axis=0)[0]).mean(1) * RATE**2 / 1000
        skate = 100 * skating(task.reference[task.rows], state)
        figures.append(
            np.column_stack([errors[:, 0], errors[:, 1:].mean(1), jerk, skate])[ages > 2]
        )
    head, hands, jerk, skate = np.vstack(figures).mean(0)
    return (
        f"{60 * RATE * np.mean(falls):.2f} falls a minute, head {head:.2f} cm, "
        f"hands {hands:.2f} cm, jerk {jerk:.3f} km/s³, skating {skate:.1f} cm/s"
    )


def main() -> None:
    parser = new_parser(__doc__, runs=4)
    parser.add_argument("--hold-out", nargs="+", default=[], help="Others not to train on")
    parser.add_argument("--samples", type=float, default=5e5, help="For each run")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    files, estimator = find_captures(arguments.captures), Weights.load(arguments.weights).estimator
    held = select(files, arguments.subjects + arguments.hold_out)
    captures = read_captures([file for file in files if file not in held][::2])
    takes = takes_of(captures, BAKES, np.random.default_rng(0))
    scenes = trials(read_captures(select(files, arguments.subjects)), arguments.runs)
    unseen = [take for _, each in scenes for take in each]

    @cache
    def course(shaken: bool, hands: bool) -> list[Lesson]:
        random = np.random.default_rng(0)
        made = (lessons_of(t, estimator, random, shaken=shaken, hands=hands) for t in takes)
        return [lesson for lessons in made for lesson in lessons]

    @cache
    def exam(hands: bool) -> list[Lesson]:
        return [make_lesson(estimated(take, estimator, hands), None) for take in unseen]

    shipped = Weights.load(arguments.weights).policy
    print(f"the long run: {measured(shipped, VARIANTS[0], unseen, exam(True))}", flush=True)
    for variant in VARIANTS:
        policy = trained(course(variant.shaken, variant.hands), variant, arguments.samples)
        figures = measured(policy, variant, unseen, exam(variant.hands))
        print(f"{variant.name}: {figures}", flush=True)
        if variant.hidden == "scene":
            blind = [blinded(*pair, estimator) for pair in zip(unseen, exam(True), strict=True)]
            print(f"    nor for the reference: {measured(policy, variant, unseen, blind)}")


if __name__ == "__main__":
    main()
    leave(0)
