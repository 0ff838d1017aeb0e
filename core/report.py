"""What a bake tells the artist."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .physics.figures import Figures


@dataclass(frozen=True)
class Problem:
    """A doubtful step, and the frame on which to look at it. `step` indexes the footsteps."""

    frame: int
    message: str
    step: int | None = None


@dataclass(frozen=True)
class Report:
    """Figures measured on the result, in metres, and what was decided on the artist's behalf."""

    frame_start: int
    frame_end: int
    steps: int
    sink: float
    slide: float
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    action: str = ""
    physics: "Figures | None" = None

    def summary(self) -> str:
        doubts = f", {len(self.problems)} to check" if self.problems else ""
        return (
            f"{self.steps} steps over frames {self.frame_start}-{self.frame_end}: "
            f"sink {1000 * self.sink:.1f} mm, slide {1000 * self.slide:.1f} mm{doubts}"
        )
