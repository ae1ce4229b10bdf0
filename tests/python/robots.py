"""Small LeRobot data sets of a made-up task, whose true steps are known."""

import json
import subprocess

import numpy as np
import pyarrow as pa
from pyarrow import parquet

TOP, WRIST = "observation.images.top", "observation.images.wrist"
FPS, STEPS = 10, 4
POSES = np.random.default_rng(0).normal(size=(STEPS + 1, 6))
LOOKS = np.random.default_rng(1).uniform(30, 220, (2, STEPS + 1, 4, 4, 3))
PATHS = {
    "v2.1": (
        "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    ),
    "v3.0": (
        "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    ),
}


def phases(number):
    """For each frame, its step and how far through that it is."""
    lengths = np.random.default_rng(number).integers(12, 22, STEPS)
    return np.concatenate([step + np.arange(n) / n for step, n in enumerate(lengths)])


def _along(keys, phase):
    step, part = phase.astype(int), (phase % 1 / 2).reshape(-1, *[1] * (keys.ndim - 1))
    return keys[step] * (1 - part) + keys[step + 1] * part


def episode(number, phase=None):
    phase = phases(number) if phase is None else phase
    noise = np.random.default_rng(number).normal(0, 0.02, (len(phase), 6))
    state = _along(POSES, phase) + noise
    views = {name: _along(looks, phase) for name, looks in zip((TOP, WRIST), LOOKS, strict=True)}
    return views | {"observation.state": state, "action": state + noise}


def _write_video(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "4x4", "-r", str(FPS), "-i", "-"]
    command = ["ffmpeg", *raw, "-s", "64x48", "-pix_fmt", "yuv420p", "-g", "2", "-y", path]
    subprocess.run(command, input=frames.astype("u1").tobytes(), check=True, capture_output=True)


def _write_table(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(table, path)


def _rows(number, streams, first):
    frames = np.arange(len(streams["action"]))
    lists = {
        name: pa.array(streams[name].tolist(), pa.list_(pa.float32()))
        for name in ("observation.state", "action")
    }
    counts = {"frame_index": frames, "episode_index": frames * 0 + number, "index": frames + first}
    return pa.table(lists | counts | {"timestamp": (frames / FPS).astype("f4")})


def write_data_set(root, episodes, version="v3.0"):
    """`episodes` has each one's streams by its number."""
    features = {
        name: {"dtype": "float32", "shape": [6]} for name in ("action", "observation.state")
    }
    features |= {camera: {"dtype": "video"} for camera in (TOP, WRIST)}
    data, video = PATHS[version]
    info = {"codebase_version": version, "fps": FPS, "total_episodes": 50, "features": features}
    (root / "meta").mkdir(parents=True)
    (root / "meta/info.json").write_text(
        json.dumps(info | {"data_path": data, "video_path": video})
    )
    tables, listed, first = [], [], 0
    for number, streams in episodes.items():
        tables.append(_rows(number, streams, first))
        end = first + len(tables[-1])
        row = {"episode_index": number, "tasks": ["Stack"], "length": end - first}
        where = {"chunk_index": 0, "file_index": 0}
        where |= {"from_timestamp": first / FPS, "to_timestamp": end / FPS}
        listed.append(row | {f"videos/{c}/{k}": v for c in (TOP, WRIST) for k, v in where.items()})
        first = end
    if version == "v2.1":
        (root / "meta/episodes.jsonl").write_text("\n".join(map(json.dumps, listed)))
    else:
        _write_table(
            root / "meta/episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(listed)
        )
        tables = [pa.concat_tables(tables)]
        episodes = {0: {c: np.concatenate([e[c] for e in episodes.values()]) for c in (TOP, WRIST)}}
    for (number, streams), table in zip(episodes.items(), tables, strict=True):
        place = {"episode_chunk": 0, "episode_index": number, "chunk_index": 0, "file_index": 0}
        _write_table(root / data.format(**place), table)
        for camera in (TOP, WRIST):
            _write_video(root / video.format(video_key=camera, **place), streams[camera])
    return root
