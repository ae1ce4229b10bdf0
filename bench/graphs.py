"""Task graphs against the true ones, beside plain counting, on real recipes and random tasks."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path
from statistics import fmean

from common import Tool, argument_parser, print_table, read_rows, write_rows

Row = tuple[float, float, str]
Run = list[Row]
Edges = set[tuple[str, str]]
Method = Callable[[list[Run]], Edges]
SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Task:
    runs: list[Run]
    edges: Edges  # with START and END


def read_recipe(folder: Path) -> Task:
    runs: dict[str, Run] = defaultdict(list)
    for row in read_rows(folder / "labels.csv"):
        runs[row["recording"]].append((float(row["start"]), float(row["end"]), row["step"]))
    edges = {(row["before"], row["after"]) for row in read_rows(folder / "edges.csv")}
    return Task([sorted(run) for run in runs.values()], edges)


def order_of(run: Run) -> list[str]:
    return list(dict.fromkeys(step for _, _, step in run))


def steps_of(runs: list[Run]) -> list[str]:
    return sorted({step for run in runs for _, _, step in run})


def closure(edges: Edges) -> Edges:
    closed = set(edges)
    for via in sorted({step for edge in edges for step in edge}):
        after = [b for a, b in closed if a == via]
        closed |= {(a, c) for a, b in closed if b == via for c in after}
    return closed


def reduction(edges: Edges) -> Edges:
    closed = closure(edges)
    steps = {step for edge in edges for step in edge}
    return {
        (a, b) for a, b in edges if not any((a, c) in closed and (c, b) in closed for c in steps)
    }


def with_ends(edges: Edges, steps: list[str]) -> Edges:
    firsts, lasts = {a for a, _ in edges}, {b for _, b in edges}
    starts = {("START", step) for step in steps if step not in lasts}
    return edges | starts | {(step, "END") for step in steps if step not in firsts}


def counting(runs: list[Run]) -> Edges:
    """A comes before B in every run that has both."""
    seen = {pair for run in runs for pair in combinations(order_of(run), 2)}
    return reduction({(a, b) for a, b in seen if (b, a) not in seen})


def ours(tool: Tool, folder: Path) -> Method:
    def learn(runs: list[Run]) -> Edges:
        rows = [
            {"recording": f"run-{number}", "start": start, "end": end, "step": step}
            for number, run in enumerate(runs)
            for start, end, step in run
        ]
        graph = tool.run("graph", write_rows(folder / "labels.csv", rows)).output
        return {(before, after) for before, after in graph["edges"]}

    return learn


def edge_f1(method: Method, tasks: Iterable[Task]) -> float:
    def score(task: Task) -> float:
        found = with_ends(method(task.runs), steps_of(task.runs))
        return 200 * len(found & task.edges) / (len(found) + len(task.edges))

    return fmean(map(score, tasks))


def breaks(run: Run, edges: Edges) -> bool:
    rules = closure(edges)
    return any((b, a) in rules for a, b in combinations(order_of(run), 2))


def held_out_alarms(method: Method, tasks: list[Task]) -> float:
    """The share of runs that break a rule learned from the others, in per cent."""
    return 100 * fmean(
        breaks(run, method(task.runs[:i] + task.runs[i + 1 :]))
        for task in tasks
        for i, run in enumerate(task.runs)
    )


def spoiled(task: Task, rng: random.Random) -> Task:
    """One segment in twenty gets another step's name."""
    steps = steps_of(task.runs)
    runs = [
        [
            (start, end, rng.choice(steps) if rng.random() < 0.05 else step)
            for start, end, step in run
        ]
        for run in task.runs
    ]
    return Task(runs, task.edges)


def random_task(rng: random.Random, runs: int) -> Task:
    """Twelve steps with forks and joins alike, done by people with habits."""
    steps = [f"step-{i}" for i in range(12)]
    near = [(steps[a], steps[b]) for a, b in combinations(range(12), 2) if b - a <= 4]
    edges = reduction({edge for edge in near if rng.random() < 0.45})
    liking = {step: rng.lognormvariate(0, 0.5) for step in steps}

    def perform() -> Run:
        left, run = list(steps), []
        for start, end in pairwise(range(len(steps) + 1)):
            ready = [b for b in left if not any((a, b) in edges for a in left)]
            step = rng.choices(ready, [liking[step] for step in ready])[0]
            left.remove(step)
            run.append((float(start), float(end), step))
        return run

    return Task([perform() for _ in range(runs)], with_ends(edges, steps))


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    folders = sorted(path.parent for path in (arguments.data / "graphs").glob("*/edges.csv"))
    recipes = [read_recipe(folder) for folder in folders]
    rngs = [random.Random(seed) for seed in SEEDS]
    cases = {
        "recipes": recipes,
        "recipes, 5% of segments misnamed": [spoiled(t, rng) for rng in rngs for t in recipes],
        "recipes, 4 runs each": [
            Task(rng.sample(task.runs, 4), task.edges) for rng in rngs for task in recipes
        ],
    }
    for runs in (8, 30):
        tasks = [random_task(rng, runs) for rng in rngs for _ in range(12)]
        cases[f"random tasks, {runs} runs"] = tasks
        cases[f"random tasks, {runs} runs, 5% misnamed"] = [spoiled(t, rngs[0]) for t in tasks]
    with tempfile.TemporaryDirectory() as folder:
        methods = [counting, ours(Tool(arguments.cli, arguments.threads), Path(folder))]
        print_table(
            ["edge F1", "counting", "stepwise"],
            (
                [name, *(f"{edge_f1(m, tasks):.1f}" for m in methods)]
                for name, tasks in cases.items()
            ),
        )
        true = 100 * fmean(breaks(run, task.edges) for task in recipes for run in task.runs)
        alarms = [f"{held_out_alarms(method, recipes):.0f}%" for method in methods]
        print_table(
            ["held-out runs that break a rule", "counting", "stepwise", "true graph"],
            [["recipes", *alarms, f"{true:.0f}%"]],
        )


if __name__ == "__main__":
    main()
