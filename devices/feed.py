"""From packets to a driver: wait for the performer to stand, calibrate, and pass each sample on."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Generic, Protocol, TypeVar

from ..core.errors import SurefootError
from ..core.live.samples import Pose
from ..core.motion.rotations import length
from .roles import assign
from .sequencer import LOST_AFTER, Moment, Sequencer
from .vmc import decode

Result = TypeVar("Result", covariant=True)

STANDING_TIME = 1.0  # s for which the performer holds still, to be calibrated.
_STILL = 0.04  # m that a device may stray meanwhile.
_SILENCE = 4 * LOST_AFTER  # s after which the sender is taken to have stopped.


class Driver(Protocol[Result]):
    """Takes one sample of the devices worn in its `roles`, and returns one pose."""

    @property
    def roles(self) -> tuple[str, ...]: ...

    def calibrate(self, poses: Sequence[Pose]) -> None:
        """Start afresh from the performer standing. Raises `SurefootError` if they are not."""

    def update(self, time: float, poses: Sequence[Pose | None]) -> Result | None:
        """Times rise, though not evenly. A device that is lost has the pose None."""


class Feed(Generic[Result]):
    """`serials` names the device for any of the driver's roles. `status` is for the performer.

    `worn` holds the serial for every role, once calibrated.
    """

    def __init__(self, driver: Driver[Result], serials: Mapping[str, str] | None = None) -> None:
        self._driver, self._sequencer = driver, Sequencer()
        self._serials = {role: s.strip() for role, s in (serials or {}).items() if s.strip()}
        if len(set(self._serials.values())) < len(self._serials):
            raise SurefootError("One serial is given for two devices. Give each its own, or none.")
        self._heard, self.status = -inf, ""
        self.restart()

    def restart(self) -> None:
        """Calibrate again, when the performer next stands still."""
        self.worn: dict[str, str] = {}
        self._stood: tuple[float, dict[str, Pose]] = inf, {}

    def take(self, packets: Sequence[bytes], now: float) -> list[tuple[float, Result]]:
        """The driver's poses, each with its time, for the packets that have come by `now`."""
        results = []
        for moment in self._sequencer.moments([decode(packet) for packet in packets], now):
            self._heard = now
            if (self.worn or self._calibrated(moment)) and (result := self._drive(moment)):
                results.append((moment.time, result))
        if now - self._heard > _SILENCE:
            self.status = "No devices are being sent."
        return results

    def _drive(self, moment: Moment) -> Result | None:
        seen = {role: moment.devices.get(serial) for role, serial in self.worn.items()}
        lost = [role.replace("_", " ") for role, sighting in seen.items() if sighting is None]
        self.status = f"Lost: {', '.join(lost)}." if lost else "Following."
        return self._driver.update(moment.time, [s.pose if s else None for s in seen.values()])

    def _calibrated(self, moment: Moment) -> bool:
        try:
            worn = assign(moment.devices, self._driver.roles, self._serials)
            poses = {serial: moment.devices[serial].pose for serial in worn.values()}
            if not self._has_stood(moment.time, poses):
                self.status = "Stand still, upright, with your feet side by side."
                return False
            self._driver.calibrate(list(poses.values()))
        except SurefootError as error:
            self.status, self._stood = str(error), (inf, {})
            return False
        self.worn = worn
        return True

    def _has_stood(self, time: float, poses: dict[str, Pose]) -> bool:
        since, first = self._stood
        if list(first) != list(poses) or any(
            length(pose.position - first[serial].position) > _STILL
            for serial, pose in poses.items()
        ):
            self._stood = time, poses
            return False
        return time - since >= STANDING_TIME
