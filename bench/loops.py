"""How often a loop's count is right, in real recordings that are spliced to have one.

In each group, a run of steps is made to repeat. The footage of its repetitions is:

  own     the recording's own at another pace, 1 to 5 times in all
  other   another recording's, moved to this one's mean, 1 to 5 times in all
  parts   successive quarters of the recording's own segments, 3 or 4 times. No moment comes twice.
          The task is cut down to its longest steps, so the loop fills most of it, as stitches do.
  none    nothing is spliced, and the table has the number of loops found

A count is that of the found loop which covers most of the true one's time; without a loop it is 1.
"""

import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import COOKING, SETS, DataSet, Tool, argument_parser, print_table, write_rows
from words import Row, Truth, read_truth

MOST = 5
PACE = 1.25
TABLES = {name: groups for name, groups in SETS.items() if groups[0].rate} | {"cooking": COOKING}
Piece = tuple[str, NDArray[np.float32]]  # a step and its rows


def read_pieces(data: Path, group: DataSet) -> dict[str, list[Piece]]:
    files = {path.stem: path for path in (data / group.folder / "recordings").iterdir()}
    pieces = {}
    for name, rows in read_truth(group.labels(data)).items():
        path = files[name]
        table = (np.load(path) if path.suffix == ".npy" else np.loadtxt(path)).astype(np.float32)
        cuts = [[round(row[end] * (group.rate or 1)) for end in ("start", "end")] for row in rows]
        cut = [(row["step"], table[a:b]) for row, (a, b) in zip(rows, cuts, strict=True)]
        pieces[name] = [piece for piece in cut if len(piece[1])]
    return pieces


def runs_of(pieces: list[Piece], size: int) -> dict[tuple[str, ...], slice]:
    """Each run of steps that are done only there, with the pause after it."""
    at = [i for i, (step, _) in enumerate(pieces) if step != "background"]
    times = Counter(step for step, _ in pieces)
    runs = {
        tuple(pieces[i][0] for i in at[first : first + size]): slice(at[first], at[first + size])
        for first in range(1, len(at) - size)
    }
    return {run: place for run, place in runs.items() if all(times[step] == 1 for step in run)}


def at_another_pace(rows: NDArray[np.float32], chance: random.Random) -> NDArray[np.float32]:
    count = max(1, round(len(rows) * PACE ** chance.uniform(-1, 1)))
    return rows[((np.arange(count) + chance.random()) * len(rows) / count).astype(int)]


@dataclass
class Spliced:
    """Recordings in a folder, with what is true of them."""

    folder: Path
    rate: float
    truth: Truth
    run: tuple[str, ...]
    counts: dict[str, int]

    def add(self, name: str, pieces: list[Piece]) -> None:
        np.save(self.folder / f"{name}.npy", np.concatenate([rows for _, rows in pieces]))
        ends = np.cumsum([0, *(len(rows) for _, rows in pieces)]) / self.rate
        self.truth[name] = [
            {"recording": name, "start": ends[i], "end": ends[i + 1], "step": step}
            for i, (step, _) in enumerate(pieces)
        ]


def splice(
    pieces: dict[str, list[Piece]], rate: float, size: int, seed: int, borrow: bool, folder: Path
) -> Spliced | None:
    """Only the recordings that have the run are kept. None when they are fewer than four."""
    chance = random.Random(seed)
    runs = {name: runs_of(each, size) for name, each in pieces.items()}
    common = Counter(run for each in runs.values() for run in each).most_common()
    usable = [run for run, count in common if count >= max(4, 0.8 * common[0][1])]
    if not usable:
        return None
    run = chance.choice(usable)
    names = [name for name in pieces if run in runs[name]][:16]
    means = {name: np.concatenate([rows for _, rows in pieces[name]]).mean(0) for name in names}
    folder.mkdir()
    spliced = Spliced(folder, rate, {}, run, {name: chance.randint(1, MOST) for name in names})
    for name in names:
        end = runs[name][run].stop
        further = []
        for _ in range(spliced.counts[name] - 1):
            source = chance.choice(names) if borrow else name
            further += [
                (step, at_another_pace(rows, chance) + (means[name] - means[source]))
                for step, rows in pieces[source][runs[source][run]]
            ]
        spliced.add(name, pieces[name][:end] + further + pieces[name][end:])
    return spliced


