"""Measures `check`, `align`, `find` and `--cycles` on real recordings that were held out.

Rows of a video's features are stills, so a cut or a swap is made on its table. What depends on the
pixels (slowing, re-encoding, joining, single frames) is made with FFmpeg.
"""

import argparse
import json
import random
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import ROOT, Tool, argument_parser, print_table, read_rows

Rows = NDArray[np.int64]
ORDER_KINDS = ("skipped", "out-of-order")


@dataclass(frozen=True)
class Case:
    folder: str
    steps: int
    folds: Sequence[tuple[slice | list[int], slice]]  # learned from, and held out
    rate: float | None = None  # of feature tables


def thirds(count: int) -> list[tuple[slice | list[int], slice]]:
    return [([i for i in range(count) if i % 3 != k], slice(k, None, 3)) for k in range(3)]


CASES = {
    "robot-can": Case("videos/robot-can", 4, thirds(12)),
    # Neighbouring washes share footage, so one is left between the two sides.
    "handwash": Case("videos/handwash", 7, [(slice(3), slice(4, 6)), (slice(3, 6), slice(2))]),
    "weizmann": Case("features/weizmann", 10, thirds(9), 25),
}
GOLF = Case("videos/golf", 5, thirds(42))


@dataclass(frozen=True)
class Fold:
    procedure: Path
    held_out: list[Path]
    rate: float


@dataclass(frozen=True)
class Bench:
    tool: Tool
    data: Path
    work: Path
    seeds: int

    def originals(self, case: Case) -> list[Path]:
        return sorted((self.data / case.folder / "recordings").iterdir())

    def tables(self, case: Case) -> tuple[list[Path], float]:
        if case.rate:
            return self.originals(case), case.rate
        folder = self.work / case.folder
        made = self.tool.run("features", *self.originals(case), "-o", folder).output
        return sorted(folder.glob("*.npy")), made["rate"]

    def folds(self, case: Case, videos: bool = False, once: bool = False) -> Iterator[Fold]:
        """Every fold with every seed, or each once with a seed of its own."""
        files, rate = self.tables(case)
        files = self.originals(case) if videos else files
        for seed in range(self.seeds):
            for number, (learned, held) in enumerate(case.folds):
                if once and number % self.seeds != seed:
                    continue
                inputs = (
                    files[learned] if isinstance(learned, slice) else [files[i] for i in learned]
                )
                procedure = self.work / f"{Path(case.folder).name}-{number}-{seed}-{videos}"
                flags = ["--fps" if videos else "--rate", rate, "--seed", seed, "--force"]
                self.tool.run("learn", *inputs, "-o", procedure, "--steps", case.steps, *flags)
                yield Fold(procedure, files[held], rate)

    def steps_of(self, fold: Fold, table: Path) -> list[tuple[str, Rows]]:
        """The runs of rows that `segment` gives each step, with the gaps left to their left."""
        found = self.tool.run("segment", fold.procedure, table).output["segments"]
        starts = [0, *(round(each["start"] * fold.rate) for each in found[1:]), len(np.load(table))]
        return [(s["step"], np.arange(*at)) for s, at in zip(found, pairwise(starts), strict=True)]

    def save(self, name: str, rows: NDArray[Any]) -> Path:
        path = self.work / "edited" / f"{name}.npy"
        path.parent.mkdir(exist_ok=True)
        np.save(path, rows)
        return path

    def verdicts(self, fold: Fold, files: Sequence[Path]) -> list[dict[str, Any]]:
        checked = self.tool.run("check", fold.procedure, *files).output["recordings"]
        by_name = {each["recording"]: each for each in checked}
        return [by_name[file.stem] for file in files]

    def findings(self, fold: Fold, files: Sequence[Path]) -> list[list[dict[str, Any]]]:
        return [verdict["deviations"] for verdict in self.verdicts(fold, files)]


def share(hits: Sequence[bool]) -> str:
    return f"{100 * fmean(hits):.0f}% of {len(hits)}" if hits else "-"


def order_findings(deviations: list[dict[str, Any]]) -> set[tuple[str, str]]:
    return {(each["kind"], each["step"]) for each in deviations if each["kind"] in ORDER_KINDS}


def edits(
    runs: list[tuple[str, Rows]], graph: dict[str, Any]
) -> Iterator[tuple[str, set[str], Rows]]:
    """Each faulty version of a recording: its kind, the steps to blame, and its rows."""
    names = [name for name, _ in runs]

    def joined(order: Sequence[int]) -> Rows:
        return np.concatenate([runs[i][1] for i in order])

    places = list(range(len(runs)))
    for step in graph["steps"]:
        name = step["name"]
        if name in names and not step["optional"] and len(set(names)) > 1:
            yield "skipped", {name}, joined([i for i in places if names[i] != name])
    for before, after in graph["edges"]:
        if names.count(before) == names.count(after) == 1:
            a, b = names.index(before), names.index(after)
            if a < b:
                yield (
                    "out-of-order",
                    {before, after},
                    joined([{a: b, b: a}.get(i, i) for i in places]),
                )


