"""Two single-threaded MPI ranks against one process, on a whole `features` with an empty cache."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from timing import Bench, Row

# About 700 samples, so that starting MPI and loading the model are a small part, as in real use.
VIDEOS, RATE = "videos/robot-can/recordings", 4


def features(bench: Bench, launcher: list[str]) -> float:
    cache = bench.scratch / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    flags = "-o", bench.scratch / "features", "--fps", RATE, "--cache", cache
    command = replace(bench.tool, threads=1).command("features", bench.data / VIDEOS, *flags)
    run = partial(subprocess.run, launcher + command, stdout=subprocess.DEVNULL, check=True)
    return replace(bench, cpu_time=False).time(run)


def rows(bench: Bench) -> Iterator[Row]:
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    two = ["mpirun", *as_root, "--use-hwthread-cpus", "--bind-to", "none", "-n", "2"]
    yield Row(
        "`features` on two single-threaded ranks",
        "one process",
        partial(features, bench, two),
        partial(features, bench, []),
        target=1.8,
        rounds=2,
    )
