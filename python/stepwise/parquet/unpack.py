"""Lists a data set's episodes, and puts each one's state, actions and pictures into the cache."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from . import pictures
from .files import episode_name, episodes_in, numbers, read_info, read_table, tables_in

Episode = dict[str, Any]
VIDEO_COLUMNS = ("chunk_index", "file_index", "from_timestamp", "to_timestamp")


def _is_stream(name: str, feature: dict[str, Any]) -> bool:
    """Some robots split their state, as in observation.state.gripper."""
    named = f"{name}.".startswith(("observation.state.", "action."))
    return named and feature.get("dtype", "").startswith(("float", "int", "uint", "bool"))


def _episode(number: int, row: dict[str, Any]) -> Episode:
    tasks = row.get("tasks") or [None]
    task = tasks if isinstance(tasks, str) else tasks[0]
    streams: Episode = {"videos": {}, "pictures": {}, "tables": {}}
    return {"name": episode_name(number), "task": task or None} | streams


def _listed(root: Path, info: dict[str, Any]) -> dict[int, Episode]:
    lines = root / "meta/episodes.jsonl"
    tables = tables_in(root / "meta/episodes")
    if not tables and lines.exists():
        rows = [json.loads(line) for line in lines.read_bytes().splitlines() if line.strip()]
        return {row["episode_index"]: _episode(row["episode_index"], row) for row in rows}
    cameras = [name for name, kind in info["features"].items() if kind.get("dtype") == "video"]
    columns = [f"videos/{camera}/{part}" for camera in cameras for part in VIDEO_COLUMNS]
    episodes = {}
    for path in tables:
        for row in read_table(path, ["episode_index", "tasks", *columns]).to_pylist():
            episode = episodes[row["episode_index"]] = _episode(row["episode_index"], row)
            for camera in cameras:
                chunk, file, start, end = (row.get(f"videos/{camera}/{p}") for p in VIDEO_COLUMNS)
                if start is None or end is None or not 0 <= start < end < np.inf:
                    continue
                video = info["video_path"].format(
                    video_key=camera, chunk_index=chunk, file_index=file
                )
                episode["videos"][camera] = {"file": video, "start": start, "end": end}
    return episodes


def _by_frame(rows: NDArray[Any], frames: NDArray[Any]) -> NDArray[np.float32]:
    """Row i is frame i. A value that is missing repeats the one before it."""
    if not 0 <= frames.min() <= frames.max() < 100 * len(frames):
        raise ValueError("its frame_index does not count the frames of an episode")
    placed = np.full((int(frames.max()) + 1, rows.shape[1]), np.nan, np.float32)
    placed[frames.astype(int)] = rows
    known = np.isfinite(placed)
    last = np.maximum.accumulate(np.where(known, np.arange(len(placed))[:, None], 0))
    filled = np.take_along_axis(placed, np.maximum(last, known.argmax(0)), 0)
    return np.nan_to_num(filled, posinf=0, neginf=0)


def _save(path: Path, rows: NDArray[np.float32]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{os.getpid()}.npy")
    np.save(aside, rows)
    aside.replace(path)


def _unpack(path: Path, streams: list[str], cache: Path, episodes: dict[int, Episode]) -> None:
    table = read_table(path, ["episode_index", "frame_index", *streams])
    for number, own in episodes_in(table):
        frames = numbers(own, "frame_index")[:, 0]
        for stream in (name for name in streams if name in own.column_names):
            values = numbers(own, stream)
            if not np.isfinite(values).any():
                continue
            rows = _by_frame(values, frames)
            key = hashlib.sha256(repr(rows.shape).encode() + rows.tobytes()).hexdigest()[:32]
            file = cache / "lerobot" / key[:2] / f"{key}.npy"
            if not file.exists() or file.stat().st_size < rows.nbytes:
                _save(file, rows)
            with suppress(OSError):
                os.utime(file)  # the cache is pruned by the time of last use
            episodes.setdefault(number, _episode(number, {}))["tables"][stream] = str(file)


def _unpack_pictures(
    path: Path, cameras: dict[str, bool], cache: Path, fps: float, episodes: dict[int, Episode]
) -> None:
    """A camera that is not wanted is only named."""
    runs = [(number, len(own)) for number, own in episodes_in(read_table(path, ["episode_index"]))]
    for camera in (name for name in parquet.read_schema(path).names if name in cameras):
        videos = [(pictures.place_in(cache, path, camera, n, fps), rows) for n, rows in runs]
        if cameras[camera]:
            pictures.unpack(path, camera, videos, fps)
        for (number, _), (video, _) in zip(runs, videos, strict=True):
            if video.exists() or not cameras[camera]:
                episodes.setdefault(number, _episode(number, {}))["pictures"][camera] = str(video)


def run(root: Path, cache: Path, wanted: Path) -> dict[str, Any]:
    """`wanted` is "=" and the names of the streams that will be read; without any, all are."""
    chosen = tuple(f".{name.strip()}" for name in str(wanted)[1:].split(",") if name)
    info = read_info(root)
    if not 1e-4 <= info["fps"] <= 1e6:
        raise ValueError(f"{root}/meta/info.json has {info['fps']} frames a second; correct it")
    episodes = _listed(root, info)
    streams = [name for name, kind in info["features"].items() if _is_stream(name, kind)]
    streams.sort(key=lambda name: name.startswith("action"))
    cameras = {
        name: not chosen or f".{name}".endswith(chosen)
        for name, kind in info["features"].items()
        if kind.get("dtype") == "image"
    }
    faults = []
    for path in tables_in(root / "data") if streams or cameras else []:
        try:
            _unpack(path, streams, cache, episodes)
            if cameras:
                _unpack_pictures(path, cameras, cache, info["fps"], episodes)
        except (KeyError, ValueError, pa.ArrowException) as error:
            faults.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    more = f", as are those of {len(faults) - 1} more files" if len(faults) > 1 else ""
    return {
        "fps": info["fps"],
        "episodes": [episodes[number] for number in sorted(episodes)],
        "warnings": [f"{fault}. Its streams are left out{more}" for fault in faults[:1]],
    }
