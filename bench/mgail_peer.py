"""Ext-MGAIL's networks and training step in PyTorch, as src/plan/neural/mgail has them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SEEN, CONTEXT, STATE, CUE, INTENT, LEFT_FLAGS, PLAYED = 64, 48, 32, 128, 64, 4, 16
CHANNELS = (3, 8, 16, 32, 64)


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in zip(widths, widths[1:], strict=False):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def dcgan() -> tuple[nn.Module, nn.Module]:
    down: list[nn.Module] = []
    up: list[nn.Module] = []
    for large, small in zip(CHANNELS, CHANNELS[1:], strict=False):
        down += [nn.Conv2d(large, small, 4, 2, 1), nn.LeakyReLU(0.2)]
        up = [nn.LeakyReLU(0.2), nn.ConvTranspose2d(small, large, 4, 2, 1), *up]
    return nn.Sequential(*down, nn.Flatten()), nn.Sequential(nn.Unflatten(1, (64, 4, 4)), *up)


def gaussian(output: Tensor) -> tuple[Tensor, Tensor]:
    mean, log_variance = output.chunk(2, dim=-1)
    return mean, 6 * functional.softsign(log_variance / 6)


def sample(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + (log_variance / 2).exp() * torch.randn_like(mean)


def judged(scores: Tensor, truth: bool) -> Tensor:
    return functional.softplus(-scores if truth else scores).mean()


class Generator(nn.Module):
    def __init__(self, steps: int, pixels: bool) -> None:
        super().__init__()
        code = 1024 if pixels else 128
        self.steps, self.pixels = steps, pixels
        self.encoder, self.decoder = (
            dcgan()
            if pixels
            else (
                nn.Sequential(nn.Linear(SEEN, code), nn.ReLU()),
                nn.Sequential(nn.ReLU(), nn.Linear(code, SEEN)),
            )
        )
        self.heads = nn.ModuleList(nn.Linear(code, CONTEXT) for _ in range(2))
        self.tails = nn.ModuleList(nn.Linear(CONTEXT, code) for _ in range(2))
        self.cue = nn.Linear(CONTEXT + LEFT_FLAGS + 1, CUE)
        self.transition = mlp(STATE + steps + CUE, 128, 2 * STATE)
        self.intent = nn.Sequential(nn.Linear(STATE, INTENT), nn.Tanh())
        self.actor, self.critic = nn.Linear(INTENT, steps), nn.Linear(INTENT, steps)
        self.estimator = nn.Linear(SEEN, STATE)
        self.lefts = 4 * torch.cat([torch.eye(33, LEFT_FLAGS), 1 / torch.arange(1, 34)[:, None]], 1)

    def infer(self, ends: Tensor) -> tuple[Tensor, Tensor]:
        """A sample of each context, and the negated evidence bound."""
        encoded = self.encoder(ends)
        codes = (functional.dropout(0.35 * encoded, 0.2) if self.pixels else encoded).chunk(2)
        halves = [gaussian(head(code)) for head, code in zip(self.heads, codes, strict=True)]
        mean, log_variance = (torch.cat(part, 1) for part in zip(*halves, strict=True))
        contexts = sample(mean, log_variance)
        rebuilt = self.decoder(torch.cat([tail(contexts) for tail in self.tails]))
        divergence = (log_variance.exp() + mean * mean - log_variance - 1).mean() / 2
        error = functional.mse_loss(rebuilt, ends)
        return contexts, (1024 if self.pixels else 128) * error + CONTEXT * divergence

    def advance(
        self, states: Tensor, steps: Tensor, contexts: Tensor, left: int
    ) -> tuple[Tensor, Tensor]:
        cue = self.cue(torch.cat([contexts, self.lefts[left].expand(len(contexts), -1)], 1)).relu()
        return gaussian(self.transition(torch.cat([states, 3 * steps, cue], 1)))

    def begin(self, contexts: Tensor, horizon: int) -> tuple[Tensor, Tensor]:
        rows = len(contexts)
        return self.advance(
            torch.zeros(rows, STATE), torch.zeros(rows, self.steps), contexts, horizon
        )


class Trainer:
    """Trains on one random batch, made beforehand, so drawing batches is not in its time."""

    def __init__(self, steps: int, horizon: int, pixels: bool) -> None:
        size = 16 if pixels else 48
        self.horizon, self.generator = horizon, Generator(steps, pixels)
        self.discriminator = mlp(STATE, 48, 48, steps + 1)
        self.behaviour = mlp(STATE, 64, steps)
        self.optimisers = {
            network: torch.optim.AdamW(network.parameters(), rate, weight_decay=0.1, fused=True)
            for network, rate in ((self.generator, 0.004), (self.discriminator, 0.002))
        }
        self.seen = torch.randn(horizon + 1, size, SEEN)
        self.expert = torch.randn(horizon + 1, size, STATE)
        self.taken = torch.randint(steps, (horizon, size))
        self.steps = self.one_hot(self.taken)
        pictures = torch.randn(2 * size, 3, 64, 64).contiguous(memory_format=torch.channels_last)
        self.ends = pictures if pixels else torch.cat([self.seen[0], self.seen[-1]])

    def one_hot(self, steps: Tensor) -> Tensor:
        return functional.one_hot(steps, self.generator.steps).float()

    def judge(self, states: Tensor) -> Tensor:
        """Every step's score in each state."""
        parts: Tensor = self.discriminator(states)
        return parts[..., :-1] + parts[..., -1:]

    def judge_blurred(self, states: Tensor, steps: Tensor) -> Tensor:
        return self.judge(states + 1.5 * torch.randn_like(states)).gather(-1, steps)

    def descend(self, network: Generator | nn.Sequential, loss: Tensor) -> None:
        weights = list(network.parameters())
        self.optimisers[network].zero_grad()
        torch.autograd.backward(loss, inputs=weights)
        nn.utils.clip_grad_norm_(weights, 5, foreach=True)
        self.optimisers[network].step()

    def retrace(self, contexts: Tensor) -> Tensor:
        """The supervised losses."""
        net, own = self.generator, len(contexts) * 7 // 8
        estimates = net.estimator(self.seen)
        predicted, visited = [net.begin(contexts, self.horizon)], []
        for t in range(self.horizon):
            visited.append(torch.cat([sample(*predicted[t])[:own], estimates[t, own:].detach()]))
            predicted.append(net.advance(visited[t], self.steps[t], contexts, self.horizon - t - 1))
        mean, log_variance = (torch.stack(part) for part in zip(*predicted, strict=True))
        states = torch.stack(visited)
        scores = net.actor(net.intent(states))
        loss = functional.cross_entropy(scores.flatten(0, 1), self.taken.flatten())
        distance = (self.expert - mean).square() * (-log_variance).exp() + log_variance
        return loss + 0.2 * distance.mean() / 2 + functional.mse_loss(estimates, self.expert)

    def play(self, contexts: Tensor, exploring: bool) -> tuple[Tensor, ...]:
        """States, the steps that are drawn in them, and the chances of those."""
        net, moves = self.generator, []
        predicted = net.begin(contexts, self.horizon)
        for t in range(self.horizon):
            states = sample(*predicted)
            with torch.no_grad():
                chances = net.actor(net.intent(states)).softmax(1)
                if exploring:
                    chances = (chances + self.behaviour(states).softmax(1)) / 2
            steps = chances.multinomial(1)
            moves.append((states, steps, chances.gather(1, steps)))
            if t + 1 < self.horizon:
                taken, left = self.one_hot(steps[:, 0]), self.horizon - t - 1
                predicted = net.advance(states, taken, contexts, left)
        return tuple(torch.stack(part) for part in zip(*moves, strict=True))

    def adversarial_loss(self, contexts: Tensor) -> Tensor:
        """Trains the discriminator, and returns what it then says of the transition model."""
        states, steps, _ = self.play(contexts, False)
        expert_steps = self.taken[:, :PLAYED, None]
        real = self.judge_blurred(self.expert[:-1, :PLAYED], expert_steps)
        made = self.judge_blurred(states.detach(), steps)
        self.descend(self.discriminator, judged(real, True) + judged(made, False))
        return judged(self.judge_blurred(states, expert_steps), True)

    def reward_loss(self, contexts: Tensor) -> Tensor:
        with torch.no_grad():
            states, steps, chances = self.play(contexts, True)
            rewards = functional.logsigmoid(self.judge(states))
        intents = self.generator.intent(states)
        log_pi = self.generator.actor(intents).log_softmax(-1)
        pi, later = log_pi.exp(), self.generator.critic(intents.detach())
        with torch.no_grad():
            q = rewards + later - (pi * rewards).sum(-1).mean()
            values = (pi * q).sum(-1, keepdim=True)
            targets = torch.cat([0.5 * values[1:], torch.zeros_like(values[:1])])
            weights = pi.gather(-1, steps) / chances * (q.gather(-1, steps) - values)
        actor = 0.05 * (pi * log_pi).sum(-1).mean() - (weights * log_pi.gather(-1, steps)).mean()
        loss: Tensor = actor + functional.mse_loss(later.gather(-1, steps), targets)
        return loss

    def update(self) -> None:
        contexts, bound = self.generator.infer(self.ends)
        played = contexts[:PLAYED].detach()
        loss = self.retrace(contexts) + 0.001 * bound + 0.05 * self.adversarial_loss(played)
        self.descend(self.generator, loss + 0.1 * self.reward_loss(played))
