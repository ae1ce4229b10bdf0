"""An episode's steps and progress, in the columns that LeRobot reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .files import numbers

_JSON = pa.json_() if hasattr(pa, "json_") else pa.string()
_SAID = [pa.field("role", pa.string(), False), ("content", pa.string()), ("style", pa.string())]
_ABOUT = [("camera", pa.string()), ("tool_calls", pa.list_(_JSON))]
_TIME = pa.field("timestamp", pa.float32(), False)
PERSISTENT = pa.list_(pa.struct([*_SAID, _TIME, *_ABOUT]))
EVENTS = pa.list_(pa.struct([*_SAID, *_ABOUT]))
# pyarrow builds JSON only by casting text.
_AS_TEXT = pa.list_(pa.struct([*_SAID, _TIME, _ABOUT[0], ("tool_calls", pa.list_(pa.string()))]))
STAGE_TYPES = {
    "names": pa.string(),
    "start_frames": pa.int64(),
    "end_frames": pa.int64(),
    "start_times": pa.float64(),
    "end_times": pa.float64(),
}
# Times are written to the millisecond.
_ROUNDING = 6e-4


@dataclass(frozen=True)
class Stage:
    name: str
    first: int  # frames, counted in the episode
    last: int


def put(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, values)
    return table.append_column(name, values)


def stages_of(found: dict[str, Any] | None, frames: NDArray[Any], fps: float) -> list[Stage]:
    times = frames / fps + _ROUNDING
    segments = found["segments"] if found else []
    within = ((name, frames[(times >= start) & (times < end)]) for name, start, end in segments)
    return [Stage(name, int(own.min()), int(own.max())) for name, own in within if len(own)]


def stage_cells(stages: list[Stage], fps: float) -> dict[str, list[Any]]:
    return {
        "names": [stage.name for stage in stages],
        "start_frames": [stage.first for stage in stages],
        "end_frames": [stage.last for stage in stages],
        "start_times": [stage.first / fps for stage in stages],
        "end_times": [(stage.last + 1) / fps for stage in stages],
    }


def with_subtasks(episode: pa.Table, stages: list[Stage]) -> pa.Table:
    """A subtask holds until the next, and the first from the start. Rows of other styles stay."""
    frames, times = (numbers(episode, name)[:, 0] for name in ("frame_index", "timestamp"))
    had = "language_persistent" in episode.column_names
    rows = (episode["language_persistent"][0].as_py() or []) if had else []
    rows = [row for row in rows if row["style"] != "subtask"]
    for number, stage in enumerate(stages):
        time = times[np.argmax(frames == stage.first) if number else 0]
        row = {"role": "assistant", "content": stage.name, "style": "subtask"}
        rows.append(row | {"timestamp": time})
    rows.sort(key=lambda row: row["timestamp"])
    lists = pa.array([rows], _AS_TEXT).take(np.zeros(len(episode), int)).cast(PERSISTENT)
    episode = put(episode, "language_persistent", lists)
    if "language_events" in episode.column_names:
        return episode
    none = pa.ListArray.from_arrays(
        np.zeros(len(episode) + 1, "i4"), pa.nulls(0, EVENTS.value_type)
    )
    return episode.append_column("language_events", none)


def progress_rows(episode: pa.Table, found: dict[str, Any] | None, fps: float) -> pa.Table:
    keys = ("index", "episode_index", "frame_index")
    columns = {key: numbers(episode, key)[:, 0].astype(np.int64) for key in keys}
    progress = np.full(len(episode), np.nan)
    if found:
        times = found["start"] + np.arange(len(found["progress"])) / found["rate"]
        progress = np.interp(columns["frame_index"] / fps, times, found["progress"])
    both = dict.fromkeys(("progress_sparse", "progress_dense"), progress.astype(np.float32))
    return pa.table(columns | both)
