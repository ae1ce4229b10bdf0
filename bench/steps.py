"""How well each method finds the steps: MoF / mIoU / F1@25 for each set, as a mean over seeds.

The last column is the CPU time of one `learn` command, as a mean over the sets. Videos are
embedded first, so it leaves out the backbone.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from common import (
    COOKING,
    SETS,
    DataSet,
    Score,
    Tool,
    argument_parser,
    mean_score,
    print_table,
    read_rows,
    write_rows,
)


@dataclass(frozen=True)
class Method:
    flags: tuple[str, ...] = ()
    told_steps: bool = True
    labelled: bool = False  # one recording: the first with seed 0, the second with seed 1...
    seeded: bool = True


def named(method: str, *flags: str) -> Method:
    return Method(("--method", method, *flags), seeded=method != "equal")


METHODS = {
    "default": Method(),
    "no-steps": Method(told_steps=False),
    "one-labelled": Method(labelled=True),
    "default-on-opel": Method(("--embedding", "opel")),
    **{name: named(name) for name in ("equal", "random", "asot", "opel", "tcc", "lav", "cnc")},
    "opel-attending": named("opel", "--set", "reduce.cells=16"),  # for videos alone
    **{
        losses: named("opel", "--embedding", losses)
        for losses in ("lav+tcc", "ot+tcc", "ot+lav", "ot+tcc+lav")
    },
}


@dataclass(frozen=True)
class Outcome:
    score: Score
    steps: int
    seconds: float


def learn(tool: Tool, data: Path, method: Method, group: DataSet, seed: int) -> Outcome:
    """A labelled recording is left out of the score, and names must then match."""
    with tempfile.TemporaryDirectory() as folder:
        scratch, truth = Path(folder), group.labels(data)
        flags: list[object] = [*method.flags, "--seed", seed]
        if method.told_steps:
            flags += ["--steps", group.steps(data)]
        if method.labelled:
            rows = read_rows(truth)
            names = sorted({row["recording"] for row in rows})
            given = names[seed % len(names)]
            own = write_rows(scratch / "own.csv", [r for r in rows if r["recording"] == given])
            truth = write_rows(scratch / "rest.csv", [r for r in rows if r["recording"] != given])
            flags += ["--labels", own]
        result = tool.run("learn", *group.inputs(data), "-o", scratch / "procedure", *flags)
        by_name = ["--by-name"] if method.labelled else []
        score = tool.score(scratch / "procedure/segments.csv", truth, *by_name)
    return Outcome(score, len(result.output["steps"]), result.cpu_seconds)


def method_row(
    tool: Tool, data: Path, sets: dict[str, list[DataSet]], name: str, seeds: int
) -> list[str]:
    method = METHODS[name]
    cells, scores, seconds = [], [], []
    for groups in sets.values():
        outcomes = [
            learn(tool, data, method, group, seed)
            for group in groups
            for seed in range(seeds if method.seeded else 1)
        ]
        scores.append(mean_score(outcome.score for outcome in outcomes))
        seconds.append(fmean(outcome.seconds for outcome in outcomes))
        chosen = f" (K {fmean(outcome.steps for outcome in outcomes):.0f})"
        cells.append(f"{scores[-1]:.0f}" + ("" if method.told_steps else chosen))
    return [name, *cells, f"**{mean_score(scores)}**", f"{fmean(seconds):.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("methods", nargs="*", help=f"of {', '.join(METHODS)}; all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cooking", action="store_true", help="in place of the seven sets")
    parser.add_argument("--videos", action="store_true", help="only those of the seven")
    arguments = parser.parse_args()
    sets = {"cooking": COOKING} if arguments.cooking else SETS
    if arguments.videos:
        sets = {name: groups for name, groups in SETS.items() if groups[0].rate is None}
    if unknown := set(arguments.methods) - set(METHODS):
        parser.error(f"there is no method {', '.join(unknown)}")
    tool, data = Tool(arguments.cli, arguments.threads), arguments.data
    for groups in sets.values():
        if groups[0].rate is None:
            learn(tool, data, METHODS["equal"], groups[0], 0)
    names = arguments.methods or [n for n in METHODS if arguments.videos or n != "opel-attending"]
    rows = (method_row(tool, data, sets, name, arguments.seeds) for name in names)
    print_table(["method", *sets, "mean", "seconds"], rows)


if __name__ == "__main__":
    main()
