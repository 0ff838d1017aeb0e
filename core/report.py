"""What a bake tells the artist."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    """A doubtful step, and the frame on which to look at it. `step` indexes the footsteps."""

    frame: int
    message: str
    step: int | None = None


@dataclass(frozen=True)
class Footfall:
    """The "left" or the "right" foot lands on this frame."""

    side: str
    frame: int


@dataclass(frozen=True)
class LoopFigures:
    """One cycle lasts `frames`, and goes `distance` in plan and `rise` up, at `speed` in plan.

    `travel` is the same move in the scene's axes, and `turn` is in degrees to the left.
    """

    frames: int
    travel: tuple[float, float, float]
    distance: float
    rise: float
    turn: float
    speed: float

    def note(self) -> str:
        way = "up" if self.rise > 0 else "down"
        climb = f" and {abs(self.rise):.3f} m {way}" if round(self.rise, 3) else " on the level"
        turn = f", and turns {self.turn:.1f} degrees" if self.turn else ""
        return (
            f"The loop is one stride in {self.frames} frames. A cycle travels "
            f"{self.distance:.3f} m{climb}, at {self.speed:.3f} m/s{turn}."
        )


@dataclass(frozen=True)
class Figures:
    """What physics adds to a report, in kg, N m, N and metres. docs/physics.md describes each."""

    mass: float
    peak_torques: dict[str, float]
    peak_ground_force: float
    mean_ground_force: float
    mean_distance: float
    peak_distance: float
    care: float = 0.0
    retries: int = 0

    def notes(self) -> list[str]:
        joint, torque = max(self.peak_torques.items(), key=lambda each: each[1])
        notes = [
            f"Simulated at {self.mass:.0f} kg, {100 * self.mean_distance:.1f} cm from the plan "
            f"on average. Peaks: {torque:.0f} N m at the {joint.replace('_', ' ')}, "
            f"{self.peak_ground_force:.0f} N on the ground."
        ]
        if self.retries:
            change = "more slowly, and on flat feet" if self.care == 1 else "on flat feet"
            notes.append(f"The body fell at the first try, and was then made to walk {change}.")
        return notes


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
    physics: Figures | None = None
    footfalls: tuple[Footfall, ...] = ()
    loop: LoopFigures | None = None
    members: "dict[str, Report]" = field(default_factory=dict, hash=False)  # Of a crowd, by name.

    def summary(self) -> str:
        doubts = f", {len(self.problems)} to check" if self.problems else ""
        return (
            f"{len(self.members)} characters, "
            * bool(self.members)
            + f"{self.steps} steps over frames {self.frame_start}-{self.frame_end}: "
            f"sink {1000 * self.sink:.1f} mm, slide {1000 * self.slide:.1f} mm{doubts}"
        )
