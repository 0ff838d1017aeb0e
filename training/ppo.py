"""Proximal policy optimisation, with fixed action noise and a rate that adapts to the KL."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ..core.arrays import Floats, Mask
from ..core.tracking.policy import Mirror
from .networks import Actor, MirroredNetwork

_HORIZON, _EPOCHS, _BATCH = 16, 3, 1024
_DISCOUNT, _GAE = 0.96, 0.85
_CLIP = 0.2
_RATES = (1e-5, 1e-3)
_CRITIC_RATE, _GAIN_RATE = 5e-4, 3e-3


class Task(Protocol):
    """Many episodes side by side, each begun anew as it ends."""

    observation_mirror: Mirror
    action_mirror: Mirror

    def observe(self) -> Floats: ...

    def reflexes(self) -> Floats: ...

    def step(self, actions: Floats) -> tuple[Floats, Mask, Mask]:
        """Rewards from 0 to 1, which episodes failed, and which were only cut short."""


@dataclass(frozen=True)
class _Experience:
    observations: Tensor
    reflexes: Tensor
    means: Tensor
    actions: Tensor
    advantages: Tensor
    returns: Tensor


class Learner(nn.Module):
    def __init__(self, task: Task, device: str) -> None:
        super().__init__()
        self.task, self.device = task, device
        self.actor = Actor(task.observation_mirror, task.action_mirror)
        self.critic = MirroredNetwork(task.observation_mirror, Mirror.rows([0], [1]), 0.1)
        self.to(device)
        groups = [
            {"params": self.actor.network.parameters(), "lr": 1e-4},
            {"params": [self.actor.gains], "lr": _GAIN_RATE},
            {"params": self.critic.parameters(), "lr": _CRITIC_RATE},
        ]
        self.optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)

    def iterate(self, noise: float, divergence: float) -> tuple[int, float]:
        """Gather experience and learn from it, moving the policy by about the KL `divergence`.

        Returns the number of samples and their mean reward.
        """
        experience, reward = self._gather(noise)
        count = len(experience.actions)
        for _ in range(_EPOCHS):
            batches = torch.randperm(count, device=self.device).split(_BATCH)
            moved = np.mean([self._update(experience, batch, noise) for batch in batches])
        actor = self.optimiser.param_groups[0]
        factor = np.clip((divergence / (moved + 1e-9)) ** 0.3, 0.7, 1.2)
        actor["lr"] = float(np.clip(actor["lr"] * factor, *_RATES))
        return count, reward

    def _observe(self) -> Tensor:
        return torch.from_numpy(self.task.observe()).to(self.device)

    @torch.no_grad()
    def _gather(self, noise: float) -> tuple[_Experience, float]:
        tied, steps = self.actor.network.tied(), []
        for _ in range(_HORIZON):
            observations = self._observe()
            reflexes = torch.from_numpy(self.task.reflexes()).to(self.device)
            means = self.actor(observations, reflexes, tied)
            actions = means + noise * torch.randn_like(means)
            outcome = np.array(self.task.step(actions.cpu().numpy()), np.float32)
            steps.append(
                (observations, reflexes, means, actions, *torch.from_numpy(outcome).to(self.device))
            )
        seen, reflexes, means, actions, rewards, failed, cut = map(
            torch.stack, zip(*steps, strict=True)
        )
        values = self.critic(torch.cat([seen, self._observe()[None]]))[..., 0]

        # Values are mean rewards to come, so they too lie between 0 and 1.
        following = torch.where(cut > 0, values[:-1], values[1:]) * (1 - failed)
        advantages = (1 - _DISCOUNT) * rewards + _DISCOUNT * following - values[:-1]
        going_on = _DISCOUNT * _GAE * (1 - failed) * (1 - cut)
        for step in reversed(range(_HORIZON - 1)):
            advantages[step] += going_on[step] * advantages[step + 1]
        returns = advantages + values[:-1]
        advantages = ((advantages - advantages.mean()) / (advantages.std() + 1e-8)).clamp(-5, 5)
        columns = (seen, reflexes, means, actions, advantages, returns)
        return _Experience(*(c.flatten(0, 1) for c in columns)), rewards.mean().item()

    def _update(self, experience: _Experience, batch: Tensor, noise: float) -> float:
        """One gradient step. Returns the KL divergence from the policy that gathered the batch."""
        seen, old = experience.observations[batch], experience.means[batch]
        actions, advantages = experience.actions[batch], experience.advantages[batch]
        means = self.actor(seen, experience.reflexes[batch])
        gain = ((actions - old).square() - (actions - means).square()).sum(1) / (2 * noise**2)
        ratio = gain.clamp(max=2).exp()
        surrogate = torch.min(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
        misjudged = (self.critic(seen)[:, 0] - experience.returns[batch]).square()
        self.optimiser.zero_grad()
        (10 * misjudged.mean() - surrogate.mean()).backward()
        for network in (self.actor, self.critic):
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        return (means.detach() - old).square().sum(1).mean().item() / (2 * noise**2)
