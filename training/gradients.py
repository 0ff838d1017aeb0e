"""One batch's gradient, from several cores.

Torch's own threads share out each small operation and spin between them, so that on a machine
with other work they lose to a single thread. Here each thread takes a part of the batch whole.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor, nn

_MOST_PARTS = 8  # Beyond this, the threads wait on Python more than they compute.


class Gradients:
    """On a GPU, the batch is left in one part."""

    def __init__(self, network: nn.Module, cores: int) -> None:
        torch.set_num_threads(1)
        self._parameters = list(network.parameters())
        self._parts = 1 if self._parameters[0].is_cuda else min(cores, _MOST_PARTS)
        self._threads = ThreadPoolExecutor(
            self._parts, initializer=torch.set_num_threads, initargs=(1,)
        )

    def find(self, measure: Callable[[Tensor], Sequence[Tensor]], rows: Tensor) -> Tensor:
        """Set each parameter's `grad`, and return the means of what `measure` gives for `rows`.

        It is given some of the rows, and returns their mean loss and then any other means.
        """

        def of_part(part: Tensor) -> list[Tensor]:
            means = torch.stack(list(measure(part))) * (len(part) / len(rows))
            return [means.detach(), *torch.autograd.grad(means[0], self._parameters)]

        spread = self._threads.map if self._parts > 1 else map
        totals, *others = spread(of_part, rows.chunk(self._parts))
        for other in others:
            totals = [total + more for total, more in zip(totals, other, strict=True)]
        for parameter, gradient in zip(self._parameters, totals[1:], strict=True):
            parameter.grad = gradient.contiguous()  # Fused Adam needs the parameter's own layout.
        return totals[0]
