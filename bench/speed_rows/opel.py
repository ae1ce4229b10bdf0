"""OPEL's training against PyTorch. The unit is an update: four pairs, and Adam's step."""

import json
from collections.abc import Iterator
from functools import partial

import torch

from common import ROOT
from opel_peer import CLIP, EMBEDDED, PAIRS, Loss, Options, Trainer
from timing import Bench, Row, Timer, quickest

RECORDINGS, ROWS, COLUMNS = 10, 512, 128
UPDATES = 100


def check_peer() -> None:
    """The peer's loss has the value that ours is tested against."""
    given = json.loads((ROOT / "tests/fixtures/losses.json").read_text())
    wanted = next(case["value"] for case in given["cases"] if case["name"] == "ot+cidm+inter")
    names = "opel.regulariser", "opel.iterations", "cidm.window", "cidm.weight", "opel.inter"
    x, y = (torch.tensor([given[clip]]) for clip in "xy")
    options = Options(*(given["settings"][name] for name in (*names, "opel.scale")))
    loss = Loss(x.shape[1], y.shape[1], options)
    found = loss(x, y, given["pair"]).item()
    if abs(found - wanted) > 0.01:
        raise SystemExit(f"the PyTorch loss is {found}, not {wanted}")


def recordings() -> torch.Tensor:
    """Noisy passes along one curve, at different paces."""
    torch.manual_seed(0)
    times = torch.linspace(0, 1, ROWS)[:, None] ** (0.7 + 0.7 * torch.rand(RECORDINGS, 1, 1))
    curve = torch.sin(times * 8 * torch.rand(COLUMNS) + 7 * torch.rand(COLUMNS))
    return curve + 0.7 * torch.randn(curve.shape)


def torch_timer(bench: Bench, inputs: torch.Tensor, threads: int) -> Timer:
    def timer() -> float:
        torch.set_num_threads(threads)
        trainer = Trainer(inputs)
        trainer.update()
        seconds = sum(bench.time(trainer.update) for _ in range(UPDATES))
        torch.set_num_threads(bench.threads)
        return seconds / UPDATES

    return timer


def rows(bench: Bench) -> Iterator[Row]:
    check_peer()
    inputs, path = recordings(), bench.scratch / "inputs.f32"
    inputs.numpy().tofile(path)
    arguments = bench.threads, UPDATES, *inputs.shape, path
    ours = partial(bench.driver_seconds, "opel_update", *arguments)
    peer, theirs = quickest(
        {
            f"PyTorch, batched, threads: {threads}": torch_timer(bench, inputs, threads)
            for threads in {1, bench.threads}
        }
    )
    operations = 2 * PAIRS * CLIP * 4 * COLUMNS * EMBEDDED
    yield Row("OPEL update", peer, ours, theirs, 3, operations, rounds=9)
