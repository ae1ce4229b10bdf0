"""Whether the default method's steps and verdicts can be trusted, in five short tables."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import linear_sum_assignment

from common import SETS, Tool, argument_parser, print_table, read_rows, write_rows

Array = NDArray[Any]
Rows = list[dict[str, str]]


@dataclass(frozen=True)
class Bench:
    tool: Tool
    data: Path
    scratch: Path

    def learn(self, *arguments: object) -> tuple[Any, Rows]:
        """The assessment, and the segments."""
        out = self.scratch / "procedure"
        quality = self.tool.run("learn", *arguments, "-o", out, "--force").output["quality"]
        return quality, read_rows(out / "segments.csv")

    def learn_tables(self, tables: Sequence[Array], steps: int) -> tuple[Any, list[Array]]:
        """The assessment, and each row's step, with "" for background."""
        with tempfile.TemporaryDirectory() as folder:
            for index, table in enumerate(tables):
                np.save(Path(folder) / f"{index}.npy", table)
            quality, segments = self.learn(folder, "--steps", steps)
        found = [np.full(len(table), "", object) for table in tables]
        for row in segments:
            start, end = round(float(row["start"])), round(float(row["end"]))
            found[int(row["recording"])][start:end] = row["step"]
        return quality, found

    def tables(self, videos: str) -> list[Array]:
        out = self.scratch / videos
        if not out.exists():
            self.tool.run("features", self.data / "videos" / videos / "recordings", "-o", out)
        return [np.load(path) for path in sorted(out.glob("*.npy"))]


def match(seconds: Array) -> Array:
    """For each row of a table of overlaps, the column that it means, or -1."""
    meaning = np.full(len(seconds), -1)
    rows, columns = linear_sum_assignment(-seconds)
    meaning[rows] = columns
    return meaning


def agreement(first: Sequence[Array], second: Sequence[Array]) -> float:
    """The share of rows that have the same step, once steps are matched."""
    a, b = (np.unique(np.concatenate(each), return_inverse=True)[1] for each in (first, second))
    counts = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(counts, (a, b), 1)
    return float(np.mean(match(counts)[a] == b))


def ranking(found: Rows, truth: Rows) -> float:
    """How often a segment that is mostly right has more confidence than one that is not."""
    names = sorted({row["step"] for row in truth})
    seconds = np.zeros((len(found), len(names)))
    for index, ours in enumerate(found):
        for theirs in (row for row in truth if row["recording"] == ours["recording"]):
            start = max(float(ours["start"]), float(theirs["start"]))
            end = min(float(ours["end"]), float(theirs["end"]))
            seconds[index, names.index(theirs["step"])] += max(0, end - start)
    step = np.unique([row["step"] for row in found], return_inverse=True)[1]
    meaning = match(np.array([seconds[step == k].sum(0) for k in range(step.max() + 1)]))[step]
    right = (meaning >= 0) & (seconds[range(len(found)), meaning] > seconds.sum(1) / 2)
    confidence = np.array([float(row["confidence"]) for row in found])
    pairs = np.sign(confidence[right][:, None] - confidence[~right])
    return float(pairs.mean() + 1) / 2 if pairs.size else float("nan")


def verdict(quality: dict[str, Any]) -> list[str]:
    shares = [f"{100 * quality[name]:.0f}" for name in ("accuracy", "chance")]
    return [*shares, "yes" if quality["reliable"] else "no"]


