"""The CPU time and peak memory of `learn` as recordings grow in number and in length.

The recordings are made up: steps with looks of their own, in any order, under noise.
"""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from common import Tool, argument_parser, print_table, usage_of


@dataclass(frozen=True)
class Size:
    recordings: int = 20
    rows: int = 1000
    columns: int = 128
    steps: int = 10


BASE = Size()
SIZES = [BASE, replace(BASE, recordings=200), replace(BASE, rows=10000)]
CROSSTASK = Size(2750, 280, 3200, 18)
DISTINCT = 200  # further recordings are links to these, which spares the disk


def write_recordings(folder: Path, size: Size) -> None:
    random = np.random.default_rng(0)
    looks = random.standard_normal((size.steps, size.columns), np.float32)
    folder.mkdir()
    for index in range(size.recordings):
        path = folder / f"{index}.npy"
        if index >= DISTINCT:
            path.hardlink_to(folder / f"{index % DISTINCT}.npy")
            continue
        ends = np.cumsum(random.uniform(0.5, 1.5, size.steps))
        turn = np.searchsorted(ends / ends[-1], np.arange(size.rows) / size.rows)
        noise = random.standard_normal((size.rows, size.columns), np.float32)
        np.save(path, (looks[random.permutation(size.steps)[turn]] + 2 * noise).astype(np.float16))


def measure(tool: Tool, size: Size) -> tuple[float, float]:
    """CPU seconds, and megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "recordings"
        write_recordings(folder, size)
        command = tool.command("learn", folder, "-o", Path(scratch) / "out", "--steps", size.steps)
        seconds, peak = usage_of(command)
        return seconds, peak / 2**20


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--crosstask", action="store_true", help="add a set of CrossTask's size")
    arguments = parser.parse_args()
    tool = Tool(arguments.cli, arguments.threads)
    costs = {size: measure(tool, size) for size in SIZES + [CROSSTASK] * arguments.crosstask}
    base_seconds, base_megabytes = costs[BASE]
    print_table(
        ["recordings", "rows", "columns", "steps", "CPU seconds", "peak MB"],
        (
            [
                *vars(size).values(),
                f"{seconds:.2f} ({seconds / base_seconds:.1f}x)",
                f"{megabytes:.0f} ({megabytes / base_megabytes:.1f}x)",
            ]
            for size, (seconds, megabytes) in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
