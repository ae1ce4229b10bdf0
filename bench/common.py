"""What the benches share: the data sets, running the tool, scoring, and Markdown tables."""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class DataSet:
    """One folder below the data folder, with `recordings/` and `labels.csv`."""

    folder: str
    rate: float | None = None  # rows a second of feature tables; None for videos

    def labels(self, data: Path) -> Path:
        return data / self.folder / "labels.csv"

    def inputs(self, data: Path) -> list[str]:
        """The arguments that give `learn` or `segment` its recordings."""
        rate = ["--rate", str(self.rate)] if self.rate else []
        return [str(data / self.folder / "recordings"), *rate]

    def steps(self, data: Path) -> int:
        """The true K: the number of distinct names in the labels."""
        return len({row["step"] for row in read_rows(self.labels(data))})


# A set's figure is the mean over its groups.
SETS: dict[str, list[DataSet]] = {
    "salads-mid": [DataSet(f"features/salads-mid-{group}", 3) for group in (1, 2, 3)],
    "salads-eval": [DataSet(f"features/salads-eval-{group}", 5) for group in (1, 2, 3)],
    "salads-sensors": [DataSet("features/salads-sensors", 3)],
    "coffee": [DataSet("features/coffee", 15)],
    "weizmann": [DataSet("features/weizmann", 25)],
    "golf": [DataSet("videos/golf")],
    "handwash": [DataSet("videos/handwash")],
}
COOKING = [
    DataSet(f"cooking/{recipe}", 1)
    for recipe in ("cucumber-raita", "microwave-egg-sandwich", "pinwheels", "zoodles")
]


@dataclass(frozen=True)
class Score:
    """MoF, mIoU and F1@25, in per cent."""

    mof: float
    miou: float
    f1: float

    def __str__(self) -> str:
        return format(self, ".1f")

    def __format__(self, each: str) -> str:
        return " / ".join(format(value, each or ".1f") for value in (self.mof, self.miou, self.f1))


def mean_score(scores: Iterable[Score]) -> Score:
    columns = zip(*((score.mof, score.miou, score.f1) for score in scores), strict=True)
    return Score(*map(fmean, columns))


@dataclass(frozen=True)
class Result:
    output: Any  # what the command printed with --json
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Tool:
    """The command-line tool."""

    path: Path
    threads: int

    def command(self, *arguments: object) -> list[str]:
        common = ["--json", "--quiet", "--threads", str(self.threads)]
        return [str(self.path), *map(str, arguments), *common]

    def run(self, *arguments: object) -> Result:
        cpu, started = children_cpu_seconds(), time.perf_counter()
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True)
        if done.returncode not in (0, 1):
            raise SystemExit(f"{' '.join(done.args)}\n{done.stderr}")
        seconds = time.perf_counter() - started
        return Result(json.loads(done.stdout or "null"), seconds, children_cpu_seconds() - cpu)

    def score(self, predicted: Path, truth: Path, *flags: str) -> Score:
        metrics = self.run("eval", "steps", predicted, truth, *flags).output
        return Score(metrics["mof"], metrics["miou"], metrics["f1_25"])


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def usage_of(command: list[str]) -> tuple[float, int]:
    """Runs it, and returns its CPU seconds and its peak memory in bytes."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with --data, --cli and --threads."""
    os.environ.setdefault("STEPWISE_PYTHON", sys.executable)  # which reads Parquet for the tool
    os.environ.setdefault("PYTHONPATH", str(ROOT / "python"))
    parser = argparse.ArgumentParser(description=description)
    data = os.environ.get("STEPWISE_DATA")
    cli = os.environ.get("STEPWISE_CLI", ROOT / "build/dev/stepwise")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="data folder")
    parser.add_argument("--cli", type=Path, default=cli, help="the stepwise program")
    parser.add_argument("--threads", type=int, default=2)
    return parser


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is there."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
