"""A made-up performer in trackers, and a network that mistreats their packets."""

import numpy as np
from scipy.spatial.transform import Rotation

from surefoot.core.live.samples import Pose
from surefoot.devices.vmc import Frame, Sighting

# What each device is, and where it is on someone who stands facing +Y.
WORN = {
    "head": ("headset", (0, 0.1, 1.66)),
    "waist": ("tracker", (0, 0.12, 0.98)),
    "left_foot": ("tracker", (-0.1, 0.08, 0.09)),
    "right_foot": ("tracker", (0.1, 0.08, 0.1)),
    "left_hand": ("controller", (-0.3, 0.1, 0.85)),
    "right_hand": ("controller", (0.3, 0.1, 0.85)),
}


def standing(heading=0.0, place=(2, -1, 0), **more):
    """Devices by serial, which is the role. Trackers are strapped on at any angle."""
    facing, devices = Rotation.from_euler("z", heading), {}
    for number, (serial, (kind, at)) in enumerate(sorted((WORN | more).items(), reverse=True)):
        turn = Rotation.random(random_state=number) if kind == "tracker" else facing
        devices[serial] = Sighting(kind, Pose(facing.apply(at) + place, turn.as_matrix()))
    return devices


def strapped(frames, seed=0):
    """With each tracker mounted askew, and serials that say nothing."""
    mounts = {}
    for time, devices in frames:
        worn = {}
        for number, (serial, (kind, pose)) in enumerate(devices.items()):
            mount = mounts.setdefault(serial, Rotation.random(random_state=seed + number))
            turn = pose.rotation @ mount.as_matrix() if kind == "tracker" else pose.rotation
            worn[f"LHR-{7 * number % 5}"] = Sighting(kind, Pose(pose.position, turn))
        yield Frame(time, worn)


def mistreated(timed_packets, seed=0, lost=0.15, jitter=0.03):
    """(arrival, packet) in order of arrival: some lost, twice or long after, among rubbish."""
    random, arrivals = np.random.default_rng(seed), []
    for time, packet in timed_packets:
        luck = random.random()
        if luck > lost:
            arrivals.append((time + random.uniform(0, jitter), packet))
        if luck > 0.9:
            arrivals.append((time + random.uniform(0, 0.5), packet))
        elif luck < 0.05:
            arrivals += [(time, random.bytes(40)), (time, packet[: random.integers(60)])]
    return sorted(arrivals)


def polls(arrivals, every=1 / 60):
    """The time of each poll, and the packets that have come since the last."""
    arrivals = list(arrivals)
    for now in np.arange(0, arrivals[-1][0] + 2 * every, every):
        due = [packet for time, packet in arrivals if time <= now]
        del arrivals[: len(due)]
        yield now, due
