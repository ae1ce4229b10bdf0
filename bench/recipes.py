"""Plans on the four recipes, with every third recording held out in turn.

`labelled` trains one planner for all recipes on the labels. `discovered` learns each recipe's steps
without labels, and trains a planner on those. It is scored on the held-out recordings as `segment`
cuts them, and on their labels, with each found step named after the one that it matches best.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.optimize import linear_sum_assignment

from common import COOKING, DataSet, Tool, argument_parser, print_table, read_rows, write_rows
from planning import PLANS, Method, ablations
from words import overlap, read_truth

HORIZONS = (3, 4)
Scores = dict[str, Any]


def write_fold(data: Path, recipes: Sequence[DataSet], third: int, folder: Path) -> Path:
    """Writes train.csv, test.csv and labels.csv."""
    lists: dict[str, list[dict[str, object]]] = {"train": [], "test": []}
    for recipe in recipes:
        for i, file in enumerate(sorted((data / recipe.folder / "recordings").iterdir())):
            row: dict[str, object] = {
                "recording": file.stem,
                "file": file.resolve(),
                "task": file.parts[-3],
            }
            lists["test" if i % 3 == third else "train"].append(row)
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in lists.items():
        write_rows(folder / f"{name}.csv", rows)
    write_rows(folder / "labels.csv", [r for each in recipes for r in read_rows(each.labels(data))])
    return folder


def score(tool: Tool, fold: Path, procedure: Path, labels: str) -> list[Scores]:
    inputs = [fold / "test.csv", "--labels", fold / labels]
    return [tool.run("eval", "plan", procedure, *inputs, "--horizon", t).output for t in HORIZONS]


def pooled(runs: Sequence[Scores], metric: str) -> str:
    """Over all their windows."""
    return f"{fmean([run[metric] for run in runs], [run['windows'] for run in runs]):.1f}"


def labelled_row(tool: Tool, folds: Sequence[Path], method: Method, seeds: int) -> list[str]:
    runs = []
    for fold in folds:
        for seed in method.seeds(seeds):
            inputs = [fold / "train.csv", "--rate", 1, "--labels", fold / "labels.csv", "--force"]
            flags = ["--planner", method.planner, "--seed", seed, *method.flags]
            tool.run("train-planner", fold / "planner", *inputs, *flags)
            runs.append(score(tool, fold, fold / "planner", "labels.csv"))
    short, long = zip(*runs, strict=True)
    more = [
        pooled(short, metric) for metric in ("task_accuracy", "probability", "calibration_error")
    ]
    return [str(method), pooled(short, "success_rate"), pooled(long, "success_rate"), *more]


def name_steps(tool: Tool, procedure: Path, labels: Path) -> None:
    truth, rows = read_truth(labels), read_rows(procedure / "segments.csv")
    found = sorted({row["step"] for row in rows})
    names = sorted({row["step"] for row in read_rows(labels)})

    def shared(step: str, name: str) -> float:
        own = (row for row in rows if row["step"] == step)
        return sum(
            overlap(truth[r["recording"]], float(r["start"]), float(r["end"]), name) for r in own
        )

    costs = [[-shared(step, name) for name in names] for step in found]
    for i, j in zip(*linear_sum_assignment(costs), strict=True):
        tool.run("rename", procedure, found[i], names[j])


def discovered(tool: Tool, data: Path, work: Path, planners: Sequence[str]) -> None:
    runs: dict[tuple[str, str], list[list[Scores]]] = {}
    for recipe in COOKING:
        for third in range(3):
            fold = write_fold(data, [recipe], third, work / recipe.folder / str(third))
            procedure, flags = fold / "procedure", ["--rate", 1, "--steps", recipe.steps(data)]
            tool.run("learn", fold / "train.csv", "-o", procedure, *flags)
            name_steps(tool, procedure, fold / "labels.csv")
            found = tool.run("segment", procedure, fold / "test.csv").output["segments"]
            write_rows(fold / "found.csv", found)
            for planner in planners:
                tool.run("train-planner", procedure, "--planner", planner)
                for labels in ("found.csv", "labels.csv"):
                    runs.setdefault((planner, labels), []).append(
                        score(tool, fold, procedure, labels)
                    )

    def cell(planner: str, labels: str) -> str:
        return " / ".join(
            pooled(each, "success_rate") for each in zip(*runs[planner, labels], strict=True)
        )

    print_table(
        ["from discovered steps, T=3 / 4", "against `segment`", "against the labels"],
        (
            [planner, cell(planner, "found.csv"), cell(planner, "labels.csv")]
            for planner in planners
        ),
    )


def main() -> None:
    tables = ("labelled", "ablations", "discovered")
    parser = argument_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--planners", nargs="+", metavar="NAME", help="only these planners' rows")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    tool = Tool(given.cli, given.threads)
    header = ["planner", "T=3", "T=4", "task right", "mean probability", "calibration error"]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        folds = [write_fold(given.data, COOKING, third, work / str(third)) for third in range(3)]
        for table, methods in (("labelled", PLANS), ("ablations", ablations("ext-mgail"))):
            chosen = [m for m in methods if not given.planners or m.planner in given.planners]
            if table in given.tables:
                print_table(header, (labelled_row(tool, folds, m, given.seeds) for m in chosen))
        if "discovered" in given.tables:
            discovered(tool, given.data, work, ("uniform", "table", "default"))


if __name__ == "__main__":
    main()