def check_row(bench: Bench, name: str) -> list[str]:
    hits: dict[str, list[bool]] = {}
    for fold in bench.folds(CASES[name]):
        graph = json.loads((fold.procedure / "procedure.json").read_text())
        files: list[Path] = []
        wanted = []
        for table in fold.held_out:
            rows, runs = np.load(table), bench.steps_of(fold, table)
            versions = [(kind, steps, rows[order]) for kind, steps, order in edits(runs, graph)]
            versions.append(("untouched", set(), rows))
            middle = len(runs) // 2
            step, own = runs[middle]
            slowed = [np.repeat(run, 4 if run is own else 1) for _, run in runs]
            versions.append(("too-long", {step}, rows[np.concatenate(slowed)]))
            versions.append(("repeated", {runs[1][0]}, np.concatenate([rows, rows[runs[1][1]]])))
            if not CASES[name].rate:
                foreign = np.load(bench.tables(GOLF)[0][len(files) % 42])
                foreign = foreign[: len(rows) // len(runs)]
                versions.append(("unknown", set(), np.insert(rows, own[0], foreign, axis=0)))
            for kind, steps, version in versions:
                files.append(bench.save(str(len(files)), version))
                wanted.append((kind, steps))
        for (kind, steps), verdict in zip(wanted, bench.verdicts(fold, files), strict=True):
            found = verdict["deviations"]
            if kind == "untouched":
                hits.setdefault("order", []).append(bool(order_findings(found)))
                hits.setdefault("any", []).append(bool(found))
            else:
                for column, said in ((kind, found), (f"{kind}?", found + verdict["unsure"])):
                    right = (d["kind"] == kind and (not steps or d["step"] in steps) for d in said)
                    hits.setdefault(column, []).append(any(right))
    columns = (*ORDER_KINDS, "order", "any", "repeated", "too-long", "unknown")
    cells = [share(hits.get(column, [])) for column in columns]
    for i, column in enumerate(columns):
        cells[i] += f" ({100 * fmean(hits[f'{column}?']):.0f}%)" if f"{column}?" in hits else ""
    return [name, *cells]


def check(bench: Bench) -> None:
    header = ["set", "cut found", "swap found", "untouched: skipped or out of order"]
    header += [
        "untouched: any finding",
        "repeat found",
        "4 times slower found",
        "other footage found",
    ]
    print_table(header, (check_row(bench, name) for name in CASES))


def ffmpeg(*arguments: object, output: Path) -> Path:
    """Makes the file unless it is there, so that its features stay in the cache."""
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        aside = output.with_stem("partial")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments), aside], check=True)
        aside.rename(output)
    return output


def steadiness(bench: Bench) -> None:
    def row(name: str) -> list[str]:
        fold = next(bench.folds(CASES[name], videos=True))
        before = [order_findings(found) for found in bench.findings(fold, fold.held_out)]
        cells = [name]
        for change, flags in (("slower", ["-vf", "setpts=PTS/0.8"]), ("coarse", ["-crf", "30"])):
            copies = [
                ffmpeg("-i", video, *flags, "-preset", "veryfast", output=folder / video.name)
                for video in fold.held_out
                for folder in [bench.work / change]
            ]
            after = map(order_findings, bench.findings(fold, copies))
            cells.append(share([a == b for a, b in zip(before, after, strict=True)]))
        return cells

    header = ["set", "same findings, 20% slower", "same findings, re-encoded"]
    print_table(header, map(row, ("robot-can", "handwash")))


def align(bench: Bench) -> None:
    events = {
        row.pop("recording"): np.array(list(row.values()), float)
        for row in read_rows(bench.data / GOLF.folder / "events.csv")
    }
    tables, rate = bench.tables(GOLF)
    procedure = next(bench.folds(GOLF)).procedure
    ours, even = [], []
    for a, b in pairwise(tables):
        pairs = np.array(bench.tool.run("align", procedure, a, b).output["pairs"], float)
        stretch = len(np.load(b, "r")) / len(np.load(a, "r"))
        ours += list(abs(np.interp(events[a.stem], *pairs.T) - events[b.stem]) <= 0.1)
        even += list(abs(events[a.stem] * stretch - events[b.stem]) <= 0.1)
    print_table(["golf events within 0.1 s", "even stretching"], [[share(ours), share(even)]])

    def row(name: str) -> list[str]:
        fold = next(bench.folds(CASES[name]))
        swapped, lacking, kept = [], [], []
        for a, b in pairwise(fold.held_out):
            own, runs = bench.steps_of(fold, a), bench.steps_of(fold, b)
            step_a = np.concatenate([[step] * len(rows) for step, rows in own])
            for i in range(len(runs) - 1):
                for order in ([runs[i + 1], runs[i]], [runs[i + 1]]):
                    parts = [*runs[:i], *order, *runs[i + 2 :]]
                    edited = bench.save("b", np.load(b)[np.concatenate([r for _, r in parts])])
                    pairs = bench.tool.run("align", fold.procedure, a, edited).output["pairs"]
                    step_b = np.concatenate([[step] * len(rows) for step, rows in parts])
                    for step, (_, time) in zip(step_a, pairs, strict=True):
                        partner = time and step_b[min(int(time * fold.rate), len(step_b) - 1)]
                        if len(order) == 1 and step == runs[i][0]:
                            lacking.append(time is None)
                        elif len(order) == 2 and step in (runs[i][0], runs[i + 1][0]):
                            swapped.append(partner == step)
                        else:
                            kept.append(partner == step)
        return [name, *(f"{100 * fmean(hits):.0f}%" for hits in (kept, swapped, lacking))]

    header = ["set", "partner in the same step", "the same, in swapped steps", "null in a cut step"]
    print_table(header, map(row, CASES))


