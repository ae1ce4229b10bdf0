"""The CPU time and peak memory of `learn` and `check` as recordings and steps grow.

The recordings are made up: steps with means of their own, in any order, under noise.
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
SIZES = [
    BASE,
    replace(BASE, recordings=200),
    replace(BASE, recordings=2000),
    replace(BASE, rows=10000),
    replace(BASE, steps=100),
    replace(BASE, rows=10000, steps=100),
]
CROSSTASK = Size(2750, 280, 3200, 18)
DISTINCT = 200  # further recordings are links to these, which spares the disk


def write_recordings(folder: Path, size: Size) -> None:
    random = np.random.default_rng(0)
    means = random.standard_normal((size.steps, size.columns), np.float32)
    folder.mkdir()
    for index in range(size.recordings):
        path = folder / f"{index}.npy"
        if index >= DISTINCT:
            path.hardlink_to(folder / f"{index % DISTINCT}.npy")
            continue
        ends = np.cumsum(random.uniform(0.5, 1.5, size.steps))
        turn = np.searchsorted(ends / ends[-1], np.arange(size.rows) / size.rows)
        noise = random.standard_normal((size.rows, size.columns), np.float32)
        np.save(path, (means[random.permutation(size.steps)[turn]] + 2 * noise).astype(np.float16))


def measure(tool: Tool, size: Size) -> tuple[float, float, float]:
    """CPU seconds and megabytes of `learn`, and CPU seconds of `check` on its recordings."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, procedure = Path(scratch) / "recordings", Path(scratch) / "procedure"
        write_recordings(folder, size)
        seconds, peak = usage_of(
            tool.command("learn", folder, "-o", procedure, "--steps", size.steps)
        )
        return seconds, peak / 2**20, tool.run("check", procedure, folder).cpu_seconds


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--crosstask", action="store_true", help="add a set of CrossTask's size")
    arguments = parser.parse_args()
    tool = Tool(arguments.cli, arguments.threads)
    base = measure(tool, BASE)

    def row(size: Size) -> list[object]:
        costs = zip(base if size == BASE else measure(tool, size), base, (2, 0, 2), strict=True)
        return [*vars(size).values(), *(f"{a:.{digits}f} ({a / b:.1f}×)" for a, b, digits in costs)]

    header = [*vars(BASE), "`learn`, CPU seconds", "peak MB", "`check`, CPU seconds"]
    print_table(header, map(row, SIZES + [CROSSTASK] * arguments.crosstask))


if __name__ == "__main__":
    main()
