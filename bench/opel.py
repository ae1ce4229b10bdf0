"""The tables of OPEL's slides on our data: mIoU for each set, as a mean over seeds.

Of each salads set only the first group is used, unless --all-groups is given.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

from common import SETS, DataSet, Tool, argument_parser, print_table


@dataclass(frozen=True)
class Variant:
    flags: tuple[str, ...] = ()  # after --method opel
    more_steps: float = 1  # times the true K


def changed(*settings: str) -> Variant:
    return Variant(tuple(part for setting in settings for part in ("--set", setting)))


def segmenter(name: str) -> Variant:
    return Variant(("--segmenter", name))


OPEL = Variant()
NO_INTRA, NO_INTER, NO_TRANSPORT = "cidm.weight=0", "opel.inter=0", "opel.transport=0"
NO_TEMPORAL, NO_OPTIMALITY = "opel.temporal=false", "opel.optimality=false"
NO_VIRTUAL = "opel.virtual=0"
NO_PLAN_TERMS = NO_TRANSPORT, NO_TEMPORAL, NO_OPTIMALITY, NO_VIRTUAL

TABLES: dict[str, dict[str, Variant]] = {
    "terms": {
        "no training": changed("embedding.pairs=0"),
        "intra": changed(NO_INTER, NO_TRANSPORT),
        "inter": changed(NO_INTRA, *NO_PLAN_TERMS),
        "intra, inter": changed(*NO_PLAN_TERMS),
        "intra, inter, KL, temporal": changed(NO_OPTIMALITY, NO_VIRTUAL),
        "intra, inter, KL, optimality": changed(NO_TEMPORAL, NO_VIRTUAL),
        "KL, temporal, optimality, virtual": changed(NO_INTRA, NO_INTER),
        "intra, inter, KL, virtual": changed(NO_TEMPORAL, NO_OPTIMALITY),
        "all but KL": changed("opel.kl=false"),
        "all": OPEL,
    },
    "prior": {
        "uniform": changed("opel.prior=uniform"),
        "Gaussian": changed("opel.prior=gaussian"),
        "Laplace": OPEL,
    },
    # The slides try 7, 10, 12 and 15 clusters.
    "clusters": {
        "5/7 K": Variant(more_steps=5 / 7),
        "K": OPEL,
        "10/7 K": Variant(more_steps=10 / 7),
        "12/7 K": Variant(more_steps=12 / 7),
        "15/7 K": Variant(more_steps=15 / 7),
    },
    "segmenter": {
        "k-means": segmenter("kmeans"),
        "subset selection": segmenter("subset"),
        "one cut from c-means": changed("graphcut.start=cmeans", "graphcut.rounds=1"),
        "graph cut": OPEL,
    },
    "pairs": {
        "at most 120": OPEL,
        "at most 600": changed("embedding.pairs=600"),
        "600": changed("embedding.pairs=600", "embedding.held-out=0"),
    },
}


@cache
def miou(tool: Tool, data: Path, group: DataSet, variant: Variant, seed: int) -> float:
    steps = round(group.steps(data) * variant.more_steps)
    flags = "--method", "opel", "--steps", steps, "--seed", seed, *variant.flags
    with tempfile.TemporaryDirectory() as scratch:
        procedure = Path(scratch) / "procedure"
        tool.run("learn", *group.inputs(data), "-o", procedure, *flags)
        return tool.score(procedure / "segments.csv", group.labels(data)).miou


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--all-groups", action="store_true")
    options = parser.parse_args()
    for table in set(options.tables) - set(TABLES):
        parser.error(f"'{table}' is not one of {', '.join(TABLES)}")
    tool = Tool(options.cli, threads=1)  # the threads run sets side by side

    def by_seed(groups: list[DataSet], variant: Variant) -> list[float]:
        used = groups if options.all_groups else groups[:1]
        return [
            fmean(miou(tool, options.data, group, variant, seed) for group in used)
            for seed in range(options.seeds)
        ]

    def rows(variants: dict[str, Variant]) -> Iterator[list[str]]:
        for name, variant in variants.items():
            with ThreadPoolExecutor(options.threads) as pool:
                sets = list(pool.map(by_seed, SETS.values(), [variant] * len(SETS)))
            means = [fmean(seed) for seed in zip(*sets, strict=True)]
            spread = f" ± {stdev(means):.1f}" if len(means) > 1 else ""
            yield [name, *(f"{fmean(seeds):.1f}" for seeds in sets), f"{fmean(means):.1f}{spread}"]

    for table in options.tables or TABLES:
        print_table([table, *SETS, "mean"], rows(TABLES[table]))


if __name__ == "__main__":
    main()
