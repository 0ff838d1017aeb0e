"""How deep the arms are in the trunk. Links do not collide, so the reference must keep them out."""

import numpy as np

from ...arrays import Floats
from ...motion.character import ADULT_LEG
from ...motion.rotations import UP, forward_of
from ...sources.headset.keypoints import ELBOWS, HANDS, POINTS
from ..humanoid import Humanoid

_FACES = np.vstack([forward_of(np.arange(16) * np.pi / 8), UP, -UP])
_ALONG = np.array([0, 0.35, 0.7])  # Where a forearm is felt, from the elbow to the wrist.
_RADIUS = 0.035  # m: an adult's forearm.
_ROUNDING = 0.01  # m over which faces blend, so that an arm glides round a corner.


class Trunk:
    """A prism round each of its `links`, by their ids in MuJoCo.

    `probes` (n, keypoints) mixes the keypoints into places on the forearms.
    """

    def __init__(self, body: Humanoid) -> None:
        links = [body.index(name) for name in ("pelvis", "abdomen", "chest")]
        self.links, self._size = np.add(links, 1), body.size / ADULT_LEG
        shapes = [body.links[link].shape for link in links]
        if body.character.skin is None:
            # A bare skeleton's chest holds the shoulders, and is wider than any flesh would be.
            widest = body.links[body.index("right_upper_arm")].origin[0] - _RADIUS * self._size
            shapes = [shape * [min(widest / shape[:, 0].max(), 1), 1, 1] for shape in shapes]
        reaches = np.array([(shape @ _FACES.T).max(0) for shape in shapes])
        self._reaches = reaches[:, None] + _RADIUS * self._size
        elbows, wrists = np.eye(POINTS)[ELBOWS], np.eye(POINTS)[HANDS]
        self.probes = np.vstack([elbows + share * (wrists - elbows) for share in _ALONG])

    def depths(self, points: Floats, origins: Floats, frames: Floats) -> tuple[Floats, Floats]:
        """Each probe's depth in metres, below zero if it is clear, and the way out for it."""
        under = self._reaches - (self.probes @ points - origins[:, None]) @ frames @ _FACES.T
        link = under.min(2).argmax(0)
        under = under[link, np.arange(len(link))]
        shares = np.exp((under.min(1, keepdims=True) - under) / (_ROUNDING * self._size))
        shares /= shares.sum(1, keepdims=True)
        return (shares * under).sum(1), (frames[link] @ (shares @ _FACES)[..., None])[..., 0]
