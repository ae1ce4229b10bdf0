"""Streams: cuts at a robot's grasps and releases, and what sensors and noise add to a camera."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

from common import SETS, DataSet, Tool, argument_parser, print_table, read_rows, write_rows

NEAR = 0.3  # seconds


def share_of_events_cut(procedure: Path, events: Path) -> float:
    rows = read_rows(procedure / "segments.csv")
    hits = []
    for event in read_rows(events):
        own = [row for row in rows if row["recording"] == event["recording"]]
        cuts = np.array([float(row[edge]) for row in own for edge in ("start", "end")])
        hits += [np.any(abs(cuts - float(event[kind])) <= NEAR) for kind in ("grasp", "release")]
    return 100 * fmean(hits)


def robot_rows(tool: Tool, data: Path, work: Path, seeds: int) -> Iterator[list[str]]:
    root = data / "lerobot/can-v2"
    for streams in ("cam_high", "state", None):
        shares = []
        for seed in range(seeds):
            flags = ["--steps", 8, "--seed", seed, *(["--streams", streams] if streams else [])]
            tool.run("learn", root, "-o", work / "can", "--force", *flags)
            shares.append(share_of_events_cut(work / "can", root / "gripper_events.csv"))
        yield [streams or "all", f"{fmean(shares):.0f}", " ".join(f"{s:.0f}" for s in shares)]


def salads_list(group: DataSet, data: Path, work: Path) -> Path:
    rows = []
    random = np.random.default_rng(0)
    for camera in sorted((data / group.folder / "recordings").glob("*.npy")):
        walks = work / camera.name
        np.save(walks, random.normal(size=(len(np.load(camera)), 1000)).cumsum(0).astype("f4"))
        sensors = data / "features/salads-sensors/recordings" / camera.name
        for stream, file in {"camera": camera, "sensors": sensors, "walks": walks}.items():
            rows.append({"recording": camera.stem, "stream": stream, "file": file, "rate": 3})
    return write_rows(work / "list.csv", rows)


def salads_rows(tool: Tool, data: Path, work: Path, seeds: int) -> Iterator[list[str]]:
    for streams in ("camera", "camera,sensors", "camera,sensors,walks"):
        scores = []
        for group in SETS["salads-mid"]:
            flags = [salads_list(group, data, work), "--steps", group.steps(data), "--force"]
            for seed in range(seeds):
                tool.run("learn", *flags, "-o", work / "out", "--streams", streams, "--seed", seed)
                scores.append(tool.score(work / "out/segments.csv", group.labels(data)).miou)
        yield [streams, f"{fmean(scores):.1f}", " ".join(f"{s:.1f}" for s in scores)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=["robot", "salads"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        given = Tool(options.cli, options.threads), options.data.resolve(), Path(folder)
        if options.only != "salads":
            header = ["can-v2", f"events cut within {NEAR} s, %", "by seed"]
            print_table(header, robot_rows(*given, options.seeds))
        if options.only != "robot":
            header = ["salads-mid", "mIoU", "by group and seed"]
            print_table(header, salads_rows(*given, options.seeds))


if __name__ == "__main__":
    main()
