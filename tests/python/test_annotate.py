import hashlib
import json
import shutil

import numpy as np
import pytest
from pyarrow import parquet
from support import CLI, stepwise, write_rows

from robots import FPS, STEPS, TOP, episode, phases, write_data_set

pytestmark = pytest.mark.skipif(not CLI, reason="STEPWISE_CLI names the tool")
NUMBERS = [0, 2, 3, 9]
NAMES = ["reach", 'grip "it"', "lift", "lösen"]
DATA = "data/chunk-000/file-000.parquet"


def digests(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def firsts(number):
    return np.flatnonzero(phases(number) % 1 == 0).tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A data set, a procedure with its true steps, and the annotated copy `lab/out`."""
    folder = tmp_path_factory.mktemp("annotate")
    write_data_set(folder / "arm", {number: episode(number) for number in NUMBERS})
    (folder / "arm/README.md").write_text("A card")
    chapters = [
        {"recording": f"episode_{number:06d}", "start": first / FPS, "step": name}
        for number in NUMBERS
        for name, first in zip(NAMES, firsts(number), strict=True)
    ]
    write_rows(folder / "labels.csv", chapters)
    stepwise(folder, "learn", "arm", "-o", "steps", "--labels=labels.csv", "--backbone=basic")
    before = digests(folder / "arm")
    stepwise(folder, "annotate", "steps", "arm", "-o", "lab/out")
    assert digests(folder / "arm") == before
    return folder


def test_every_frame_holds_its_episodes_subtasks(folder):
    file = parquet.ParquetFile(folder / "lab/out" / DATA)
    source = parquet.read_table(folder / "arm" / DATA)
    assert file.read(source.column_names).equals(source) and file.num_row_groups == len(NUMBERS)
    rows = file.read_row_group(3).to_pylist()
    said = {"role": "assistant", "style": "subtask", "camera": None, "tool_calls": None}
    wanted = [
        said | {"content": name, "timestamp": rows[first]["timestamp"]}
        for name, first in zip(NAMES, firsts(9), strict=True)
    ]
    assert all(
        row["language_persistent"] == wanted and row["language_events"] == [] for row in rows
    )
    features = json.loads((folder / "lab/out/meta/info.json").read_text())["features"]
    assert features["language_events"] == {"dtype": "language", "shape": [1], "names": None}


def test_stages_and_progress_count_frames_in_the_episode(folder):
    out = folder / "lab/out"
    row = parquet.read_table(out / "meta/episodes/chunk-000/file-000.parquet").to_pylist()[1]
    assert row["dense_subtask_names"] == NAMES and row["sparse_subtask_start_frames"] == firsts(2)
    assert row["dense_subtask_end_frames"] == [n - 1 for n in [*firsts(2)[1:], len(phases(2))]]
    shares = json.loads((out / "meta/temporal_proportions_dense.json").read_text())
    true = np.mean([np.bincount(phases(n).astype(int)) / len(phases(n)) for n in NUMBERS], 0)
    assert list(shares) == NAMES and list(shares.values()) == pytest.approx(true)
    progress = parquet.read_table(
        out / "sarm_progress.parquet", filters=[("episode_index", "=", 2)]
    )
    assert progress["index"][0].as_py() == len(phases(0))
    assert progress["progress_dense"].to_numpy() == pytest.approx(phases(2) / STEPS, abs=0.15)
    named = parquet.read_schema(out / "scores/stepwise.parquet").metadata
    assert json.loads(named[b"lerobot.scores.dataset"])["repo_id"] == "lab/out"


def test_videos_are_linked_and_the_rest_is_copied(folder):
    video = f"videos/{TOP}/chunk-000/file-000.mp4"
    assert (folder / "lab/out" / video).samefile(folder / "arm" / video)
    assert not (folder / "lab/out/README.md").samefile(folder / "arm/README.md")


def test_annotating_a_copy_replaces_its_subtasks(folder):
    stepwise(folder, "annotate", "steps", "lab/out", "-o", "twice")
    once, twice = (parquet.read_table(folder / name / DATA) for name in ("lab/out", "twice"))
    assert twice.to_pylist() == once.to_pylist()


def test_what_cannot_be_written_leaves_nothing(folder, tmp_path):
    def refusal(source, copy):
        return stepwise(folder, "annotate", "steps", source, "-o", copy, status=2).stderr

    assert "name a folder outside it" in refusal("arm", "arm/inside")
    assert "is no empty folder" in refusal("arm", "lab/out")
    old = write_data_set(tmp_path / "old", {0: episode(0)}, "v2.1")
    assert "convert_dataset_v21_to_v30" in refusal(old, tmp_path / "new")
    broken = shutil.copytree(folder / "arm", tmp_path / "broken")
    (broken / "data/chunk-000/file-001.parquet").write_text("cut short")
    assert "file-001.parquet cannot be read" in refusal(broken, tmp_path / "new")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "old"]
