"""A simulation's model and controls, for anyone to replay in stock MuJoCo."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats, Indices
from ..errors import SurefootError


@dataclass(frozen=True)
class Recording:
    """The very `xml` that was simulated, and its starting `mjSTATE_INTEGRATION` `state`.

    `ctrl` has a row for each physics step, and `frame_steps` counts the steps before each frame.
    """

    xml: str
    state: Floats
    ctrl: Floats
    frame_steps: Indices

    def export(self, folder: Path) -> None:
        """Write `scene.xml` and `rollout.npz`."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "scene.xml").write_text(self.xml, encoding="utf-8")
            np.savez_compressed(
                folder / "rollout.npz",
                state=self.state,
                ctrl=np.asarray(self.ctrl, np.float64),
                frame_steps=self.frame_steps,
            )
        except OSError as error:
            raise SurefootError(
                f'The simulation cannot be written to "{folder}": {error.strerror}. '
                "Choose another folder."
            ) from error


def frame_steps(frames: int, fps: float, timestep: float) -> Indices:
    """The physics step nearest to each frame."""
    return np.round(np.arange(frames) / (fps * timestep)).astype(int)
