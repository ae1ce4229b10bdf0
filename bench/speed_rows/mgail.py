"""One Ext-MGAIL training step, against the same networks in PyTorch, at the salads' sizes.

Ours also draws its batch, and the peer does not.
"""

from collections.abc import Iterator
from functools import partial

import torch

from mgail_peer import Trainer
from timing import Bench, Row, quickest

STEPS, HORIZON, WIDTH = 17, 4, 128
UPDATES = {"features": 100, "pixels": 20}


def theirs(bench: Bench, trainer: Trainer, updates: int, threads: int) -> float:
    torch.set_num_threads(threads)
    seconds = sum(bench.time(trainer.update) for _ in range(updates))
    torch.set_num_threads(bench.threads)
    return seconds / updates


def rows(bench: Bench) -> Iterator[Row]:
    for source, updates in UPDATES.items():
        trainer = Trainer(STEPS, HORIZON, source == "pixels")
        arguments = "mgail", source, updates, STEPS, HORIZON, WIDTH, bench.threads
        weights = sum(weight.numel() for weight in trainer.generator.parameters())
        if bench.driver(*arguments)["weights"] != weights:
            raise SystemExit("bench/mgail_peer.py no longer has Ext-MGAIL's layers; update it")
        threads, peer = quickest(
            {str(n): partial(theirs, bench, trainer, updates, n) for n in {1, bench.threads}}
        )
        yield Row(
            f"Ext-MGAIL training step, context from {source}",
            f"PyTorch, threads: {threads}",
            partial(bench.driver_seconds, *arguments),
            peer,
            target=3 if source == "features" else 2,
        )
