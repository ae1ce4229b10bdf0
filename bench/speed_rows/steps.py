"""Learning steps from feature tables, against ASOT in PyTorch. The unit is one data set.

Our time is the whole command, with the assessment, the report and the files. The peer's is reading
and learning, with its libraries loaded beforehand.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import asot_peer
from common import SETS, DataSet
from timing import Bench, Row


def ours(bench: Bench, group: DataSet) -> float:
    flags = "-o", bench.scratch / "procedure", "--force", "--steps", group.steps(bench.data)
    return bench.time(lambda: bench.tool.run("learn", *group.inputs(bench.data), *flags))


def theirs(bench: Bench, group: DataSet) -> float:
    paths = sorted((bench.data / group.folder / "recordings").glob("*.npy"))
    steps = group.steps(bench.data)
    torch.manual_seed(0)
    torch.set_num_threads(bench.threads)
    return bench.time(
        lambda: asot_peer.learn([torch.from_numpy(np.load(path)).float() for path in paths], steps)
    )


def rows(bench: Bench) -> Iterator[Row]:
    theirs(bench, SETS["weizmann"][0])
    for name in ("salads-mid", "salads-sensors", "weizmann"):
        group = SETS[name][0]
        ours(bench, group)
        timers = partial(ours, bench, group), partial(theirs, bench, group)
        yield Row(f"learning steps, {name}", "ASOT in PyTorch", *timers, target=3, rounds=3)
