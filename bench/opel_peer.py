"""OPEL's training (docs/methods/opel.md) in PyTorch, with an update's pairs in one batch."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

PAIRS, CLIP, EMBEDDED = 4, 32, 24
IDM, VIRTUAL_SHARE, VIRTUAL_COST, TEMPERATURE, MARGIN = 1, 0.1, 0.5, 0.5, 2


@dataclass(frozen=True)
class Options:
    regulariser: float = 0.1
    iterations: int = 20
    window: int = 15
    intra_weight: float = 0.1
    inter_weight: float = 0.1
    scale: float = 10


def distances(a: Tensor, b: Tensor) -> Tensor:
    """Squared, between rows of unit length."""
    return 2 - 2 * a @ b.mT


class Loss:
    """For clips of n and m rows. What depends on those alone is computed once."""

    def __init__(self, n: int, m: int, options: Options) -> None:
        self.options, self.n, self.m = options, n, m
        self.i, self.j = torch.arange(n)[:, None], torch.arange(m)
        off = (self.i + 1) / n - (self.j + 1) / m
        self.unit = 1 / (math.hypot(1 / n, 1 / m) * options.scale)
        self.temporal_q, self.temporal_s = torch.exp(-self.unit * off.abs()), 1 / (off**2 + 1)
        self.a, self.b = (torch.tensor([1 / k] * k + [VIRTUAL_SHARE])[:, None] for k in (n, m))
        self.cidm_weights = [self.pull_and_push(k) for k in (n, m)]

    def pull_and_push(self, rows: int) -> tuple[Tensor, Tensor]:
        apart = torch.arange(rows) - torch.arange(rows)[:, None]
        gamma, near = apart**2 + 1, apart <= self.options.window
        pull, push = ((apart > 0) & near) / gamma, ~near * gamma
        total = pull.sum() + push.sum()
        return pull / total, push / total

    def plan(self, d: Tensor, phi: float) -> tuple[Tensor, Tensor]:
        """The plan among real rows, and the objective's value."""
        down = (self.i - d.argmin(1, keepdim=True)) / self.n
        along = (self.j - d.argmin(2, keepdim=True)) / self.m
        q = torch.exp(-self.unit / 2 * (down.abs() + along.abs())).lerp(self.temporal_q, phi)
        s = (1 / ((down**2 + along**2) / 2 + 1)).lerp(self.temporal_s, phi)
        cost = functional.pad(d + IDM * (1 - s), (0, 1, 0, 1), value=VIRTUAL_COST)
        prior = q.mean((1, 2), keepdim=True).repeat(1, self.n + 1, self.m + 1)
        prior[:, :-1, :-1] = q
        kernel = prior * torch.exp(-cost / self.options.regulariser)
        transposed, v = kernel.mT, torch.ones(len(d), self.m + 1, 1)
        for _ in range(self.options.iterations):
            u = self.a / torch.bmm(kernel, v)
            v = self.b / torch.bmm(transposed, u)
        objective = (self.a * u.log()).sum() + (self.b * v.log()).sum()
        return (u * kernel * v.mT)[:, :-1, :-1], self.options.regulariser * objective

    def __call__(self, x: Tensor, y: Tensor, pair: int) -> Tensor:
        d = distances(x, y)
        plan, objective = self.plan(d.detach(), 0.999 ** math.isqrt(100 * pair + 1))
        moved = (plan * d).sum()
        transport = moved + (objective - moved.detach())
        gap = sum(
            d.gather(axis, plan.argmax(axis, keepdim=True)).mean((1, 2))
            - d.gather(axis, plan.argmin(axis, keepdim=True)).mean((1, 2))
            for axis in (1, 2)
        )
        inter = functional.softplus(gap / TEMPERATURE).sum()
        intra = torch.zeros(())
        for clip, (pull, push) in zip((x, y), self.cidm_weights, strict=True):
            within = distances(clip, clip)
            intra = intra + (pull * within + push * (MARGIN - within).relu()).sum()
        options = self.options
        return (transport + options.intra_weight * intra + options.inter_weight * inter) / len(d)


class Trainer:
    """A linear head whose columns stay orthonormal."""

    def __init__(self, inputs: Tensor) -> None:
        """inputs is recordings x rows x columns."""
        self.inputs, self.pairs_seen = inputs, 0
        variances = inputs.square().mean((0, 1))
        self.noise = (variances.max() - variances).sqrt()
        self.axes = torch.eye(inputs.shape[2], EMBEDDED, requires_grad=True)
        self.adam = torch.optim.Adam([self.axes], 0.01, weight_decay=1e-5, fused=True)
        self.loss = Loss(CLIP, CLIP, Options())

    def update(self) -> None:
        count, length, _ = self.inputs.shape
        chosen = torch.randperm(count)[: 2 * PAIRS, None]
        at = ((torch.arange(CLIP) + torch.rand(2 * PAIRS, CLIP)) * ((length - 1) / CLIP)).long()
        rows = self.inputs[chosen, at]
        rows += self.noise * (2 * torch.randint_like(rows, 2) - 1)
        clips = functional.normalize(rows @ self.axes, dim=2)
        loss = self.loss(clips[:PAIRS], clips[PAIRS:], self.pairs_seen)
        (gradient,) = torch.autograd.grad(loss, self.axes)
        with torch.no_grad():
            along = self.axes.T @ gradient
            self.axes.grad = gradient - self.axes @ (along + along.T) / 2
            self.adam.step()
            turned, upper = torch.linalg.qr(self.axes)
            self.axes.copy_(turned * upper.diagonal().sign())
        self.pairs_seen += PAIRS
