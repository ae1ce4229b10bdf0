import csv
import json
import os
import subprocess

import pytest

from stepwise import lerobot

pyarrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

TOP, WRIST = "observation.images.top", "observation.images.wrist"


def episode(index, task, top, wrist):
    row = {"episode_index": index, "tasks": [task], "length": 10}
    for camera, values in ((TOP, top), (WRIST, wrist)):
        names = ("chunk_index", "file_index", "from_timestamp", "to_timestamp")
        row |= {f"videos/{camera}/{n}": v for n, v in zip(names, values, strict=True)}
    return row


@pytest.fixture
def root(tmp_path):
    """Three episodes. Each camera starts a new file at its own moment, as in real data sets."""
    root = tmp_path / "arm"
    (root / "meta/episodes/chunk-000").mkdir(parents=True)
    info = {
        "codebase_version": "v3.0",
        "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
        "features": {"action": {}, TOP: {"dtype": "video"}, WRIST: {"dtype": "video"}},
    }
    (root / "meta/info.json").write_text(json.dumps(info))
    rows = [
        episode(0, 'Pour "Öl", slowly', (0, 0, 0.0, 1.0), (0, 0, 0.0, 1.0)),
        episode(1, "=SUM(A1)", (0, 0, 1.0, 2.5), (0, 0, 1.0, 2.5)),
        episode(2, "Stack", (0, 0, 2.5, 4.0), (0, 1, 0.0, 1.5)),
    ]
    for file, part in enumerate((rows[:2], rows[2:])):
        path = root / f"meta/episodes/chunk-000/file-{file:03d}.parquet"
        parquet.write_table(pyarrow.Table.from_pylist(part), path)
    return root


def test_the_list_holds_one_cameras_episodes(root):
    output = root.parent / "lists/episodes.csv"
    assert lerobot.main([str(root), "-o", str(output), "--camera", "wrist"]) == 0
    videos = f"../arm/videos/{WRIST}/chunk-000"
    assert list(csv.reader(output.read_text(encoding="utf-8").splitlines())) == [
        ["recording", "file", "start", "end", "task"],
        ["episode_000000", f"{videos}/file-000.mp4", "0.0", "1.0", 'Pour "Öl", slowly'],
        ["episode_000001", f"{videos}/file-000.mp4", "1.0", "2.5", "'=SUM(A1)"],
        ["episode_000002", f"{videos}/file-001.mp4", "0.0", "1.5", "Stack"],
    ]


def test_an_unknown_camera_is_refused_with_the_choices(root, capsys):
    assert lerobot.main([str(root), "-o", str(root / "list.csv"), "--camera", "side"]) == 2
    assert f"one of {TOP}, {WRIST}" in capsys.readouterr().err
    assert not (root / "list.csv").exists()


@pytest.mark.skipif("STEPWISE_CLI" not in os.environ, reason="STEPWISE_CLI names the tool")
def test_the_tool_reads_the_list(root):
    video = root / f"videos/{TOP}/chunk-000/file-000.mp4"
    video.parent.mkdir(parents=True)
    render = ["ffmpeg", "-nostdin", "-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=4", video]
    subprocess.run(render, check=True, capture_output=True)
    assert lerobot.main([str(root), "-o", str(root / "list.csv")]) == 0
    command = [os.environ["STEPWISE_CLI"], "features", root / "list.csv", "-o", root / "out"]
    flags = ["--backbone", "basic", "--fps", "2", "--cache", root / "cache", "--json"]
    result = json.loads(subprocess.run(command + flags, check=True, capture_output=True).stdout)
    stretches = [(one["start"], one["end"], one["rows"]) for one in result["recordings"]]
    assert stretches == [(0, 1, 2), (1, 2.5, 3), (2.5, 4, 3)]
