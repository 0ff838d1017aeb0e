"""The channels of several clips, end to end, so that one mix can blend them all."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.rigging import rotation_modes
from .actions import Channel, number_of
from .channels import Channels, rotation_name, settled
from .dependencies import bone_in
from .sampling import rotation_groups


def usual_pose(channels: Channels) -> dict[Channel, float]:
    """What fills in for another clip, where that leaves a bone or a switch unkeyed."""
    return {key: float(np.median(t)) for key, t in channels.tracks.items() if _is_posed(key)}


def _is_posed(key: Channel) -> bool:
    return bool(bone_in(key[0]) or key[0][0] == "[")


def joined(first: Channels, others: Sequence[Channels]) -> Channels:
    """What a clip leaves unkeyed is as `first` usually has it. So is the object's own place."""
    if not others:
        return first
    keyed = {key for each in others for key in each.tracks if _is_posed(key)}

    def track(channels: Channels, key: Channel) -> Floats:
        if key in channels.tracks and (channels is first or key in keyed):
            return np.broadcast_to(channels.tracks[key], channels.length)
        usual = np.median(first.tracks[key]) if key in first.tracks else number_of(first.obj, key)
        return np.full(channels.length, usual)

    every = [first, *others]
    tracks = {
        key: settled(np.concatenate([track(c, key) for c in every]))
        for key in keyed | first.tracks.keys()
    }
    whole = Channels(first.obj, sum(each.length for each in every), tracks)
    # One rotation has many spellings, and only those that are near each other blend.
    starts = np.cumsum([each.length for each in every])[:-1]
    for owner, _ in list(rotation_groups(whole.obj, tracks)):
        name, mode = rotation_name(owner), owner.rotation_mode
        own, *rest = np.split(whole.get(owner, name), starts)
        near = own[len(own) // 2]
        if mode != "QUATERNION":
            turns = (rotation_modes.to_matrices(each, mode) for each in rest)
            rest = [rotation_modes.from_matrices(each, mode, near) for each in turns]
        elif any(flips := [len(each) and each[len(each) // 2] @ near < 0 for each in rest]):
            rest = [-each if flip else each for each, flip in zip(rest, flips, strict=True)]
        else:
            continue
        whole.set(owner, name, np.concatenate([own, *rest]))
    return whole
