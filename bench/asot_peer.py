"""ASOT (Xu and Gould, 2024) in PyTorch, with the settings of `--method asot`."""

from dataclasses import dataclass

import torch
from sklearn.cluster import KMeans
from torch import Tensor, nn
from torch.nn import functional

UPDATES, BATCH, CLIP, ITERATIONS = 300, 2, 256, 25
RHO, RADIUS, TEMPERATURE = 0.15, 0.04, 0.1


@dataclass(frozen=True)
class Weights:
    alpha: float
    epsilon: float
    balance: float


IN_TRAINING, AT_THE_END = Weights(0.3, 0.07, 0.15), Weights(0.6, 0.04, 0.01)


@torch.no_grad()
def transport(likeness: Tensor, weights: Weights) -> Tensor:
    """From batch x rows x steps, a plan of that shape whose rows each sum to 1."""
    _, rows, steps = likeness.shape
    away = (torch.arange(rows)[:, None] / rows - torch.arange(steps) / steps).abs()
    cost = (1 - weights.alpha) * (1 - likeness + RHO * away)
    reach = int(RADIUS * rows)
    log_plan = torch.full_like(likeness, 1 / steps).log()
    size = None
    for _ in range(ITERATIONS):
        plan = log_plan.exp()
        running = functional.pad(1 - plan, (0, 0, reach + 1, reach)).cumsum(1)
        elsewhere = running[:, 2 * reach + 1 :] - running[:, :rows] - (1 - plan)
        gradient = weights.alpha / (RADIUS * rows) * elsewhere + cost
        gradient += weights.epsilon * (log_plan - torch.tensor(float(rows)).log())
        gradient += weights.balance * ((steps * plan.mean(1, keepdim=True) + 1e-12).log() + 1)
        if size is None:
            size = 4 / gradient.amax((1, 2), keepdim=True).clamp(min=0.25)
        log_plan = (log_plan - size * gradient).log_softmax(2)
    return log_plan.exp()


def learn(recordings: list[Tensor], steps: int) -> list[Tensor]:
    """The step of each row of each recording."""
    columns = recordings[0].shape[1]
    inputs = [(x - x.mean(0)) / (x.std(0) + 1e-6) / columns**0.5 for x in recordings]
    mlp = nn.Sequential(nn.Linear(columns, 128), nn.ReLU(), nn.Linear(128, 40))

    def embed(rows: Tensor) -> Tensor:
        return functional.normalize(mlp(rows), dim=-1)

    def clip(rows: Tensor) -> Tensor:
        return rows[((torch.arange(CLIP) + torch.rand(CLIP)) * (len(rows) - 1) / CLIP).long()]

    sample = embed(torch.cat([clip(rows) for rows in inputs])).detach().numpy()
    centres = KMeans(steps, n_init=1, random_state=0).fit(sample).cluster_centers_
    prototypes = nn.Parameter(torch.from_numpy(centres))

    def likeness_of(rows: Tensor) -> Tensor:
        return embed(rows) @ functional.normalize(prototypes, dim=-1).T

    adam = torch.optim.Adam([*mlp.parameters(), prototypes], 1e-3)
    for _ in range(UPDATES):
        chosen = torch.randint(len(inputs), (BATCH,))
        likeness = likeness_of(torch.stack([clip(inputs[int(i)]) for i in chosen]))
        guess = (likeness / TEMPERATURE).log_softmax(2)
        loss = -(transport(likeness, IN_TRAINING) * guess).sum(2).mean()
        adam.zero_grad()
        torch.autograd.backward(loss)
        adam.step()
    with torch.no_grad():
        return [transport(likeness_of(rows[None]), AT_THE_END)[0].argmax(1) for rows in inputs]
