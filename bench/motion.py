"""What motion is worth: with and without it, on real sets and on work that is done and undone."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from common import SETS, DataSet, Tool, argument_parser, print_table, read_rows, write_rows
from episodes import FPS, RAW, read_frames

PIECE, PIECES = 2 * FPS, 8  # frames, and of them in a recording


def write_video(path: Path, frames: NDArray[np.uint8], shaken: bool) -> None:
    """A shaken camera drifts by up to 5% of the picture and rolls by 2 degrees, twice a second."""
    phase = sum(path.name.encode())
    x, y, roll = (f"sin({pace}*t+{phase * pace})" for pace in (9, 13, 7))
    shake = f"rotate=0.035*{roll},crop=280:208:20+14*{x}:16+10*{y}"
    encoding = ["-pix_fmt", "yuv420p", "-preset", "veryfast", "-threads", "1", "-y", str(path)]
    command = ["ffmpeg", *RAW, "-i", "-", "-vf", shake if shaken else "null", *encoding]
    subprocess.run(command, input=frames.tobytes(), check=True, capture_output=True)


def reversals(data: Path, folder: Path, shaken: bool) -> DataSet:
    """Two seconds around each grasp and release of the can, both ways, in a random order."""
    root = data / "lerobot/can-v2"
    if not (folder / "labels.csv").exists():
        (folder / "recordings").mkdir(parents=True, exist_ok=True)
        labels = []
        for number, event in enumerate(read_rows(root / "gripper_events.csv")):
            name = event["recording"]
            frames, steps = read_frames(next(root.glob(f"videos/*/*/{name}.mp4"))), {}
            for kind in ("grasp", "release"):
                first = min(round(float(event[kind]) * FPS) - PIECE // 2, len(frames) - PIECE)
                steps[kind] = frames[first : first + PIECE]
                steps[f"{kind} reversed"] = steps[kind][::-1]
            random, order = np.random.default_rng(number), list[str]()
            while len(order) < PIECES:
                more = random.permutation(list(steps)).tolist()
                order += more if more[:1] != order[-1:] else []
            video = np.concatenate([steps[step] for step in order])
            write_video(folder / f"recordings/{name}.mp4", video, shaken)
            for i, step in enumerate(order):
                times = {"start": i * PIECE / FPS, "end": (i + 1) * PIECE / FPS}
                labels.append({"recording": name, **times, "step": step})
        write_rows(folder / "labels.csv", labels)
    return DataSet(str(folder))


def quality(
    tool: Tool, data: Path, work: Path, group: DataSet, seeds: int, *flags: str
) -> list[str]:
    """mIoU without labels, and on the other recordings from one and from half of them."""
    truth = read_rows(group.labels(data))
    names = sorted({row["recording"] for row in truth})
    learn = ["learn", *group.inputs(data), "-o", work / "out", "--force", *flags]
    found, cells = work / "out/segments.csv", []
    for count in (0, 1, len(names) // 2):
        scores = []
        for seed in range(seeds):
            taught = [names[(seed * count + seed + i) % len(names)] for i in range(count)]
            given = [row for row in truth if row["recording"] in taught]
            rest = write_rows(work / "rest.csv", [row for row in truth if row not in given])
            word = ["--labels", write_rows(work / "given.csv", given)] if given else []
            tool.run(*learn, "--seed", seed, "--steps", group.steps(data), *word)
            scores.append(tool.score(found, rest, *(["--by-name"] if given else [])).miou)
        cells.append(f"{fmean(scores):.1f}")
    return cells


def times(tool: Tool, work: Path, videos: dict[str, Path]) -> Iterator[list[str]]:
    for name, video in videos.items():
        for backbone in ("dinov2-small", "basic"):
            seconds = {"off": np.inf, "on": np.inf}
            for motion in ("off", "on") * 2:
                shutil.rmtree(work / "cache", ignore_errors=True)
                flags = ["--cache", work / "cache", "--backbone", backbone, "--motion", motion]
                used = tool.run("features", video, "-o", work / "tables", *flags).cpu_seconds
                seconds[motion] = min(seconds[motion], used)
            yield [name, backbone, f"{seconds['on'] / seconds['off']:.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("work", type=Path, help="a folder for the made videos, which are kept")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", default="golf,handwash,reversed,shaken")
    parser.add_argument("--motions", default="off,on")
    parser.add_argument("--time", nargs="+", type=Path, help="videos to time instead")
    options, flags = parser.parse_known_args()
    tool, data, work = Tool(options.cli, options.threads), options.data, options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if options.time:
        videos = {video.name: video for video in options.time}
        print_table(["video", "backbone", "CPU time, on / off"], times(tool, work, videos))
        return

    def rows() -> Iterator[list[str]]:
        for name in options.sets.split(","):
            group = (
                SETS[name][0] if name in SETS else reversals(data, work / name, name == "shaken")
            )
            own = [*flags, *([] if name in SETS else ["--fps", "4"])]
            for motion in options.motions.split(","):
                given = tool, data, work, group, options.seeds
                yield [name, motion, *quality(*given, "--motion", motion, *own)]

    print_table(["set", "motion", "no labels", "one labelled", "half labelled"], rows())


if __name__ == "__main__":
    main()
