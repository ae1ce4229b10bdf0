"""Fits WEIGHTS in src/model/calibration.c: a logistic regression from the cues of a guess to the
share of it that is right, over every set and the ways of words.py, and with no word at all.

The table scores each set with weights that were fitted without it.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from common import DataSet, Tool, argument_parser, print_table
from words import MAIN, OTHERS, WAYS, Trial, calibration_error, overlap, ranking, read_truth

Array = NDArray[np.float64]
SECONDS, RIGHT, CUES = 0, 1, slice(2, None)  # the columns of a run's guesses
USED = (
    "marks",
    "three-marked",
    "transcripts",
    "answers",
    "one-labelled",
    "three-labelled",
    "outline",
    "outline-1-answer",
    "none",
)


def guesses(tool: Tool, data: Path, way: str, group: DataSet) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(tool, group.inputs(data), read_truth(group.labels(data)), 0, Path(folder))
        if way == "none":
            tool.run("learn", *trial.inputs, "-o", trial.procedure, "--steps", group.steps(data))
        else:
            WAYS[way](trial)
        printed = subprocess.check_output([tool.path.with_name("bench_cues"), trial.procedure])
    rows = [row for row in map(json.loads, printed.splitlines()) if row[0] in trial.scored]
    names = sorted({row["step"] for rows in trial.truth.values() for row in rows})
    seconds = np.array([[overlap(trial.truth[r[0]], r[1], r[2], n) for n in names] for r in rows])
    steps = np.array([row[3] for row in rows])
    meaning = {name: index for index, name in enumerate(names)}
    if way == "none":
        found = np.unique(steps)
        matched = linear_sum_assignment([-seconds[steps == step].sum(0) for step in found])
        meaning = {found[i]: j for i, j in zip(*matched, strict=True)}
    return np.array(
        [
            [end - start, each[meaning[step]] / (end - start), *cues]
            for (_, start, end, step, *cues), each in zip(rows, seconds, strict=True)
        ]
    )


def confidences(run: Array, weights: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-run[:, CUES] @ weights)))


def fit(runs: list[Array]) -> Array:
    """Every run has an equal say, and within it a guess counts as the root of its time."""
    say = np.concatenate([run[:, SECONDS] ** 0.5 / sum(run[:, SECONDS] ** 0.5) for run in runs])
    rows = np.concatenate(runs)
    cues, weights = rows[:, CUES], np.zeros(rows[:, CUES].shape[1])
    for _ in range(12):
        guessed = confidences(rows, weights)
        curvature = cues.T @ (cues * (say * guessed * (1 - guessed))[:, None])
        weights += np.linalg.solve(curvature, cues.T @ (say * (rows[:, RIGHT] - guessed)))
    return weights


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    tool, sets = Tool(given.cli, given.threads), MAIN | OTHERS
    runs = {
        (name, way): [guesses(tool, given.data, way, group) for group in groups]
        for name, groups in sets.items()
        for way in USED
    }

    def without(left_out: str) -> Array:
        return fit([run for (name, _), each in runs.items() if name != left_out for run in each])

    def cells(name: str) -> Iterator[str]:
        weights = without(name)
        for way in USED:
            scored = [
                list(zip(run[:, SECONDS], confidences(run, weights), run[:, RIGHT], strict=True))
                for run in runs[name, way]
            ]
            yield f"{fmean(map(ranking, scored)):.2f}; {fmean(map(calibration_error, scored)):.2f}"

    print_table(["AUC; calibration error", *USED], ([name, *cells(name)] for name in sets))
    print(", ".join(f"{weight:.2f}F" for weight in without("")))


if __name__ == "__main__":
    main()
