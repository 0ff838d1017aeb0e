"""What a simulation did: a model and its controls, which anyone can replay in stock MuJoCo."""

from dataclasses import dataclass, field
from pathlib import Path

import mujoco
import numpy as np

from ..arrays import Floats, Indices
from ..errors import SurefootError
from ..performance import Performance
from ..report import Figures

STATE = mujoco.mjtState.mjSTATE_INTEGRATION


@dataclass(frozen=True)
class Rollout:
    """The very `xml` that was simulated, and its starting `mjSTATE_INTEGRATION` `state`.

    `ctrl` has a row for each physics step, and `frame_steps` counts the steps before each frame.
    If a body fell, or a tread jumped back, all was put in each of `reset_states` after so many
    `reset_steps`.
    """

    xml: str
    state: Floats
    ctrl: Floats
    frame_steps: Indices
    reset_steps: Indices = field(default_factory=lambda: np.zeros(0, int))
    reset_states: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    def replay(self, model: mujoco.MjModel) -> Floats:
        """`qpos` before and after each step."""
        data = mujoco.MjData(model)
        mujoco.mj_setState(model, data, self.state, STATE)
        poses, resets = (
            [data.qpos.copy()],
            dict(zip(self.reset_steps, self.reset_states, strict=True)),
        )
        for step, ctrl in enumerate(self.ctrl):
            if step in resets:
                mujoco.mj_setState(model, data, resets[step], STATE)
            data.ctrl[:] = ctrl
            mujoco.mj_step(model, data)
            poses.append(data.qpos.copy())
        return np.array(poses)

    def export(self, folder: Path) -> None:
        """Write `scene.xml` and `rollout.npz`."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "scene.xml").write_text(self.xml, encoding="utf-8")
            arrays = {name: value for name, value in vars(self).items() if name != "xml"}
            np.savez_compressed(folder / "rollout.npz", **arrays)
        except OSError as error:
            raise SurefootError(
                f'The simulation cannot be written to "{folder}": {error.strerror}. '
                "Choose another folder."
            ) from error


@dataclass(frozen=True, kw_only=True)
class Simulated(Performance):
    """The controller gives `figures`. The policy gives `errors` (frames, sensors), in metres and
    head first, and the motion (frames, 4, 4) of each of the `chairs`. With a delay, it lists the
    frames on which it is stood up after `falls`."""

    rollout: Rollout
    figures: Figures | None = None
    errors: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    chairs: tuple[Floats, ...] = ()
    falls: tuple[int, ...] = ()


def state_of(model: mujoco.MjModel, data: mujoco.MjData) -> Floats:
    state = np.zeros(mujoco.mj_stateSize(model, STATE))
    mujoco.mj_getState(model, data, state, STATE)
    return state


def frame_steps(frames: int, fps: float, timestep: float) -> Indices:
    """The physics step nearest to each frame."""
    return np.round(np.arange(frames) / (fps * timestep)).astype(int)
