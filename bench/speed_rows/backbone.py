"""The backbone alone, on frames in memory, against ONNX Runtime. The unit is a frame."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dinov2_peers import (
    CAMERAS,
    GRID,
    SIDE,
    clip,
    onnx_session,
    pixel_values,
    sampled_frames,
    torch_features,
)
from timing import Bench, Row, Timer, quickest

RUN = 32  # frames for each thread: a whole run, from one restart to the next
FEW = 8  # are enough where the work does not depend on the frames
BATCHES = (1, 4)  # larger ones are slower: they spill the cache
LEAST_COSINE = 0.9999

TOKENS, WIDTH = 1 + (SIDE // 14) ** 2, 384
OPERATIONS = 2 * TOKENS * WIDTH * (3 * 14**2 + 12 * (12 * WIDTH + 2 * TOKENS))


def our_timer(bench: Bench, precision: str, frames: NDArray[np.uint8]) -> Timer:
    frames.tofile(bench.scratch / "frames.rgb")
    files = bench.scratch / "frames.rgb", bench.scratch / "rows.f32"
    shape = "dinov2-small", precision, SIDE, SIDE, GRID, bench.threads
    return partial(bench.driver_seconds, "backbone", *shape, *files)


def cosines(bench: Bench, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Of each token that the driver last wrote, for its first frames, with `transformers`."""
    theirs = torch_features(frames)
    ours = np.fromfile(bench.scratch / "rows.f32", np.float32, theirs.size).reshape(theirs.shape)
    lengths = np.linalg.norm(ours, axis=2) * np.linalg.norm(theirs, axis=2)
    return (ours * theirs).sum(2) / lengths


def onnx_timer(bench: Bench, frames: NDArray[np.uint8], int8: bool) -> tuple[str, Timer]:
    def timer(batch: int) -> Timer:
        session = onnx_session(bench, batch, int8)
        batches = np.split(pixel_values(frames), len(frames) // batch)
        return lambda: (
            bench.time(lambda: [session.run(None, {"x": x}) for x in batches]) / len(frames)
        )

    name = f"ONNX Runtime {'int8' if int8 else 'float32'}"
    return quickest({f"{name}, batch {batch}": timer(batch) for batch in BATCHES})


def frames_of(bench: Bench, camera: str) -> NDArray[np.uint8]:
    return sampled_frames(*clip(bench, camera, RUN * bench.threads), bench.threads)


def rows(bench: Bench) -> Iterator[Row]:
    few = frames_of(bench, "fixed")[:FEW]
    ours = our_timer(bench, "exact", few)
    ours()
    least = cosines(bench, few).min()
    if least < LEAST_COSINE:
        raise SystemExit(f"exact features have a cosine of only {least} with transformers'")
    peer, theirs = onnx_timer(bench, few, int8=False)
    yield Row(f"backbone, exact (least cosine {least:.6f})", peer, ours, theirs, 1.1, OPERATIONS)

    peer, theirs = onnx_timer(bench, few, int8=True)
    for camera in CAMERAS:
        frames = frames_of(bench, camera)
        ours = our_timer(bench, "fast", frames)
        ours()
        mean = cosines(bench, frames[:FEW]).mean()
        work = f"backbone, fast, {camera} camera (mean cosine {mean:.3f})"
        yield Row(work, peer, ours, theirs, 2.6, OPERATIONS)
