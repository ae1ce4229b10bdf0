"""Episodes of the robot's data set as arrays, the ways to damage them, and writing them back."""

import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

CAMERA, FPS, WIDTH, HEIGHT = "observation.images.cam_high", 30, 320, 240
TABLE, VIDEO = "data/chunk-000/episode_{:06d}.parquet", "videos/chunk-000/{}/episode_{:06d}.mp4"
RAW = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", str(FPS)]


@dataclass(frozen=True)
class Episode:
    frames: NDArray[Any]
    state: NDArray[Any]
    action: NDArray[Any]

    def __len__(self) -> int:
        return len(self.state)

    def at(self, *pieces: Iterable[int]) -> "Episode":
        rows = [row for piece in pieces for row in piece]
        return Episode(self.frames[rows], self.state[rows], self.action[rows])


def read_frames(path: Path) -> NDArray[np.uint8]:
    raw = subprocess.run(["ffmpeg", "-i", path, *RAW, "-"], check=True, capture_output=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)


def read_episode(root: Path, number: int) -> Episode:
    table = parquet.read_table(root / TABLE.format(number)).to_pydict()
    frames = read_frames(root / VIDEO.format(CAMERA, number))
    return Episode(frames, np.array(table["observation.state"]), np.array(table["action"]))


def write_episode(root: Path, number: int, episode: Episode) -> None:
    table, video = root / TABLE.format(number), root / VIDEO.format(CAMERA, number)
    for path in (table, video):
        path.parent.mkdir(parents=True, exist_ok=True)
    counts = {"episode_index": [number] * len(episode), "frame_index": range(len(episode))}
    values = {"observation.state": list(episode.state), "action": list(episode.action)}
    parquet.write_table(pa.table(counts | values), table)
    encoding = ["-pix_fmt", "yuv420p", "-preset", "veryfast", "-threads", "1", "-y", str(video)]
    command = ["ffmpeg", *RAW, "-i", "-", *encoding]
    subprocess.run(command, input=episode.frames.tobytes(), check=True, capture_output=True)


def link_subset(source: Path, root: Path, numbers: Iterable[int]) -> Path:
    """A data set of those episodes of another."""
    shutil.rmtree(root, ignore_errors=True)
    (root / "meta").mkdir(parents=True)
    shutil.copyfile(source / "meta/info.json", root / "meta/info.json")
    for number in numbers:
        for name in (TABLE.format(number), VIDEO.format(CAMERA, number)):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(source.resolve() / name)
    return root


def _retry(whole: Episode, at: int) -> Episode:
    back = max(0, at - 2 * FPS)
    return whole.at(range(at), range(at, back, -1), range(back, len(whole)))


def _idle(whole: Episode, at: int) -> Episode:
    """The arm trembles between two frames for four seconds."""
    return whole.at(range(at), at + np.arange(4 * FPS) // 3 % 2, range(at, len(whole)))


def _frozen(whole: Episode, at: int) -> Episode:
    return replace(whole, frames=whole.frames[np.minimum(np.arange(len(whole)), at)])


def _late(whole: Episode, _: int) -> Episode:
    late = whole.at(np.maximum(np.arange(len(whole)) - FPS // 2, 0))
    return replace(late, frames=whole.frames)


def damages(other_video: Path) -> dict[str, Callable[[Episode, int], Episode]]:
    """Each takes an episode, and a frame around its middle."""
    other = read_frames(other_video)

    def other_task(whole: Episode, _: int) -> Episode:
        frames = other[np.linspace(0, len(other) - 1, len(whole)).astype(int)]
        return Episode(frames, np.roll(whole.state, 3, 1), np.roll(whole.action, 3, 1))

    return {
        "unfinished": lambda whole, at: whole.at(range(at)),
        "retry": _retry,
        "jump back": lambda whole, at: whole.at(range(at), range(max(0, at - 75), len(whole))),
        "idle": _idle,
        "frozen": _frozen,
        "black": lambda whole, _: replace(whole, frames=whole.frames * 0),
        "other-task": other_task,
        "out-of-step": _late,
        "reversed": lambda whole, _: whole.at(range(len(whole))[::-1]),
    }
