"""What --precision fast costs in quality: `learn` on the labelled videos, with both precisions."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from common import SETS, DataSet, Tool, argument_parser, print_table

VIDEO_SETS = ("golf", "handwash")
PRECISIONS = ("exact", "fast")


def mean_iou(tool: Tool, data: Path, data_set: DataSet, precision: str, seed: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        procedure = Path(scratch) / "procedure"
        flags = "--steps", data_set.steps(data), "--precision", precision, "--seed", seed
        tool.run("learn", *data_set.inputs(data), "-o", procedure, *flags)
        return tool.score(procedure / "segments.csv", data_set.labels(data)).miou


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=VIDEO_SETS)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    tool = Tool(options.cli, options.threads)

    def cell(name: str, precision: str) -> str:
        scores = [
            mean_iou(tool, options.data, SETS[name][0], precision, seed)
            for seed in range(options.seeds)
        ]
        return f"{fmean(scores):.1f} ({min(scores):.1f} to {max(scores):.1f})"

    def lines() -> Iterator[list[str]]:
        for name in options.sets:
            yield [name, *(cell(name, precision) for precision in PRECISIONS)]

    print_table(["mIoU (least to most)", *PRECISIONS], lines())


if __name__ == "__main__":
    main()
