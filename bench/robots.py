"""Progress and `curate` on a robot's episodes, whole and damaged; and 1,000 episodes.

The procedure learns from the even episodes. The odd ones are judged, as they are and damaged.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from pyarrow import parquet

from common import Tool, argument_parser, print_table, read_rows, usage_of
from episodes import CAMERA, TABLE, VIDEO, damages, link_subset, read_episode, write_episode

LEARNED, JUDGED = range(0, 12, 2), range(1, 12, 2)


def make_pool(data: Path, pool: Path) -> list[str]:
    """Episode 100 k + n is episode n with the k-th kind of damage; the 0th is none."""
    source = data / "lerobot/can-v2"
    ways = damages(sorted((data / "videos/robot-coffee/recordings").iterdir())[0])
    if not (pool / TABLE.format(100 * len(ways) + JUDGED[-1])).exists():
        link_subset(source, pool, range(12))
        for number in JUDGED:
            whole = read_episode(source, number)
            at = int(len(whole) * np.random.default_rng(number).uniform(0.45, 0.65))
            for kind, damage in enumerate(ways.values(), 1):
                write_episode(pool, 100 * kind + number, damage(whole, at))
    return ["whole", *ways]


def progress_by_episode(tool: Tool, procedure: Path, root: Path) -> dict[int, list[float]]:
    tool.run("segment", procedure, root, "--per-frame", "-o", root.with_suffix(".csv"))
    progress = defaultdict(list)
    for row in read_rows(root.with_suffix(".csv")):
        progress[int(row["recording"][-6:])].append(float(row["progress"]))
    return progress


def progress_rows(progress: dict[int, list[float]], kinds: list[str]) -> Iterator[list[str]]:
    def of(kind: str) -> list[list[float]]:
        return [progress[100 * kinds.index(kind) + number] for number in JUDGED]

    halves = list(zip(of("unfinished"), of("whole"), strict=True))
    idles = [(idle, len(half)) for idle, half in zip(of("idle"), of("unfinished"), strict=True)]
    figures = {
        "whole: at the end": [each[-1] for each in of("whole")],
        "half: from the whole's then": [abs(a[-1] - b[len(a) - 1]) for a, b in halves],
        "reversed: at the end": [each[-1] for each in of("reversed")],
        "idle: change in it": [abs(each[at + 119] - each[at]) for each, at in idles],
        "retry: deepest fall": [max(np.maximum.accumulate(each) - each) for each in of("retry")],
    }
    for name, values in figures.items():
        yield [name, *(f"{value:.2f}" for value in (min(values), fmean(values), max(values)))]


def auc(bad: Sequence[float], good: Sequence[float]) -> str:
    return f"{fmean((a < b) + (a == b) / 2 for a in bad for b in good):.2f}"


def curate_rows(
    tool: Tool, work: Path, kinds: list[str], lengths: dict[int, int], flags: list[str]
) -> Iterator[list[object]]:
    held_out = tool.run("curate", work / "procedure", work / "judged").output["recordings"]
    verdicts = {int(each["recording"][-6:]): each for each in held_out}
    usual = np.median([lengths[number] for number in JUDGED])
    for index, kind in enumerate(kinds):
        own = [100 * index + number for number in JUDGED]
        dropped = f"{sum(not verdicts[n]['keep'] for n in own)} of {len(own)}"
        if not index:
            yield [kind, "", "", "", dropped, ""]
            continue
        among = [n for n in range(12) if n not in JUDGED[:2]] + own[:2]
        mixed = link_subset(work / "pool", work / "mixed", among)
        tool.run("learn", mixed, "-o", work / "of-mixed", "--force", *flags)
        ranked = tool.run("curate", work / "of-mixed").output["recordings"]
        scores = {int(each["recording"][-6:]): each["score"] for each in ranked}
        first = [verdicts[n]["findings"][0]["kind"] for n in own if verdicts[n]["findings"]]
        yield [
            kind,
            auc(*([verdicts[n]["score"] for n in group] for group in (own, JUDGED))),
            auc([scores[n] for n in among[-2:]], [scores[n] for n in among[:-2]]),
            auc(*([-abs(lengths[n] - usual) for n in group] for group in (own, JUDGED))),
            dropped,
            ", ".join(f"{name} {first.count(name)}" for name in sorted(set(first))),
        ]


def scaling_rows(tool: Tool, work: Path) -> Iterator[list[object]]:
    """Each episode's video is a file of its own, so that the cache knows none of them."""
    for count in (100, 1000):
        root = link_subset(work / "pool", work / "many", [0])
        for number in range(1, count):
            rows = parquet.read_table(work / "pool" / TABLE.format(number % 12))
            rows = rows.drop("episode_index").append_column("episode_index", [[number] * len(rows)])
            parquet.write_table(rows, root / TABLE.format(number))
            video = (work / "pool" / VIDEO.format(CAMERA, number % 12)).read_bytes()
            padding = b"\0\0\0\x0cfree" + number.to_bytes(4, "big")
            (root / VIDEO.format(CAMERA, number)).write_bytes(video + padding)
        shutil.rmtree(work / "cache", ignore_errors=True)
        cache = ["--cache", work / "cache"]
        learning = ["--force", "--steps", 8, "--backbone", "basic", *cache]
        cpu, memory = usage_of(tool.command("learn", root, "-o", work / "of-many", *learning))
        yield ["learn", count, f"{cpu:.0f}", memory >> 20]
        cpu, memory = usage_of(tool.command("curate", work / "of-many", root, *cache))
        yield ["curate", count, f"{cpu:.0f}", memory >> 20]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("work", type=Path, help="a folder for the damaged episodes, which are kept")
    parser.add_argument("--scaling", action="store_true", help="time 100 and 1,000 episodes")
    options, flags = parser.parse_known_args()
    tool, work = Tool(options.cli, options.threads), options.work
    kinds = make_pool(options.data, work / "pool")
    if options.scaling:
        print_table(["command", "episodes", "CPU s", "peak MB"], scaling_rows(tool, work))
        return
    flags = ["--steps", "8", *flags]
    learned = link_subset(work / "pool", work / "learned", LEARNED)
    numbers = [100 * kind + number for kind in range(len(kinds)) for number in JUDGED]
    judged = link_subset(work / "pool", work / "judged", numbers)
    tool.run("learn", learned, "-o", work / "procedure", "--force", *flags)
    progress = progress_by_episode(tool, work / "procedure", judged)
    print_table(["progress", "least", "mean", "most"], progress_rows(progress, kinds))
    lengths = {number: len(frames) for number, frames in progress.items()}
    header = ["damage", "AUC", "AUC, learned with them", "AUC by length", "dropped", "first reason"]
    print_table(header, curate_rows(tool, work, kinds, lengths, flags))


if __name__ == "__main__":
    main()
