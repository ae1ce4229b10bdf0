"""From a video file to features on disk, against PyAV and `transformers`. The unit is a sample.

Our time is the whole command, with an empty cache. The peer's model is loaded beforehand.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from dinov2_peers import CAMERAS, SIDE, clip, sampled_frames, torch_features
from timing import Bench, Row, quickest

SAMPLES = 192
PEER_SAMPLES = 24  # its time for a sample does not depend on how many there are
BATCHES = (1, 2, 8)


def ours(bench: Bench, video: Path, rate: int) -> float:
    cache, out = bench.scratch / "cache", bench.scratch / "features"
    shutil.rmtree(cache, ignore_errors=True)
    flags = "--fps", rate, "--size", f"{SIDE}x{SIDE}", "--precision", "fast", "--cache", cache
    seconds = bench.time(lambda: bench.tool.run("features", video, "-o", out, *flags))
    return seconds / len(np.load(out / f"{video.stem}.npy"))


def theirs(bench: Bench, video: Path, rate: int, batch: int, count: int) -> float:
    def work() -> None:
        frames = sampled_frames(video, rate, bench.threads)
        rows = [
            torch_features(np.stack(list(islice(frames, batch)))) for _ in range(count // batch)
        ]
        np.save(bench.scratch / "theirs.npy", np.concatenate(rows))

    return bench.time(work) / count


def rows(bench: Bench) -> Iterator[Row]:
    first = clip(bench, "fixed", SAMPLES)
    tries = {str(size): partial(theirs, bench, *first, size, max(BATCHES)) for size in BATCHES}
    batch = int(quickest(tries)[0])
    for camera in CAMERAS:
        video, rate = clip(bench, camera, SAMPLES)
        yield Row(
            f"video files to features, fast, {camera} camera",
            f"PyAV and `transformers`, batch {batch}",
            partial(ours, bench, video, rate),
            partial(theirs, bench, video, rate, batch, PEER_SAMPLES),
            target=3,
            rounds=3,
        )
