"""How far a person's word goes: MoF by name for each way of telling it, and how true the
confidence is. The word is taken from each set's labels, and no `--steps` is given.

With seed 0 the recordings that get the word are the first by name; each further seed moves on by
three, and draws other marks.
"""

import random
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from common import COOKING, SETS, DataSet, Tool, argument_parser, print_table, read_rows, write_rows

Row = dict[str, Any]
Truth = dict[str, list[Row]]  # each recording's segments, in order and with their pauses
ROUNDS = 5
MAIN = {"salads-mid": SETS["salads-mid"], "salads-eval": SETS["salads-eval"], "cooking": COOKING}
OTHERS = {name: groups for name, groups in SETS.items() if name not in MAIN}


def read_truth(path: Path) -> Truth:
    """Where labels overlap the earlier holds, and their gaps are background."""
    truth: Truth = {}
    for row in sorted(read_rows(path), key=lambda row: (row["recording"], float(row["start"]))):
        rows = truth.setdefault(row["recording"], [])
        start, end = float(row["start"]), float(row["end"])
        covered = rows[-1]["end"] if rows else start
        for first, last, step in ((covered, start, "background"), (start, end, row["step"])):
            if last > max(first, covered) + 1e-6:
                times = {"start": max(first, covered), "end": last}
                rows.append({"recording": row["recording"], **times, "step": step})
    return truth


def step_at(rows: list[Row], time: float) -> str:
    return next((row["step"] for row in rows if row["start"] <= time < row["end"]), "background")


def overlap(rows: list[Row], start: float, end: float, step: str) -> float:
    """The seconds of a stretch that are truly of that step."""
    own = [row for row in rows if row["step"] == step]
    return float(sum(max(0, min(end, row["end"]) - max(start, row["start"])) for row in own))


@dataclass
class Trial:
    """One procedure, learned from one group with one seed."""

    tool: Tool
    inputs: list[str]
    truth: Truth
    seed: int
    folder: Path

    def __post_init__(self) -> None:
        self.chance = random.Random(self.seed)
        self.procedure = self.folder / "procedure"
        self.scored = set(self.truth)

    def rows(self, count: int | None = None) -> list[Row]:
        """The segments of all recordings, or of that many, which are then not scored."""
        names = list(self.truth)
        if count:
            names = [names[(3 * self.seed + i) % len(names)] for i in range(count)]
            self.scored -= set(names)
        return [row for name in names for row in self.truth[name]]

    def mark(self, row: Row) -> Row:
        time = round(self.chance.uniform(row["start"], row["end"]), 3)
        return {"recording": row["recording"], "time": time, "step": row["step"]}

    def learn(self, word: list[Row], *flags: str) -> None:
        labels = write_rows(self.folder / "word.csv", word)
        output = ["-o", self.procedure, "--seed", self.seed]
        self.tool.run("learn", *self.inputs, *output, "--labels", labels, *flags)

    def questions(self, count: int) -> list[Row]:
        return list(self.tool.run("ask", self.procedure, "--top", count).output["questions"])

    def answer(self, questions: list[Row]) -> None:
        answers = [
            {"recording": name, "time": time, "step": step_at(self.truth[name], time)}
            for name, time in ((each["recording"], each["time"]) for each in questions)
        ]
        labels = write_rows(self.folder / "answers.csv", answers)
        self.tool.run("relearn", self.procedure, "--labels", labels)

    def mof(self) -> float:
        rows = [row for name in sorted(self.scored) for row in self.truth[name]]
        truth = write_rows(self.folder / "truth.csv", rows)
        return self.tool.score(self.procedure / "segments.csv", truth, "--by-name").mof

    def guesses(self) -> Iterator[tuple[float, float, float]]:
        """The seconds, confidence and share that is right of each guess that is scored."""
        for row in read_rows(self.procedure / "segments.csv"):
            if row["recording"] in self.scored and row["confidence"]:
                start, end = float(row["start"]), float(row["end"])
                right = overlap(self.truth[row["recording"]], start, end, row["step"])
                yield end - start, float(row["confidence"]), right / (end - start)


def marked(count: int | None) -> Callable[[Trial], None]:
    return lambda trial: trial.learn(list(map(trial.mark, trial.rows(count))), "--marks", "every")


