"""Proximal policy optimisation, with fixed action noise and a rate that adapts to the KL."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..core.simulation.policy import control
from ..core.simulation.policy.network import Mirror
from .gradients import Gradients
from .networks import Actor, MirroredNetwork
from .rollouts import Experience
from .schedules import FRESH, Schedule

_LARGEST_BATCH = 4096  # Samples. Beyond this, more steps are worth more than surer ones.
_CLIP = 0.2
_RATES = (1e-5, 1e-3)


class Learner(nn.Module):
    def __init__(self, device: str, cores: int = 1, schedule: Schedule = FRESH) -> None:
        super().__init__()
        self.device, self.schedule, seen = device, schedule, control.observation_mirror()
        self.actor = Actor(seen, control.action_mirror())
        self.critic = MirroredNetwork(seen, Mirror.rows([0], [1]), 0.1)
        self.to(device)
        groups = [
            {"params": self.actor.network.parameters(), "lr": 1e-4},
            {"params": [self.actor.gains], "lr": schedule.gain_rate},
            {"params": self.critic.parameters(), "lr": schedule.critic_rate},
        ]
        self.optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        self._gradients = Gradients(self, cores)

    def learn(self, experience: Experience, noise: float, divergence: float) -> None:
        """Move the policy that gathered `experience` by about the KL `divergence`."""
        *columns, advantages, returns = (torch.from_numpy(c).to(self.device) for c in experience)
        advantages = ((advantages - advantages.mean()) / (advantages.std() + 1e-8)).clamp(-5, 5)
        columns += [advantages, returns]
        count = len(returns)
        for _ in range(self.schedule.epochs):
            order = torch.randperm(count, device=self.device)
            moves = [
                self._update(partial(self._losses, columns, noise), rows)
                for rows in order.chunk(max(self.schedule.batches, count // _LARGEST_BATCH))
            ]
        actor = self.optimiser.param_groups[0]
        factor = np.clip((divergence / (torch.stack(moves).mean().item() + 1e-9)) ** 0.3, 0.7, 1.2)
        actor["lr"] = float(np.clip(actor["lr"] * factor, *_RATES))

    def _update(self, losses: Callable[[Tensor], list[Tensor]], rows: Tensor) -> Tensor:
        """One gradient step. Returns the KL divergence from the policy that gathered the batch."""
        _, divergence = self._gradients.find(losses, rows)
        for network in (self.actor, self.critic):
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        return divergence

    def _losses(self, columns: list[Tensor], noise: float, rows: Tensor) -> list[Tensor]:
        seen, reflexes, old, actions, advantages, returns = (
            c.index_select(0, rows) for c in columns
        )
        means = self.actor(seen, reflexes)
        gain = ((actions - old).square() - (actions - means).square()).sum(1) / (2 * noise**2)
        ratio = gain.clamp(max=2).exp()
        surrogate = torch.min(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
        misjudged = (self.critic(seen)[:, 0] - returns).square()
        divergence = (means.detach() - old).square().sum(1).mean() / (2 * noise**2)
        return [10 * misjudged.mean() - surrogate.mean(), divergence]
