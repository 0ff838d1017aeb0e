"""What a simulation adds to the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figures:
    """In kg, N m, N and metres.

    `peak_torques` is by hinge. Ground forces are the sum over all contacts, averaged over each
    frame. Distances are of the joints from the plan that was performed, and `care` is how careful
    it was at its end: 0 is the artist's own, 0.5 on flat feet, and 1 slower too. `retries` counts
    the falls on the way.
    """

    mass: float
    peak_torques: dict[str, float]
    peak_ground_force: float
    mean_ground_force: float
    mean_distance: float
    peak_distance: float
    care: float
    retries: int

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
