"""Tables 1 to 3 of Bi, Luo and Xu (2021) on the salads, and CrossTask between named steps."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev

from common import DataSet, Tool, argument_parser, print_table

TRAIN = DataSet("planning/salads-train", 3)
TEST = DataSet("features/salads-mid-1", 3)
HORIZONS = (3, 4, 5, 6)
PLAN_METRICS = ("success_rate", "accuracy", "miou")
WALK_METRICS = ("hamming", "pair_accuracy")


@dataclass(frozen=True)
class Method:
    planner: str
    variant: str = ""
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.planner}, {self.variant}" if self.variant else self.planner

    def seeds(self, count: int) -> range:
        """One for a planner that draws no random numbers."""
        return range(1 if self.planner in ("nearest", "table", "default") else count)


SHARED = ("uniform", "nearest", "table")
PLANS = [Method(name) for name in (*SHARED, "upn", "ddn", "int-mgail", "ext-mgail", "default")]
WALKS = [
    Method(name) for name in (*SHARED, "causal-infogan", "ddn", "int-mgail", "ext-mgail", "default")
]


def ablations(planner: str) -> list[Method]:
    settings = {
        "no reward": "mgail.reward=0",
        "no discriminator": "mgail.discriminator=0",
        "no hindsight": "mgail.hindsight=0",
        "no context": "mgail.context=false",
    }
    return [Method(planner, variant, ("--set", setting)) for variant, setting in settings.items()]


def summarise(runs: Sequence[dict[str, float]], metrics: Sequence[str], headline: str) -> str:
    """The metrics' means, with the standard deviation of the headline one."""
    parts = []
    for metric in metrics:
        values = [run[metric] for run in runs]
        spread = f" ±{pstdev(values):.1f}" if metric == headline and len(values) > 1 else ""
        parts.append(f"{fmean(values):.{2 if 'hamming' in metric else 1}f}{spread}")
    return " / ".join(parts)


class Bench:
    def __init__(self, tool: Tool, data: Path, folder: Path, seeds: int) -> None:
        self.tool, self.data, self.folder, self.seeds = tool, data, folder, seeds
        self.trained: dict[tuple[Method, int], tuple[Path, float]] = {}

    def train(self, method: Method, seed: int) -> tuple[Path, float]:
        """The procedure, and the CPU seconds that it took. Tables share their planners."""
        if (method, seed) not in self.trained:
            procedure = self.folder / str(len(self.trained))
            inputs = [*TRAIN.inputs(self.data), "--labels", TRAIN.labels(self.data)]
            flags = ["--planner", method.planner, "--seed", seed, *method.flags]
            result = self.tool.run("train-planner", procedure, *inputs, *flags)
            self.trained[method, seed] = procedure, result.cpu_seconds
        return self.trained[method, seed]

    def score(self, task: str, method: Method, horizon: int, *flags: str) -> str:
        inputs = [*TEST.inputs(self.data), "--labels", TEST.labels(self.data), *flags]
        procedures = [self.train(method, seed)[0] for seed in method.seeds(self.seeds)]
        command = "plan" if task == "plan" else "walk"
        runs = [
            self.tool.run("eval", command, procedure, *inputs, "--horizon", horizon).output
            for procedure in procedures
        ]
        if task != "plan":
            metrics = [("paper_" if task == "paper" else "") + each for each in WALK_METRICS]
            return summarise(runs, metrics, metrics[1])
        return summarise(runs, PLAN_METRICS, "success_rate")

    def row(self, task: str, method: Method) -> list[str]:
        name = f"{method}, the paper's score" if task == "paper" else str(method)
        return [name, *(self.score(task, method, horizon) for horizon in HORIZONS)]

    def plan_row(self, method: Method) -> list[str]:
        return [*self.row("plan", method), f"{self.train(method, 0)[1]:.1f}"]

    def crosstask_row(self, method: Method) -> list[str]:
        labels, procedure = self.data / "planning/crosstask", self.folder / "crosstask"
        runs: dict[int, list[dict[str, float]]] = {horizon: [] for horizon in HORIZONS}
        for seed in method.seeds(self.seeds):
            flags = ["--planner", method.planner, "--seed", seed]
            self.tool.run("train-planner", procedure, "--labels", labels / "train.csv", *flags)
            for horizon, results in runs.items():
                truth = ["--labels", labels / "test.csv", "--horizon", horizon]
                results.append(self.tool.run("eval", "plan", procedure, *truth).output)
        return [str(method), *(summarise(r, PLAN_METRICS, "success_rate") for r in runs.values())]


def main() -> None:
    tables = ("1", "2", "3", "stills", "crosstask")
    parser = argument_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--planners", nargs="+", metavar="NAME", help="only these planners' rows")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    def chosen(methods: Sequence[Method]) -> list[Method]:
        return [m for m in methods if not options.planners or m.planner in options.planners]

    header = ["planner", *(f"T={horizon}" for horizon in HORIZONS)]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Tool(options.cli, options.threads), options.data, Path(folder), options.seeds)
        if "1" in options.tables:
            print("Table 1, planning: success rate / accuracy / mIoU\n")
            print_table([*header, "CPU seconds to train"], map(bench.plan_row, chosen(PLANS)))
        if "2" in options.tables:
            print("Table 2, walk-through: Hamming / pair accuracy\n")
            walks = [("walk", method) for method in chosen(WALKS)]
            walks += [("paper", method) for method in chosen(WALKS) if "mgail" in method.planner]
            print_table(header, (bench.row(*each) for each in walks))
        if "3" in options.tables:
            print("Table 3, ablations: success rate / accuracy / mIoU\n")
            methods = chosen(ablations("int-mgail") + ablations("ext-mgail"))
            print_table(header[:2], ([m, bench.score("plan", m, 3)] for m in methods))
        if "stills" in options.tables:
            print("From one sample of each observation, T=3\n")
            rows = (
                [m, *(bench.score(task, m, 3, "--stills") for task in ("plan", "walk"))]
                for m in chosen([Method("table"), Method("ext-mgail"), Method("default")])
            )
            print_table(["planner", "planning", "walk-through"], rows)
        if "crosstask" in options.tables:
            print("CrossTask between named steps: success rate / accuracy / mIoU\n")
            methods = chosen([Method("uniform"), Method("table"), Method("default")])
            print_table(header, map(bench.crosstask_row, methods))


if __name__ == "__main__":
    main()
