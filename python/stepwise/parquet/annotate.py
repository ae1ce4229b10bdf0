"""Writes a copy of a data set with its steps and progress. It appears whole or not at all."""

import json
import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from .columns import STAGE_TYPES, Stage, progress_rows, put, stage_cells, stages_of, with_subtasks
from .files import episode_name, episodes_in, numbers, read_info, read_table, tables_in

HEADS = ("sparse", "dense")


def _check(source: Path, copy: Path) -> None:
    if not (source / "meta/info.json").is_file():
        raise ValueError(f"{source} has no meta/info.json; name the folder of a LeRobot data set")
    version = read_info(source)["codebase_version"]
    if not version.startswith("v3"):
        raise ValueError(
            f"{source} has format {version}, and only format 3 has columns for steps; convert it"
            " with LeRobot's `python -m lerobot.scripts.convert_dataset_v21_to_v30`"
        )
    if copy.resolve().is_relative_to(source.resolve()):
        raise ValueError(f"{copy} would change the data set {source}; name a folder outside it")
    if copy.exists() and (not copy.is_dir() or any(copy.iterdir())):
        raise ValueError(f"{copy} exists and is no empty folder; remove it, or name another")


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=4, ensure_ascii=False), encoding="utf-8")


def _placed(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_episodes(path: Path, tables: list[pa.Table], schema: pa.Schema) -> None:
    """A row group for each, so that a reader can fetch one alone."""
    with parquet.ParquetWriter(_placed(path), schema) as writer:
        for table in tables:
            writer.write_table(table, len(table))


def _link(file: Path, to: Path) -> None:
    for way in (os.link, os.symlink):
        with suppress(OSError):
            return way(file.resolve(), to)
    shutil.copyfile(file, to)


def _copy_the_rest(source: Path, copy: Path) -> None:
    """What is not there yet, but for the caches of git and the hub, and info.json."""
    for folder, folders, files in os.walk(source, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(folder, name) for name in files):
            within = file.relative_to(source)
            if within != Path("meta/info.json") and file.exists() and not (copy / within).exists():
                bring = _link if within.parts[0] in ("videos", "images") else shutil.copyfile
                bring(file, _placed(copy / within))


def _write_frames(
    source: Path, copy: Path, found: dict[str, Any], fps: float
) -> tuple[dict[int, list[Stage]], list[pa.Table]]:
    stages, progress = {}, []
    for path in tables_in(source / "data"):
        tables = []
        for number, episode in episodes_in(read_table(path)):
            own = found.get(episode_name(number))
            stages[number] = stages_of(own, numbers(episode, "frame_index")[:, 0], fps)
            tables.append(with_subtasks(episode, stages[number]))
            progress.append(progress_rows(episode, own, fps))
        if tables:
            _write_episodes(copy / path.relative_to(source), tables, tables[0].schema)
    if not stages:
        raise ValueError(f"{source} has no frames in its data folder; download it")
    return stages, progress


def _write_stages(
    source: Path, copy: Path, stages: dict[int, list[Stage]], order: list[str], fps: float
) -> None:
    for path in tables_in(source / "meta/episodes"):
        table = read_table(path)
        cells = [stage_cells(stages.get(n, []), fps) for n in table["episode_index"].to_pylist()]
        for head in HEADS:
            for name, kind in STAGE_TYPES.items():
                values = pa.array([cell[name] for cell in cells], pa.list_(kind))
                table = put(table, f"{head}_subtask_{name}", values)
        parquet.write_table(table, _placed(copy / path.relative_to(source)))
    shares: dict[str, float] = dict.fromkeys(order, 0)
    for own in stages.values():
        frames = Counter[str]()
        for stage in own:
            frames[stage.name] += stage.last + 1 - stage.first
        for name, count in frames.items():
            shares[name] += count / frames.total()
    whole = sum(shares.values())
    for head in HEADS:
        proportions = {name: share / whole for name, share in shares.items() if share}
        _write_json(_placed(copy / f"meta/temporal_proportions_{head}.json"), proportions)


def _write_progress(copy: Path, tables: list[pa.Table], repo_id: str, info: dict[str, Any]) -> None:
    """Up to 0.6 LeRobot reads the first file, and from 0.7 a score."""
    _write_episodes(copy / "sarm_progress.parquet", tables, tables[0].schema)
    signal = {"description": "Share of the task that is done", "greater_is_better": True}
    signal |= {"bounds": [0, 1], "allow_nan": True}
    totals = {key: info.get(key, 0) for key in ("total_episodes", "total_frames")}
    notes = {
        "format": "lerobot.scores",
        "schema_version": "1",
        "dataset": json.dumps({"repo_id": repo_id} | totals),
        "info": json.dumps({"signals": {f"progress_{head}": signal for head in HEADS}}),
    }
    schema = tables[0].schema.with_metadata({f"lerobot.scores.{k}": v for k, v in notes.items()})
    _write_episodes(copy / "scores/stepwise.parquet", tables, schema)


def _write(source: Path, copy: Path, given: dict[str, Any], repo_id: str) -> dict[int, list[Stage]]:
    info = read_info(source)
    stages, progress = _write_frames(source, copy, given["episodes"], info["fps"])
    order = [step["name"] for step in given["graph"]["steps"]]
    _write_stages(source, copy, stages, order, info["fps"])
    _write_progress(copy, progress, repo_id, info)
    _copy_the_rest(source, copy)
    for column in ("language_persistent", "language_events"):
        info["features"][column] = {"dtype": "language", "shape": [1], "names": None}
    _write_json(copy / "meta/info.json", info)
    return stages


def run(source: Path, copy: Path, annotations: Path | None = None) -> dict[str, Any]:
    """Without annotations it only checks."""
    _check(source, copy)
    if annotations is None:
        return {}
    given = json.loads(annotations.read_text(encoding="utf-8"))
    repo_id = given["repo_id"] or f"{copy.parent.name}/{copy.name}"
    aside = _placed(copy.resolve().with_name(f".{copy.name}.{os.getpid()}"))
    try:
        stages = _write(source, aside, given, repo_id)
        aside.replace(copy.resolve())
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    bare = [number for number, own in stages.items() if not own]
    return {"folder": str(copy), "repo_id": repo_id, "episodes": len(stages), "without_steps": bare}
