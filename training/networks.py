"""Mirror-equivariant networks: what is learned on the left is known on the right."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats
from ..core.tracking.policy import Mirror

HIDDEN = (256, 256)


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
    """The twin of `core.tracking.policy.Policy`. Mirrored inputs give mirrored outputs."""

    def __init__(self, inputs: Mirror, outputs: Mirror, last_gain: float) -> None:
        super().__init__()
        hidden = [Mirror(np.roll(np.arange(width), width // 2), np.ones(width)) for width in HIDDEN]
        gains = [1.0] * len(hidden) + [last_gain]
        pairs = zip(pairwise([inputs, *hidden, outputs]), gains, strict=True)
        self.layers = nn.ModuleList(_MirroredLinear(*pair, gain) for pair, gain in pairs)

    def tied(self) -> list[tuple[Tensor, Tensor]]:
        return [layer.tied() for layer in self.layers]  # type: ignore[operator]

    def forward(self, inputs: Tensor, tied: list[tuple[Tensor, Tensor]] | None = None) -> Tensor:
        """The hidden layers work in the inputs' precision; the last always in single."""
        *hidden, last = tied or self.tied()
        for weight, bias in hidden:
            inputs = functional.elu(functional.linear(inputs, weight.to(inputs), bias.to(inputs)))
        return functional.linear(inputs.float(), *last)

    def export(self) -> dict[str, Floats]:
        return {
            f"{number}.{name}": value.detach().cpu().numpy().copy()
            for number, layer in enumerate(self.tied())
            for name, value in zip(("weight", "bias"), layer, strict=True)
        }