def find(bench: Bench) -> None:
    phases: dict[str, list[dict[str, str]]] = {}
    for label in read_rows(bench.data / GOLF.folder / "labels.csv"):
        phases.setdefault(label["recording"], []).append(label)

    def phase(recording: str, time: float) -> str:
        return [row["step"] for row in phases[recording] if float(row["start"]) <= time][-1]

    tables, rate = bench.tables(GOLF)
    hits: dict[tuple[str, str], list[bool]] = {}
    for fold in bench.folds(GOLF, once=True):
        known = {table.stem: np.load(table) for table in tables if table not in fold.held_out}
        places = [
            (name, (i + 0.5) / rate) for name, rows in known.items() for i in range(len(rows))
        ]
        plain = np.concatenate(list(known.values())).astype(np.float32)
        plain /= np.linalg.norm(plain, axis=1, keepdims=True)
        for table in fold.held_out:
            rows = np.load(table)
            middles = [(float(p["start"]) + float(p["end"])) / 2 for p in phases[table.stem]]
            queries = [("each phase's middle", int(time * rate)) for time in middles]
            queries += [("evenly in time", int((i + 0.5) * len(rows) / 6)) for i in range(6)]
            for drawn, i in queries:
                i = min(i, len(rows) - 1)
                truth = phase(table.stem, (i + 0.5) / rate)
                still = bench.save("still", rows[i : i + 1])
                for how, query in (("still", still), ("moment", f"{table}@{(i + 0.5) / rate}")):
                    best = bench.tool.run("find", fold.procedure, query).output["matches"][0]
                    right = phase(best["recording"], best["time"]) == truth
                    hits.setdefault((drawn, how), []).append(right)
                nearest = places[int(np.argmax(plain @ rows[i]))]
                hits.setdefault((drawn, "plain"), []).append(phase(*nearest) == truth)
    print_table(
        ["golf frames", "right phase, one frame", "with its motion", "nearest plain features"],
        (
            [drawn, *(share(hits[drawn, how]) for how in ("still", "moment", "plain"))]
            for drawn in ("evenly in time", "each phase's middle")
        ),
    )


def join_runs(bench: Bench, runs: Sequence[Path]) -> tuple[Path, list[tuple[float, float]]]:
    """One video of the runs: each rests on its last frame, then fades into the next one's first."""
    fade, chance = 0.5, random.Random(1)
    graph, spans, at, last = [], [], 0.0, "v0"
    for i, run in enumerate(runs):
        probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0"]
        length = float(subprocess.check_output([*probe, str(run)]))
        lead, rest = fade + chance.uniform(0, 1), fade + chance.uniform(0.5, 4)
        pad = f"start_mode=clone:start_duration={lead}:stop_mode=clone:stop_duration={rest}"
        graph.append(f"[{i}]scale=320:240,fps=30,tpad={pad}[v{i}]")
        if i:
            graph.append(f"[{last}][v{i}]xfade=duration={fade}:offset={at}[j{i}]")
            last = f"j{i}"
        spans.append((at + lead, at + lead + length))
        at += lead + length + rest - fade - 0.1
    inputs = [word for run in runs for word in ("-i", run)]
    graph.append(f"[{last}]noise=alls=4:allf=t,format=yuv420p")
    flags = ["-filter_complex", ";".join(graph), "-preset", "veryfast"]
    return ffmpeg(*inputs, *flags, output=bench.work / "shift.mp4"), spans


def cycles(bench: Bench) -> None:
    video, spans = join_runs(bench, bench.originals(CASES["robot-can"]))
    procedure = bench.work / "shift"

    def row(name: str, result: dict[str, Any]) -> list[object]:
        found = [(each["start"], each["end"]) for each in result["time_study"]["cycles"]]
        errors = [min(max(abs(s - a), abs(e - b)) for a, b in found) for s, e in spans]
        return [name, len(found), sum(error <= 1 for error in errors), f"{max(errors):.2f} s"]

    learned = bench.tool.run("learn", video, "--cycles", "-o", procedure, "--force").output
    segmented = bench.tool.run("segment", procedure, video, "--cycles").output
    print_table(
        ["12 robot-can runs joined", "cycles", "both ends within 1 s", "worst end"],
        [row("learn", learned), row("segment", segmented)],
    )


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (check, steadiness, align, find, cycles)
}


def main() -> None:
    parser: argparse.ArgumentParser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench/review")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(Tool(given.cli, given.threads), given.data, given.work, given.seeds)
    for part in given.parts:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