def verdicts(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        for name, (group, *_) in SETS.items():
            steps, truth = group.steps(bench.data), read_rows(group.labels(bench.data))
            quality, found = bench.learn(*group.inputs(bench.data), "--steps", steps)
            yield [name, *verdict(quality), f"{ranking(found, truth):.2f}"]

    print_table(["set", "accuracy", "chance", "reliable", "confidence AUC"], rows())


def noise(bench: Bench) -> None:
    random, tries = np.random.default_rng(0), 5

    def row(count: int, columns: int, blur: int) -> list[object]:
        warned = 0
        for _ in range(tries):
            white = random.standard_normal((count, 240, columns))
            smooth = gaussian_filter1d(white, blur, 1) if blur else white.cumsum(1)
            warned += not bench.learn_tables(list(smooth), 5)[0]["reliable"]
        return [count, columns, f"blur of {blur} rows" if blur else "walk", f"{warned} of {tries}"]

    cases = (10, 64, 8), (6, 16, 4), (20, 256, 15), (8, 32, 0), (4, 6, 8)
    print_table(["recordings", "columns", "noise", "warned"], (row(*case) for case in cases))


def splices(bench: Bench) -> None:
    washes, random = bench.tables("handwash"), np.random.default_rng(0)
    plain = bench.learn_tables(washes, 7)[1]

    def row(source: str, count: int) -> list[object]:
        tables, foreign = list(washes), [np.zeros(len(wash), bool) for wash in washes]
        for i, other in enumerate(bench.tables(source)[:count]):
            at, clip = int(random.integers(len(washes[i]))), other[:40]
            tables[i] = np.insert(washes[i], at, clip, 0)
            foreign[i] = np.insert(foreign[i], at, [True] * len(clip))
        found = bench.learn_tables(tables, 7)[1]
        caught = np.mean(np.concatenate(found)[np.concatenate(foreign)] == "")
        rest = [steps[~flags] for steps, flags in zip(found, foreign, strict=True)]
        return [source, count, f"{100 * caught:.0f}", f"{100 * agreement(rest, plain):.0f}"]

    cases = ("golf", 1), ("golf", 6), ("robot-can", 2), ("robot-can", 6)
    header = ["spliced in", "washes", "% of it background", "% of the rest unchanged"]
    print_table(header, (row(*case) for case in cases))


def uneven_pace(rows: int, random: np.random.Generator) -> Array:
    """The rows to play: a third at 2.5 times the speed, and two long pauses."""
    time, start = np.ones(rows), random.integers(rows * 2 // 3)
    time[start : start + rows // 3] = 0.4
    time[random.integers(rows, size=2)] = 0.4 * rows, 0.2 * rows
    return np.asarray(np.searchsorted(time.cumsum(), np.arange(0.5, time.sum() - 0.5)))


def pauses(bench: Bench) -> None:
    random = np.random.default_rng(0)

    def row(name: str, steps: int) -> list[str]:
        tables = bench.tables(name)
        paces = [uneven_pace(len(table), random) for table in tables]
        plain = bench.learn_tables(tables, steps)[1]
        found = bench.learn_tables([t[p] for t, p in zip(tables, paces, strict=True)], steps)[1]
        wanted = [each[pace] for each, pace in zip(plain, paces, strict=True)]
        clock = [np.arange(len(pace)) * steps // len(pace) for pace in paces]
        return [name, *(f"{100 * agreement(each, wanted):.0f}" for each in (found, clock))]

    cases = ("robot-can", 4), ("robot-coffee", 4), ("handwash", 7)
    print_table(["set", "% unchanged", "equal split"], (row(*case) for case in cases))


def labels(bench: Bench) -> None:
    """MoF by name on the last third of the recordings, which never have labels."""

    def row(name: str) -> list[str]:
        group = SETS[name][0]
        truth, inputs = read_rows(group.labels(bench.data)), group.inputs(bench.data)
        names = sorted({row["recording"] for row in truth})
        taught = names[: len(names) * 2 // 3]
        rest = [row for row in truth if row["recording"] not in taught]

        def mof(given: Rows) -> float:
            path = write_rows(bench.scratch / "given.csv", given)
            bench.learn(*inputs, "--steps", group.steps(bench.data), "--labels", path)
            held_out = write_rows(bench.scratch / "rest.csv", rest)
            found = bench.scratch / "procedure/segments.csv"
            return bench.tool.score(found, held_out, "--by-name").mof

        def middle(row: dict[str, str]) -> dict[str, str]:
            start, end = float(row["start"]), float(row["end"])
            return row | {"start": str((2 * start + end) / 3), "end": str((start + 2 * end) / 3)}

        ones = [[row for row in truth if row["recording"] == one] for one in taught[:2]]
        partly = fmean(mof([middle(row) for row in one]) for one in ones)
        all_taught = mof([row for row in truth if row["recording"] in taught])
        return [name, *(f"{value:.0f}" for value in (partly, fmean(map(mof, ones)), all_taught))]

    header = ["set", "middle thirds of one", "one recording", "two thirds of the recordings"]
    print_table(header, map(row, SETS))


TABLES: dict[str, Callable[[Bench], None]] = {
    table.__name__: table for table in (verdicts, noise, splices, pauses, labels)
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"there is no table {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Tool(arguments.cli, arguments.threads), arguments.data, Path(scratch))
        for name in arguments.tables or TABLES:
            TABLES[name](bench)


if __name__ == "__main__":
    main()
