"""The tables of OPEL's slides on our data: mIoU for each set, as a mean over seeds.

The sets are cooking and salads-mid, unless --sets names others.
"""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from common import COOKING, SETS, DataSet, Tool, argument_parser, print_table


@dataclass(frozen=True)
class Variant:
    changes: tuple[str, ...] = ()  # NAME=VALUE, as for --set
    more_steps: float = 1  # times the true K

    def settings(self, steps: int, seed: int) -> str:
        fixed = {"method": "opel", "steps": round(steps * self.more_steps), "seed": seed}
        return json.dumps(fixed | dict(change.split("=") for change in self.changes))


def changed(*changes: str) -> Variant:
    return Variant(changes)


ALL_SETS = {"cooking": COOKING, **SETS}
OPEL = Variant()
NO_INTRA, NO_INTER, NO_TRANSPORT = "cidm.weight=0", "opel.inter=0", "opel.transport=0"
NO_TEMPORAL, NO_OPTIMALITY = "opel.temporal=false", "opel.optimality=false"
NO_VIRTUAL = "opel.virtual=0"
NO_PLAN_TERMS = NO_TRANSPORT, NO_TEMPORAL, NO_OPTIMALITY, NO_VIRTUAL

TABLES: dict[str, dict[str, Variant]] = {
    "terms": {
        "no training": changed("embedding.pairs=0"),
        "all but transport": changed(NO_TRANSPORT),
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
    "clusters": {f"{k}/7 K" if k != 7 else "K": Variant((), k / 7) for k in (7, 10, 12, 15)},
    "segmenter": {
        "k-means": changed("segmenter=kmeans"),
        "subset selection": changed("segmenter=subset"),
        "one cut, from c-means": changed("graphcut.start=cmeans", "graphcut.rounds=1"),
        "six cuts, from the equal split": OPEL,
    },
    "pairs": {
        "0": changed("embedding.pairs=0"),
        "1,000": changed("embedding.pairs=1000"),
        "4,000": OPEL,
        "16,000": changed("embedding.pairs=16000"),
    },
    "departures": {
        "as it is": OPEL,
        "no whitening": changed("embedding.floor=10000"),
        "32 axes": changed("embedding.axes=32"),
        "two hidden layers": changed("embedding.width=64", "embedding.rate=0.001"),
        "C-IDM's weight 4": changed("cidm.weight=4"),
        "priors of width 2": changed("opel.scale=2"),
    },
}

Run = tuple[Variant, int]  # with its seed


def mious(tool: Tool, data: Path, runs: list[Run], group: DataSet) -> dict[Run, float]:
    """The recordings are read and reduced once, and every run starts from that."""
    steps = group.steps(data)
    with tempfile.TemporaryDirectory() as scratch:
        procedure = Path(scratch) / "procedure"
        tool.run("learn", *group.inputs(data), "-o", procedure, "--method", "equal", "--steps", 2)
        command = [str(tool.path.parent / "bench_relearn"), str(procedure), str(group.labels(data))]
        command += [variant.settings(steps, seed) for variant, seed in runs]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return dict(zip(runs, json.loads(printed), strict=True))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", nargs="+", choices=ALL_SETS, default=["cooking", "salads-mid"])
    options = parser.parse_args()
    for table in set(options.tables) - set(TABLES):
        parser.error(f"'{table}' is not one of {', '.join(TABLES)}")
    tables, seeds = options.tables or TABLES, range(options.seeds)
    sets = [ALL_SETS[name] for name in options.sets]
    variants = {variant for table in tables for variant in TABLES[table].values()}
    run_all = partial(mious, Tool(options.cli, 1), options.data, list(product(variants, seeds)))
    every_group = [group for groups in sets for group in groups]
    with ThreadPoolExecutor(options.threads) as pool:
        found = dict(zip(every_group, pool.map(run_all, every_group), strict=True))

    def cells(variant: Variant) -> list[str]:
        by_seed = [
            [fmean(found[group][variant, seed] for group in groups) for groups in sets]
            for seed in seeds
        ]
        means = [fmean(scores) for scores in by_seed]
        spread = f" ± {stdev(means):.1f}" if len(means) > 1 else ""
        by_set = [f"{fmean(scores):.1f}" for scores in zip(*by_seed, strict=True)]
        return [*by_set, f"{fmean(means):.1f}{spread}"]

    for table in tables:
        rows = ([name, *cells(variant)] for name, variant in TABLES[table].items())
        print_table([table, *options.sets, "mean"], rows)


if __name__ == "__main__":
    main()
