"""Learns four steps from made-up feature arrays, then catches a take that skips one."""

import tempfile

import numpy as np
from numpy.typing import NDArray

import stepwise

random = np.random.default_rng(0)
looks = random.normal(size=(4, 32))


def take(steps: list[int]) -> NDArray[np.float64]:
    rows = np.repeat(looks[steps], random.integers(20, 30, len(steps)), axis=0)
    return rows + random.normal(scale=0.5, size=rows.shape)


with tempfile.TemporaryDirectory() as procedure:
    takes = {f"take-{number}": take([0, 1, 2, 3]) for number in range(6)}
    learned = stepwise.learn(takes, procedure, steps=4, rate=5)
    print([step["name"] for step in learned["steps"]])

    checked = stepwise.check(procedure, {"hasty": take([0, 1, 3])})
    for deviation in checked["recordings"][0]["deviations"]:
        print(deviation["message"])
