"""Where the camera stands, and which poses a picture shows."""

from math import radians

import numpy as np
from mathutils import Matrix, Vector
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Floats

_TILT, _SWIVEL = radians(9), radians(11)  # Just enough to show the treads.
_MARGIN = 0.17  # Body heights round the joints, for the flesh and the ground.
_APART = 0.46  # Body heights between poses.
_FEWEST_POSES, _MOST_POSES = 2, 12


def body_height(joints: Floats) -> float:
    """`joints` is (frames, joints, 3), here and below."""
    return float(np.ptp(joints[..., 2], axis=1).max())


def side_view(joints: Floats) -> Matrix:
    """A camera's rotation that shows the route at its longest, running from left to right."""
    plan = joints.mean(1)[:, :2]
    plan = plan - plan.mean(0)
    along = np.linalg.eigh(plan.T @ plan)[1][:, -1]
    along *= 1 if along @ (plan[-1] - plan[0]) >= 0 else -1
    bearing = np.arctan2(along[1], along[0]) - _SWIVEL
    return Matrix.Rotation(bearing, 3, "Z") @ Matrix.Rotation(radians(90) - _TILT, 3, "X")


def spread_frames(joints: Floats) -> list[int]:
    """Indices of frames between which the character covers equal distances in plan."""
    middles, apart = joints.mean(1)[:, :2], _APART * body_height(joints)
    covered = np.r_[0, np.cumsum(np.linalg.norm(np.diff(middles, axis=0), axis=1))]
    count = int(np.clip(covered[-1] / apart + 1, _FEWEST_POSES, _MOST_POSES))
    marks = np.interp(np.linspace(0, covered[-1], count), covered, np.arange(len(joints)))
    kept = [len(joints) - 1]  # Turning and shuffling on the spot would pile poses up.
    for frame in [*marks[-2:0:-1].round().astype(int).tolist(), 0]:
        if np.linalg.norm(middles[frame] - middles[kept[-1]]) > 0.7 * apart:
            kept.append(frame)
    return kept[::-1]


def frame_all(joints: Floats, view: Matrix) -> tuple[Vector, Floats]:
    """The middle of all the action, and its width, height and depth as the camera sees them."""
    seen = joints.reshape(-1, 3) @ np.array(view)
    size = np.ptp(seen, axis=0) + np.array([3, 2, 2]) * _MARGIN * body_height(joints)
    return view @ Vector((seen.min(0) + seen.max(0)) / 2), size


def follow(joints: Floats, view: Matrix, fps: float) -> tuple[Floats, Floats]:
    """A smooth track for the middle of the picture, and the size that holds the body throughout."""
    middles = (joints.min(1) + joints.max(1)) / 2
    track = gaussian_filter1d(middles, 0.4 * fps, axis=0, mode="nearest")
    reach = np.abs((joints - track[:, None]) @ np.array(view)).max((0, 1))
    return track, 2 * (reach + _MARGIN * body_height(joints))
