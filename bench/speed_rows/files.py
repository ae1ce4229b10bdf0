"""From a video file to features on disk, against FFmpeg and `transformers`. The unit is a sample.

Our time is the whole command, with the default recipe and an empty cache. The peer's model is
loaded beforehand.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from dinov2_peers import SIDE, clip, sampled_frames, torch_features
from timing import Bench, Row

BATCH = 4
PEER_SAMPLES = 24  # the network's time for a sample does not depend on how many there are


@dataclass(frozen=True)
class Video:
    path: Path
    rate: int
    width: int
    height: int


def ours(bench: Bench, video: Video) -> float:
    cache, out = bench.scratch / "cache", bench.scratch / "features"
    shutil.rmtree(cache, ignore_errors=True)
    flags = "--fps", video.rate, "--size", f"{video.width}x{video.height}", "--cache", cache
    seconds = bench.time(lambda: bench.tool.run("features", video.path, "-o", out, *flags))
    return seconds / len(np.load(out / f"{video.path.stem}.npy"))


def theirs(bench: Bench, video: Video) -> float:
    decode = partial(
        sampled_frames, video.path, video.rate, bench.threads, video.width, video.height
    )
    decoded = []
    decoding = bench.time(lambda: decoded.append(decode()))
    (frames,) = decoded
    batches = np.split(frames[:PEER_SAMPLES], PEER_SAMPLES // BATCH)
    torch_features(batches[0])  # to warm up
    network = bench.time(lambda: [torch_features(batch) for batch in batches])
    return decoding / len(frames) + network / PEER_SAMPLES


def rows(bench: Bench) -> Iterator[Row]:
    videos = {
        "fixed": Video(bench.data / "videos/handwash/recordings/wash-1.mp4", 2, 280, 196),
        "moving": Video(*clip(bench, "moving", 192), SIDE, SIDE),
    }
    for camera, video in videos.items():
        yield Row(
            f"video files to features, fast, {camera} camera",
            f"FFmpeg and `transformers`, batch {BATCH}",
            partial(ours, bench, video),
            partial(theirs, bench, video),
            target=7 if camera == "fixed" else None,
            rounds=3,
        )
