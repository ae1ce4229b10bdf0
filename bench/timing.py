"""What a row of the speed bench is, and how it is timed."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from common import Tool, children_cpu_seconds

# Does the work once, and returns the seconds that one unit of it took.
Timer = Callable[[], float]


@dataclass(frozen=True)
class Row:
    """The same work done by us and by a peer. Both are warmed up before the row is yielded."""

    work: str
    peer: str
    ours: Timer
    theirs: Timer
    target: float | None = None  # for theirs / ours
    operations: float | None = None  # in one unit; a multiplication and an addition are two
    rounds: int = 5


@dataclass(frozen=True)
class Bench:
    """What a module of speed_rows/ is given."""

    tool: Tool
    data: Path
    scratch: Path  # empty at first, and removed afterwards
    keep: Path  # lasts between runs, for what is slow to prepare
    cpu_time: bool

    @property
    def threads(self) -> int:
        return self.tool.threads

    def time(self, work: Callable[[], object]) -> float:
        """The seconds that a call takes, with any program that it runs."""

        def clock() -> float:
            if self.cpu_time:
                return time.process_time() + children_cpu_seconds()
            return time.perf_counter()

        started = clock()
        work()
        return clock() - started

    def driver(self, name: str, *arguments: object) -> dict[str, Any]:
        """Runs bench/drivers/NAME.c, and returns the JSON that it prints."""
        command = [str(self.tool.path.parent / f"bench_{name}"), *map(str, arguments)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def driver_seconds(self, name: str, *arguments: object) -> float:
        """For a driver that times itself, and prints "seconds" and "cpu_seconds"."""
        return self.driver(name, *arguments)["cpu_seconds" if self.cpu_time else "seconds"]


def quickest(timers: Mapping[str, Timer]) -> tuple[str, Timer]:
    """A peer's best setting, by the better of two tries each. This also warms it up."""
    name = min(timers, key=lambda name: min(timers[name](), timers[name]()))
    return name, timers[name]


@dataclass(frozen=True)
class Timing:
    ours: float  # medians
    theirs: float
    ratios: list[float]  # theirs / ours in each round


def time_in_turns(row: Row, rounds: int) -> Timing:
    """Takes turns at going first, so that a machine that drifts favours neither side."""
    ours, theirs = [], []
    for index in range(rounds):
        if index % 2:
            theirs.append(row.theirs())
        ours.append(row.ours())
        if not index % 2:
            theirs.append(row.theirs())
    ratios = [peer / own for peer, own in zip(theirs, ours, strict=True)]
    return Timing(median(ours), median(theirs), ratios)
