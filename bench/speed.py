"""Times stepwise beside its peers, in turns, and prints a Markdown table.

A part is a module of speed_rows/ with `def rows(bench: Bench) -> Iterator[Row]`.
"""

import importlib
import os
import platform
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from common import ROOT, Tool, argument_parser, print_table
from timing import Bench, Row, Timing, time_in_turns

PARTS = sorted(path.stem for path in (ROOT / "bench/speed_rows").glob("[!_]*.py"))
HEADER = ["work", "ours", "peer", "theirs", "ratio (least to most)", "target", "share of peak"]


def limit_threads(threads: int) -> None:
    """Before NumPy and PyTorch are imported, which is when they read these."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(threads)


def matrix_peak(bench: Bench) -> float:
    """Operations a second in the best of some large float32 products, by NumPy and PyTorch."""
    import torch

    side = 1536
    tensor = torch.rand(side, side)
    array = tensor.numpy()
    seconds = [bench.time(lambda: array @ array) for _ in range(6)]
    time.sleep(0.2)  # OpenBLAS's threads spin for a while
    seconds += [bench.time(lambda: tensor @ tensor) for _ in range(6)]
    return 2 * side**3 / min(seconds)


def processor() -> str:
    path = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", path.read_text()) if path.exists() else None
    return found[1] if found else platform.machine()


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def cells(row: Row, timing: Timing, peak: float) -> list[str]:
    ratio = median(timing.ratios)
    return [
        row.work,
        duration(timing.ours),
        row.peer,
        duration(timing.theirs),
        f"{ratio:.2f}× ({min(timing.ratios):.2f} to {max(timing.ratios):.2f})",
        f"{row.target:g}×, {'met' if ratio >= row.target else 'missed'}" if row.target else "",
        f"{row.operations / timing.ours / peak:.0%}" if row.operations else "",
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="time only rows whose work holds this text")
    parser.add_argument("--rounds", type=int, help="in place of each row's own number")
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    options = parser.parse_args()
    for part in set(options.parts) - set(PARTS):
        parser.error(f"'{part}' is not one of {', '.join(PARTS)}")
    limit_threads(options.threads)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    tool = Tool(options.cli.resolve(), options.threads)
    keep = ROOT / "build/bench"
    keep.mkdir(parents=True, exist_ok=True)
    peak = matrix_peak(Bench(tool, options.data, keep, keep, options.cpu_time))

    def lines() -> Iterator[list[str]]:
        for part in options.parts or PARTS:
            with tempfile.TemporaryDirectory() as scratch:
                bench = Bench(tool, options.data, Path(scratch), keep, options.cpu_time)
                for row in importlib.import_module(f"speed_rows.{part}").rows(bench):
                    if options.only in row.work:
                        yield cells(row, time_in_turns(row, options.rounds or row.rounds), peak)

    clock = "CPU" if options.cpu_time else "wall"
    print(f"{processor()}; threads: {options.threads}; {clock} time;", end=" ")
    print(f"float32 matrix peak: {peak / 1e9:.0f} GFLOP/s\n")
    print_table(HEADER, lines())


if __name__ == "__main__":
    main()
