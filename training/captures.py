"""Captures as one file of arrays, to train from on a machine that has no Blender."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy.spatial.transform import Rotation

from ..core.errors import SurefootError
from ..core.motion.character import HIPS, Arm, Character, Leg, Skin
from ..core.motion.clip import Clip
from .takes import Capture

# Poses are whole numbers of these, a quarter of the size and still finer than any capture.
_LENGTH = 1e-4  # m from the hips, which allows 3.2 m.
_TURN = 1 / 32767  # Of a quaternion's part.


def pack(captures: Sequence[Capture]) -> bytes:
    """The content of an .npz file. `captures` are normalised."""
    arrays, index = dict[str, np.ndarray](), []
    for number, capture in enumerate(captures):
        body = capture.character
        parts = _clip_arrays("clip", capture.clip) | _clip_arrays("rest", body.rest)
        parts["tails"] = body.tails
        if body.skin:
            parts["skin"] = body.skin.coordinates.astype(np.float32)
        arrays |= {f"{number}/{name}": value for name, value in parts.items()}
        limbs = [[astuple(limb) for limb in pair] for pair in (body.legs, body.arms)]
        joints = body.joints, body.parents, body.spine, body.head, *limbs
        index.append([capture.name, capture.clip.fps, body.name, *joints])
    content = io.BytesIO()
    np.savez_compressed(content, index=json.dumps(index, default=int), **arrays)
    return content.getvalue()


def unpack(file: Path) -> list[Capture]:
    try:
        with np.load(file) as archive:
            index = json.loads(archive["index"].item())
            return [_capture(archive, f"{number}/", *entry) for number, entry in enumerate(index)]
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise SurefootError(
            f'Cannot read captures from "{file}". Make it with: surefoot train FOLDER -o FILE.npz'
        ) from error


def _capture(
    archive: Mapping[str, np.ndarray], prefix: str, name: str, fps: float, *body: Any
) -> Capture:
    title, joints, parents, spine, head, (left, right), arms = body
    skin = archive.get(prefix + "skin")
    character = Character(
        name=title,
        joints=tuple(joints),
        parents=tuple(parents),
        legs=(Leg(*left), Leg(*right)),
        spine=tuple(spine),
        head=head,
        arms=tuple(Arm(*arm) for arm in arms),
        rest=_clip(archive, prefix + "rest", fps),
        tails=archive[prefix + "tails"],
        skin=None if skin is None else Skin(skin.astype(float)),
    )
    return Capture(name, character, _clip(archive, prefix + "clip", fps))


def _clip_arrays(name: str, clip: Clip) -> dict[str, np.ndarray]:
    hips = clip.positions[:, [HIPS]]
    turns = Rotation.from_matrix(clip.rotations.reshape(-1, 3, 3)).as_quat(canonical=True)
    pose = np.dstack([(clip.positions - hips) / _LENGTH, turns.reshape(len(clip), -1, 4) / _TURN])
    # Changes from frame to frame compress well. They wrap round, and so does their sum.
    changes = np.diff(pose.round().astype(np.int16), axis=0, prepend=np.int16(0))
    return {f"{name}/hips": hips.astype(np.float32), f"{name}/changes": np.asfortranarray(changes)}


def _clip(archive: Mapping[str, np.ndarray], name: str, fps: float) -> Clip:
    pose = np.cumsum(archive[f"{name}/changes"], 0, dtype=np.int16).astype(float)
    rotations = Rotation.from_quat(pose[..., 3:].reshape(-1, 4)).as_matrix()
    positions = archive[f"{name}/hips"] + _LENGTH * pose[..., :3]
    return Clip(fps, *map(np.asfortranarray, (positions, rotations.reshape(len(pose), -1, 3, 3))))