def splice_parts(
    pieces: dict[str, list[Piece]], rate: float, size: int, seed: int, folder: Path
) -> Spliced | None:
    """One step comes before the loop, and two after it."""
    chance = random.Random(seed)
    rows = Counter[str]()
    for each in pieces.values():
        rows.update({step: len(own) for step, own in each if step != "background"})
    steps = [step for step, _ in rows.most_common(size + 3)]
    chance.shuffle(steps)
    folder.mkdir()
    spliced = Spliced(folder, rate, {}, tuple(steps[1:-2]), {})
    for name, each in list(pieces.items())[:16]:
        longest = dict(sorted(each, key=lambda piece: len(piece[1])))
        if all(len(longest.get(step, ())) >= 16 for step in steps):
            count = spliced.counts[name] = chance.choice([3, 4])
            order = [(step, part) for part in range(count) for step in spliced.run]
            order = [(steps[0], 1), *order, (steps[-2], 1), (steps[-1], 1)]
            spliced.add(name, [(step, np.array_split(longest[step], 4)[i]) for step, i in order])
    return spliced if len(spliced.counts) >= 4 and len(spliced.run) == size else None


def found_counts(result: dict[str, Any], spliced: Spliced) -> dict[str, int]:
    def covered(loop: int) -> float:
        return sum(
            max(0, min(end, row["end"]) - max(start, row["start"]))
            for each in result["loop_counts"]
            for start, end in each["repetitions"][loop]
            for row in spliced.truth[each["recording"]]
            if row["step"] in spliced.run
        )

    counts = dict.fromkeys(spliced.counts, 1)
    if result["loops"]:
        loop = max(range(len(result["loops"])), key=covered)
        counts |= {each["recording"]: each["counts"][loop] for each in result["loop_counts"]}
    return counts


def share_right(tool: Tool, spliced: Spliced, way: str, seed: int) -> float:
    """Of the recordings without labels. Those with labels are the first that repeat the loop."""
    rows: list[Row] = [row for each in spliced.truth.values() for row in each]
    if way == "commonest count":
        return Counter(spliced.counts.values()).most_common(1)[0][1] / len(spliced.counts)
    if way == "all labelled":
        labels = write_rows(spliced.folder.parent / "labels.csv", rows)
        counts = found_counts(tool.run("graph", labels).output, spliced)
        return fmean(counts[name] == count for name, count in spliced.counts.items())
    ranked = sorted(spliced.counts, key=lambda name: spliced.counts[name] == 1)
    told = ranked[: {"one labelled": 1, "three labelled": 3}.get(way, 0)]
    flags: list[object] = ["--rate", spliced.rate, "--seed", seed, "--force"]
    if told:
        given = [row for row in rows if row["recording"] in told]
        flags += ["--labels", write_rows(spliced.folder.parent / "labels.csv", given)]
    elif way != "no labels, no K":
        flags += ["--steps", len({row["step"] for row in rows})]
        flags += ["--method", "asot"] if way == "ASOT" else []
    result = tool.run("learn", spliced.folder, "-o", spliced.folder.parent / way, *flags).output
    counts = found_counts(result, spliced)
    return fmean(counts[name] == spliced.counts[name] for name in ranked[len(told) :])


def loops_found(tool: Tool, data: Path, groups: list[DataSet]) -> list[str]:
    labelled, unlabelled = [], []
    for group in groups:
        labelled.append(tool.run("graph", group.labels(data)).output)
        with tempfile.TemporaryDirectory() as folder:
            flags = ["-o", folder, "--steps", group.steps(data)]
            unlabelled.append(tool.run("learn", *group.inputs(data), *flags).output)
    return [", ".join(str(len(each["loops"])) for each in way) for way in (labelled, unlabelled)]


WAYS = [
    "commonest count",
    "ASOT",
    "no labels",
    "no labels, no K",
    "one labelled",
    "three labelled",
    "all labelled",
]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[2, 3], help="steps in the loop")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--footage", choices=["own", "other", "parts", "none"], default="own")
    given = parser.parse_args()
    tool = Tool(given.cli, given.threads)

    if given.footage == "none":
        found = ([name, *loops_found(tool, given.data, TABLES[name])] for name in given.sets)
        print_table(["loops in each group", "in its labels", "without labels"], found)
        return

    def measure(group: DataSet, size: int, seed: int) -> list[float] | None:
        with tempfile.TemporaryDirectory() as folder:
            pieces, inner = read_pieces(given.data, group), Path(folder) / "recordings"
            spliced = (
                splice_parts(pieces, group.rate or 1, size, seed, inner)
                if given.footage == "parts"
                else splice(pieces, group.rate or 1, size, seed, given.footage == "other", inner)
            )
            if not spliced:
                return None
            return [100 * share_right(tool, spliced, way, seed) for way in given.ways]

    means = {}
    for name in given.sets:
        groups = TABLES[name]
        trials = [
            measure(groups[(seed * len(given.sizes) + i) % len(groups)], size, seed)
            for seed in range(given.seeds)
            for i, size in enumerate(given.sizes)
        ]
        if any(trials):
            means[name] = list(map(fmean, zip(*filter(None, trials), strict=True)))
    means["mean"] = list(map(fmean, zip(*means.values(), strict=True)))
    rows = ([name, *(f"{share:.0f}" for share in each)] for name, each in means.items())
    print_table(["counts right, %", *given.ways], rows)


if __name__ == "__main__":
    main()