def labelled(count: int) -> Callable[[Trial], None]:
    return lambda trial: trial.learn(trial.rows(count))


def transcripts(trial: Trial) -> None:
    steps = [row for row in trial.rows() if row["step"] != "background"]
    trial.learn([{"recording": row["recording"], "step": row["step"]} for row in steps])


def outline(trial: Trial, rounds: int = 0) -> None:
    """The steps' names, by the mean time at which they are done; then rounds of questions."""
    times: dict[str, list[float]] = {}
    for rows in trial.truth.values():
        for row in rows:
            times.setdefault(row["step"], []).append(row["start"] / rows[-1]["end"])
    steps = sorted(set(times) - {"background"}, key=lambda step: fmean(times[step]))
    listed = write_rows(trial.folder / "outline.csv", [{"step": step} for step in steps])
    output = ["-o", trial.procedure, "--seed", trial.seed]
    trial.tool.run("learn", *trial.inputs, *output, "--outline", listed)
    for _ in range(rounds):
        trial.answer(trial.questions(len(steps)))


def answers(trial: Trial, at_random: bool = False) -> None:
    """One random mark a step, and then rounds of as many questions as there are steps."""
    rows = trial.rows()

    def anywhere(among: list[Row], count: int) -> list[Row]:
        weights = [row["end"] - row["start"] for row in among]
        return list(map(trial.mark, trial.chance.choices(among, weights, k=count)))

    steps = sorted({row["step"] for row in rows})
    trial.learn([anywhere([r for r in rows if r["step"] == step], 1)[0] for step in steps])
    for _ in range(ROUNDS):
        trial.answer(anywhere(rows, len(steps)) if at_random else trial.questions(len(steps)))


WAYS: dict[str, Callable[[Trial], None]] = {
    "marks": marked(None),
    "three-marked": marked(3),
    "transcripts": transcripts,
    "answers": answers,
    "random-answers": lambda trial: answers(trial, at_random=True),
    "outline": outline,
    "outline-1-answer": lambda trial: outline(trial, 1),
    "outline-3-answers": lambda trial: outline(trial, 3),
    "one-labelled": labelled(1),
    "three-labelled": labelled(3),
}


def ranking(guesses: list[tuple[float, float, float]]) -> float:
    """The AUC: how often a guess that is over half right is surer than one that is not."""
    good = [confidence for _, confidence, right in guesses if right > 0.5]
    bad = [confidence for _, confidence, right in guesses if right <= 0.5]
    pairs = [(a > b) + (a == b) / 2 for a in good for b in bad]
    return fmean(pairs) if pairs else 1


def calibration_error(guesses: list[tuple[float, float, float]]) -> float:
    """The gap between confidence and the share that is right, in five bins, weighted by time."""
    gaps = [0.0] * 5
    for seconds, confidence, right in guesses:
        gaps[min(int(5 * confidence), 4)] += seconds * (confidence - right)
    return sum(map(abs, gaps)) / sum(seconds for seconds, _, _ in guesses)


def measure(tool: Tool, data: Path, way: str, group: DataSet, seed: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(tool, group.inputs(data), read_truth(group.labels(data)), seed, Path(folder))
        WAYS[way](trial)
        guesses = list(trial.guesses())
        return [trial.mof(), ranking(guesses), calibration_error(guesses)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("ways", nargs="*", metavar="|".join(WAYS), default=list(WAYS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--others", action="store_true", help="the other labelled sets")
    given = parser.parse_args()
    tool, sets = Tool(given.cli, given.threads), OTHERS if given.others else MAIN

    def row(way: str) -> list[str]:
        means = []
        for groups in sets.values():
            runs = [
                measure(tool, given.data, way, group, seed)
                for group in groups
                for seed in range(given.seeds)
            ]
            means.append(list(map(fmean, zip(*runs, strict=True))))
        mof, auc, error = map(fmean, zip(*means, strict=True))
        cells = [f"{each[0]:.1f}" for each in means]
        return [way, *cells, f"**{mof:.1f}**", f"{auc:.2f}", f"{error:.2f}"]

    header = ["the user gives", *sets, "mean", "confidence: AUC", "calibration error"]
    print_table(header, map(row, given.ways))


if __name__ == "__main__":
    main()
