"""LeRobot writes a data set, stepwise annotates it, and LeRobot's own readers load the copy.

It needs `pip install 'lerobot[dataset]'`, with Python 3.12, and the stepwise that pip installs.
"""

import json
import tempfile
from pathlib import Path

import lerobot
import numpy as np
from lerobot.datasets import LeRobotDataset
from lerobot.datasets.language_render import active_at
from lerobot.rewards.sarm.rabc import RABCWeights
from lerobot.rewards.sarm.sarm_utils import find_stage_and_tau
from lerobot.utils.collate import lerobot_collate_fn
from torch.utils.data import DataLoader

from common import Tool, argument_parser, read_rows
from episodes import CAMERA, FPS, read_episode

EPISODES = 4
INSET = "observation.images.inset"  # kept inside Parquet


def record(source: Path, root: Path) -> None:
    features = {
        "observation.state": {"dtype": "float32", "shape": (26,), "names": None},
        "action": {"dtype": "float32", "shape": (26,), "names": None},
        CAMERA: {"dtype": "video", "shape": (60, 80, 3), "names": ["height", "width", "channel"]},
        INSET: {"dtype": "image", "shape": (48, 64, 3), "names": ["height", "width", "channel"]},
    }
    data_set = LeRobotDataset.create("lab/cans", FPS, features=features, root=root)
    for number in range(EPISODES):
        episode = read_episode(source, number)
        for frame, state, action in zip(episode.frames, episode.state, episode.action, strict=True):
            values = {"observation.state": state.astype("f4"), "action": action.astype("f4")}
            views = {CAMERA: frame[::4, ::4].copy(), INSET: frame[:144:3, 128::3].copy()}
            data_set.add_frame(values | views | {"task": "Move the can"})
        data_set.save_episode()
    data_set.finalize()


def count_agreeing(copy: LeRobotDataset, frames: list[dict[str, str]]) -> tuple[int, int]:
    """Of every tenth frame with a step: those whose subtask and stage are that step, and all."""
    shares = json.loads((copy.root / "meta/temporal_proportions_dense.json").read_text())
    agreeing = []
    for index in (i for i in range(0, len(frames), 10) if frames[i]["step"] != "background"):
        item = copy[index]
        episode = copy.meta.episodes[int(item["episode_index"])]
        rows = item["language_persistent"]
        subtask = active_at(float(item["timestamp"]), persistent=rows, style="subtask")
        lists = (episode[f"dense_subtask_{n}"] for n in ("names", "start_frames", "end_frames"))
        frame = int(item["frame_index"])
        stage, _ = find_stage_and_tau(frame, episode["length"], *lists, list(shares), shares)
        agreeing.append(subtask["content"] == list(shares)[stage] == frames[index]["step"])
    return sum(agreeing), len(agreeing)


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    tool = Tool(options.cli, options.threads)
    with tempfile.TemporaryDirectory() as folder:
        names = ("cans", "steps", "procedure", "keep.json", "frames.csv")
        source, annotated, procedure, keep, frames = (Path(folder, "lab", n) for n in names)
        record(options.data / "lerobot/can-v2", source)
        learned = tool.run("learn", source, "-o", procedure, "--steps", 6, "--backbone", "basic")
        streams = [each["name"] for each in learned.output["quality"]["streams"]["each"]]
        assert streams == [CAMERA, INSET, "observation.state", "action"]
        tool.run("segment", procedure, source, "--per-frame", "-o", frames)
        tool.run("annotate", procedure, source, "-o", annotated)
        tool.run("curate", procedure, "-o", keep)
        copy = LeRobotDataset("lab/steps", root=annotated, video_backend="pyav")
        agreeing, tried = count_agreeing(copy, read_rows(frames))
        print(f"LeRobot {lerobot.__version__}: {agreeing} of {tried} frames get their step")
        loader = DataLoader(copy, 8, shuffle=True, collate_fn=lerobot_collate_fn)
        assert len(next(iter(loader))["language_persistent"]) == 8
        weights = RABCWeights(copy, "stepwise", "progress_dense", chunk_size=FPS)
        batch, _ = weights.compute_batch_weights({"index": np.arange(0, len(copy), 10)})
        print(f"RA-BC weights run from {batch.min():.2f} to {batch.max():.2f}")
        kept = LeRobotDataset("lab/steps", root=annotated, episodes=json.loads(keep.read_text()))
        print(f"It loads the {kept.num_episodes} episodes that curate keeps")
        assert agreeing == tried and len(copy) == len(read_rows(frames))


if __name__ == "__main__":
    main()
