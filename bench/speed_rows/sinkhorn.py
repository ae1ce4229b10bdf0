"""Sinkhorn against POT, each on one thread and to the same marginal error. The unit is a solve.

POT is told the least number of iterations that will do, so it pays for no test of convergence.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import ot
import torch
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from timing import Bench, Row, Timer, quickest

REPEATS = {32: 2, 256: 2, 1024: 1}  # of POT, by side
REGULARISERS = (0.1, 0.02)  # OPEL's, and a sharp one; costs run from 0 to 4
TOLERANCE = 1e-4  # mass astray in the worse marginal
TRIAL_ITERATIONS = 10
FINALISTS = {32: 8, 256: 2, 1024: 2}  # the correct solvers that a short trial leaves, by side
METHODS = ("sinkhorn", "sinkhorn_stabilized", "sinkhorn_log")
LARGEST_LOG_SIDE = 32  # beyond it, an exponential for each entry and iteration is far behind

Solve = Callable[[int], ArrayLike]


def costs_of(side: int) -> NDArray[np.float32]:
    """Between two noisy passes along one curve at different paces, as rows of unit length."""
    random = np.random.default_rng(side)
    pitch, phase = random.uniform(0, 8, 32), random.uniform(0, 2 * np.pi, 32)
    passes = []
    for pace in (1, 1.5):
        rows = np.sin(np.linspace(0, 1, side)[:, None] ** pace * pitch + phase)
        rows += 0.3 * random.normal(size=rows.shape)
        passes.append(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    return ot.dist(*passes).astype(np.float32)


def astray(plan: ArrayLike) -> float:
    mass = np.asarray(plan, np.float64)
    return float(np.max([abs(mass.sum(axis) - 1 / len(mass)).sum() for axis in (0, 1)]))


def pot_solvers(cost: NDArray[np.float32], regulariser: float) -> Iterator[tuple[str, Solve]]:
    def solve(method: str, even: ArrayLike, costs: ArrayLike, iterations: int) -> ArrayLike:
        return ot.sinkhorn(even, even, costs, regulariser, method, iterations, 0, warn=False)

    for method, kind in product(METHODS, ("float32", "float64")):
        arrays = np.full(len(cost), 1 / len(cost), kind), cost.astype(kind)
        if method != "sinkhorn_log" or len(cost) <= LARGEST_LOG_SIDE:
            yield f"POT {method}, NumPy {kind}", partial(solve, method, *arrays)
        if method == "sinkhorn":
            tensors = map(torch.from_numpy, arrays)
            yield f"POT {method}, PyTorch {kind}", partial(solve, method, *tensors)


def least_iterations(cost: NDArray[np.float32], regulariser: float) -> int:
    """Of the plain scaling that all three solvers do."""
    kernel, even = np.exp(-cost.astype(np.float64) / regulariser), 1 / len(cost)
    reached, iterations = kernel.sum(0), 0
    while True:
        v = even / reached
        reached, iterations = (even / (kernel @ v)) @ kernel, iterations + 1
        if abs(v * reached - even).sum() <= 0.98 * TOLERANCE:
            return iterations


def pot_timer(bench: Bench, solve: Solve, iterations: int, repeats: int) -> Timer:
    return lambda: bench.time(lambda: [solve(iterations) for _ in range(repeats)]) / repeats


def row_for(bench: Bench, side: int, regulariser: float) -> Row:
    cost, repeats = costs_of(side), REPEATS[side]
    files = bench.scratch / "cost.f32", bench.scratch / "plan.f32"
    cost.tofile(files[0])
    arguments = side, regulariser, 0.98 * TOLERANCE, 10_000 // side, *files
    ours = partial(bench.driver_seconds, "sinkhorn", *arguments)
    ours()
    plan = np.fromfile(files[1], np.float32).reshape(side, side)
    if not astray(plan) <= TOLERANCE:
        raise SystemExit(f"our plan of side {side} leaves {astray(plan)} astray")

    iterations = least_iterations(cost, regulariser)
    timers: dict[str, Timer] = {}
    solvers = dict(pot_solvers(cost, regulariser))
    trials = {name: pot_timer(bench, solve, TRIAL_ITERATIONS, 1) for name, solve in solvers.items()}
    for name in sorted(trials, key=lambda name: min(trials[name]() for _ in range(2))):
        if len(timers) == FINALISTS[side]:
            break
        if astray(theirs := solvers[name](iterations)) <= TOLERANCE:
            if abs(np.asarray(theirs) - plan).sum() > 100 * TOLERANCE:
                raise SystemExit(f"our plan of side {side} differs from that of {name}")
            timers[name] = pot_timer(bench, solvers[name], iterations, repeats)
    peer, timer = quickest(timers)
    work = f"Sinkhorn, n = {side}, regulariser {regulariser}, one thread"
    return Row(work, f"{peer}, {iterations} iterations", ours, timer, 3)


def rows(bench: Bench) -> Iterator[Row]:
    with threadpool_limits(1):
        torch.set_num_threads(1)
        for side, regulariser in product(REPEATS, REGULARISERS):
            yield row_for(bench, side, regulariser)
    torch.set_num_threads(bench.threads)
