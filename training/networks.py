"""Mirror-equivariant networks: what is learned on the left is known on the right."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats
from ..core.simulation.policy.network import Mirror

HIDDEN = (256, 256)
# Rows as in `control.reflexes`. A swinging foot starts out stepping the way that the body falls,
# and a planted one pressing against the fall and righting the pelvis.
_SWINGING = [
    [0.3, 0.3, -1.0, 0, 0, 0],
    [1.2, 1.0, 0, 0, 0, 0],
    [-1.0, -1.0, -1.0, -1.0, -1.0, -1.0],
    [0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0],
]
_PLANTED = [
    [0, 0, 0, 0, 0, 0],
    [0, 0, 0, 1.0, 1.0, 0],
    [0.5, 0.5, 0.5, 0.5, 0.5, 0.3],
    [0.3, 0.3, 0, 0.7, 0.7, 0],
    [0, 0, 0, 0, 0, 0],
]
_FIRST_GAINS = [_SWINGING, _PLANTED]


class _MirroredLinear(nn.Module):
    def __init__(self, before: Mirror, after: Mirror, gain: float) -> None:
        super().__init__()
        inputs, outputs = len(before.order), len(after.order)
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain * (2 / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.partner: Tensor
        self.signs: Tensor
        partner = after.order[:, None] * (inputs + 1) + np.append(before.order, inputs)
        signs = np.outer(after.signs, np.append(before.signs, 1)).astype(np.float32)
        self.register_buffer("partner", torch.from_numpy(partner.ravel()), persistent=False)
        self.register_buffer("signs", torch.from_numpy(signs), persistent=False)

    def tied(self) -> tuple[Tensor, Tensor]:
        """Weight and bias, averaged with their own mirror image."""
        both = torch.cat([self.weight, self.bias[:, None]], 1)
        both = (both + self.signs * both.ravel().index_select(0, self.partner).view_as(both)) / 2
        return both[:, :-1], both[:, -1]


class MirroredNetwork(nn.Module):
    """The twin of `policy.network.evaluate`. Mirrored inputs give mirrored outputs."""

    def __init__(self, inputs: Mirror, outputs: Mirror, last_gain: float) -> None:
        super().__init__()
        hidden = [Mirror(np.roll(np.arange(width), width // 2), np.ones(width)) for width in HIDDEN]
        gains = [1.0] * len(hidden) + [last_gain]
        pairs = zip(pairwise([inputs, *hidden, outputs]), gains, strict=True)
        self.layers = nn.ModuleList(_MirroredLinear(*pair, gain) for pair, gain in pairs)

    def tied(self) -> list[tuple[Tensor, Tensor]]:
        return [layer.tied() for layer in self.layers]  # type: ignore[operator, unused-ignore]

    def forward(self, inputs: Tensor) -> Tensor:
        *hidden, last = self.tied()
        for weight, bias in hidden:
            inputs = functional.elu(functional.linear(inputs, weight, bias))
        return functional.linear(inputs, *last)

    def export(self) -> dict[str, Floats]:
        return {
            f"{number}.{name}": value.detach().cpu().numpy().copy()
            for number, layer in enumerate(self.tied())
            for name, value in zip(("weight", "bias"), layer, strict=True)
        }

    def adopt(self, exported: Mapping[str, Floats]) -> None:
        names = self.layers.state_dict()
        self.layers.load_state_dict({name: torch.from_numpy(exported[name]) for name in names})


class Actor(nn.Module):
    """The twin of `policy.network.act`."""

    def __init__(self, inputs: Mirror, outputs: Mirror) -> None:
        super().__init__()
        self.network = MirroredNetwork(inputs, outputs, 0.02)
        self.gains = nn.Parameter(torch.tensor(_FIRST_GAINS).ravel())

    def forward(self, inputs: Tensor, reflexes: Tensor) -> Tensor:
        actions = self.network(inputs)
        return actions + functional.pad(
            reflexes @ self.gains, (0, actions.shape[1] - reflexes.shape[1])
        )

    def export(self) -> dict[str, Floats]:
        return self.network.export() | {"gains": self.gains.detach().cpu().numpy().copy()}

    def adopt(self, exported: Mapping[str, Floats]) -> None:
        self.network.adopt(exported)
        self.gains.data.copy_(torch.from_numpy(exported["gains"]))
