"""Lists the episodes of a LeRobot data set of version 3, where one MP4 holds many.

    python -m stepwise.lerobot DATASET -o episodes.csv --camera wrist
    stepwise learn episodes.csv -o procedure

It needs pyarrow, and serves a stepwise that pip did not install; the one that it did takes the
data set's folder itself, with its state and actions.
"""

import argparse
import csv
import json
import os
import sys
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Episode:
    """One row of a list."""

    recording: str
    file: Path
    start: float
    end: float
    task: str


def choose_camera(info: dict[str, Any], wanted: str | None) -> str:
    """A camera's full name. "wrist" also means "observation.images.wrist"."""
    cameras = [name for name, kind in info["features"].items() if kind.get("dtype") == "video"]
    if not cameras:
        raise ValueError("it has no videos; encode its pictures as videos first")
    if wanted is None and len(cameras) > 1:
        print(f"Using {cameras[0]}; --camera chooses among {', '.join(cameras)}", file=sys.stderr)
    for name in sorted(cameras, key=lambda name: name != wanted):
        if wanted in (None, name) or name.endswith(f".{wanted}"):
            return name
    raise ValueError(f"it has no camera '{wanted}'; give --camera one of {', '.join(cameras)}")


def read_episodes(root: Path, camera: str | None = None) -> list[Episode]:
    """Every episode as one camera saw it, in order."""
    from pyarrow import parquet

    info = json.loads((root / "meta/info.json").read_text(encoding="utf-8"))
    tables = sorted((root / "meta/episodes").rglob("*.parquet"))
    if not tables:
        raise ValueError("it has no meta/episodes; before version 3, give stepwise the folder")
    key = choose_camera(info, camera)
    parts = ("chunk_index", "file_index", "from_timestamp", "to_timestamp")
    columns = ["episode_index", "tasks", *(f"videos/{key}/{part}" for part in parts)]
    episodes = {}
    for table in tables:
        for row in parquet.ParquetFile(table).read(columns).to_pylist():
            index, tasks, chunk, file, start, end = (row[column] for column in columns)
            path = info["video_path"].format(video_key=key, chunk_index=chunk, file_index=file)
            task = tasks[0] if tasks else ""
            episodes[index] = Episode(f"episode_{index:06d}", root / path, start, end, task)
    return [episodes[index] for index in sorted(episodes)]


def write_list(episodes: list[Episode], output: Path) -> None:
    """Paths are relative to the list, so that it can move with the data set."""
    output.parent.mkdir(parents=True, exist_ok=True)
    aside = output.with_name(f".{output.name}.{os.getpid()}")
    with aside.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(field.name for field in fields(Episode))
        for episode in episodes:
            whole = episode.file.parent.resolve() / episode.file.name
            file = Path(os.path.relpath(whole, output.parent.resolve()))
            # As in all our CSV files, an apostrophe keeps a spreadsheet from running the text.
            guard = "'" if episode.task.startswith(("=", "+", "-", "@")) else ""
            writer.writerow(astuple(replace(episode, file=file, task=guard + episode.task)))
    aside.replace(output)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m stepwise.lerobot",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("dataset", type=Path, help="the folder that holds meta/info.json")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the list to write")
    parser.add_argument("--camera", help="the view to use; the first if not given")
    options = parser.parse_args(arguments)
    try:
        episodes = read_episodes(options.dataset, options.camera)
        write_list(episodes, options.output)
    except ImportError:
        fault = "its Parquet files need pyarrow; run `pip install pyarrow`"
    except KeyError as error:
        fault = f"its meta folder lacks {error}; download it again"
    except (OSError, ValueError) as error:
        fault = str(error)
    else:
        print(f"Wrote {len(episodes)} episodes to {options.output}")
        return 0
    print(f"stepwise: {options.dataset}: {fault}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
