import json
import os
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import CLI, read_rows, stepwise, write_rows

from robots import FPS, STEPS, TOP, WRIST, episode, phases, write_data_set
from stepwise import Procedure, UsageError

pytestmark = pytest.mark.skipif(not CLI, reason="STEPWISE_CLI names the tool")
NUMBERS = [0, 1, 3, 4, 7, 12]
LEARN = ["--backbone=basic", f"--steps={STEPS}"]


def streams_of(procedure):
    recipe = json.loads((procedure / "procedure.json").read_text())["recipe"]
    return [stream["name"] for stream in recipe["streams"]]


def assert_true_cuts(rows, name, number, shift=0):
    found = [float(row["start"]) for row in rows if row["recording"] == name]
    true = np.flatnonzero(phases(number) % 1 == 0) / FPS + shift
    assert found[1:] == pytest.approx(true[1:], abs=0.21)


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robots")
    for version in ("v2.1", "v3.0"):
        write_data_set(folder / version, {n: episode(n) for n in NUMBERS}, version)
        stepwise(folder, "learn", version, "-o", f"all-{version}", *LEARN)
    return folder


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_a_subset_gives_every_stream_in_the_episodes_own_times(sets, version):
    procedure = sets / f"all-{version}"
    assert streams_of(procedure) == [TOP, WRIST, "observation.state", "action"]
    recordings = json.loads((procedure / "procedure.json").read_text())["recordings"]
    assert [(each["name"], each["task"], each["start"]) for each in recordings] == [
        (f"episode_{number:06d}", "Stack", 0) for number in NUMBERS
    ]
    for number in NUMBERS:
        assert_true_cuts(read_rows(procedure / "segments.csv"), f"episode_{number:06d}", number)


def test_an_episode_in_a_shared_video_has_its_own_frames(sets):
    stepwise(sets, "segment", "all-v3.0", "v3.0", "--per-frame", "-o", "frames.csv")
    rows = [row for row in read_rows(sets / "frames.csv") if row["recording"] == "episode_000007"]
    assert [float(row["time"]) for row in rows] == pytest.approx(np.arange(len(phases(7))) / FPS)
    for version in ("v2.1", "v3.0"):
        stepwise(sets, "features", version, "-o", f"top-{version}", "--backbone=basic")
    own, cut = (np.load(sets / f"top-{v}/episode_000007.npy") for v in ("v2.1", "v3.0"))
    assert own.shape == cut.shape and np.corrcoef(own.ravel(), cut.ravel())[0, 1] > 0.98


def test_flags_choose_streams_and_a_procedure_keeps_to_its_own(sets):
    stepwise(sets, "learn", "v2.1", "-o", "two", "--camera=wrist", "--camera=top", *LEARN)
    assert streams_of(sets / "two") == [TOP, WRIST]
    stepwise(sets, "learn", "v3.0", "-o", "state", "--streams=state", *LEARN)
    assert streams_of(sets / "state") == ["observation.state"]
    said = stepwise(sets, "segment", "state", "v2.1", "-o", "state.csv").stderr
    assert "warning" not in said
    assert_true_cuts(read_rows(sets / "state.csv"), "episode_000003", 3)
    refused = stepwise(sets, "learn", "v2.1", "-o", "none", "--camera=side", status=2).stderr
    assert f"one of {TOP}, {WRIST}" in refused


def test_a_real_arms_few_smooth_axes_give_reliable_steps(tmp_path):
    if not (data := os.environ.get("STEPWISE_DATA")):
        pytest.skip("needs lerobot/can-v3 in the folder that STEPWISE_DATA names")
    flags = ["--streams=state", "--steps=8", "--json"]
    learned = stepwise(tmp_path, "learn", f"{data}/lerobot/can-v3", "-o", "out", *flags).stdout
    quality = json.loads(learned)["quality"]
    assert quality["reliable"] and quality["accuracy"] - quality["chance"] > 0.25


def test_a_procedure_loses_nothing_when_the_cache_is_emptied(sets):
    shutil.copytree(sets / "all-v3.0", sets / "emptied")
    stepwise(sets, "relearn", "emptied")
    before = (sets / "emptied/segments.csv").read_text()
    assert json.loads(stepwise(sets, "cache", "--json").stdout)["kinds"]["tables"]["entries"] > 0
    assert json.loads(stepwise(sets, "cache", "--prune=0", "--json").stdout)["bytes"] == 0
    stepwise(sets, "relearn", "emptied")
    assert (sets / "emptied/segments.csv").read_text() == before
    stepwise(sets, "report", "emptied")
    stepwise(sets, "curate", "emptied")


def test_a_lone_video_is_segmented_with_a_note(sets):
    shutil.copy(sets / f"v2.1/videos/chunk-000/{TOP}/episode_000004.mp4", sets / "lone.mp4")
    said = stepwise(sets, "segment", "all-v3.0", "lone.mp4", "-o", "lone.csv").stderr
    assert "'lone' lacks the stream 'observation.state'" in said
    assert_true_cuts(read_rows(sets / "lone.csv"), "lone", 4)


def test_arrays_of_several_streams_are_segmented_in_memory(sets):
    procedure, own = Procedure(sets / "all-v3.0"), episode(20)
    assert [(each["name"], each["is_camera"]) for each in procedure.streams] == [
        (name, name in (TOP, WRIST)) for name in streams_of(sets / "all-v3.0")
    ]
    frames = own[WRIST].repeat(12, 1).repeat(16, 2).astype("u1")
    state = own["observation.state"]
    assert_true_cuts(procedure.segment(state, FPS), "array", 20)
    late = {"wrist": frames, "state": state[10:].repeat(3, 0)}
    rates = {"wrist": FPS, "state": 3 * FPS}
    found = procedure.segment(late, rates, offset={"wrist": 2, "state": 3})
    assert found[0]["start"] == 2
    assert_true_cuts(found, "array", 20, shift=2)
    with pytest.raises(UsageError, match=f"no stream 'side'; give one of {TOP}, "):
        procedure.segment({"side": state})
    with pytest.raises(ValueError, match="action: the rows have 2 columns"):
        procedure.segment({"action": state[:, :2]})


def test_without_pyarrow_format_2_is_read_from_its_videos(sets, tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise ImportError")
    hidden = {"PYTHONPATH": f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}"}
    said = stepwise(sets, "learn", "v2.1", "-o", "bare", *LEARN, **hidden).stderr
    assert "without its state" in said and "[lerobot]" in said
    assert streams_of(sets / "bare") == [TOP, WRIST]
    assert "[lerobot]" in stepwise(sets, "learn", "v3.0", "-o", "no", status=2, **hidden).stderr


@pytest.mark.parametrize(("codec", "end"), [("png", b"IEND\xaeB`\x82"), ("mjpeg", b"\xff\xd9")])
def test_pictures_inside_parquet_are_a_camera(sets, tmp_path, codec, end):
    root = shutil.copytree(sets / "v3.0", tmp_path / "arm")
    video, path = root / f"videos/{TOP}/chunk-000/file-000.mp4", next(root.glob("data/*/*"))
    command = ["ffmpeg", "-i", video, "-c:v", codec, "-q:v", "2", "-f", "image2pipe", "-"]
    packed = subprocess.run(command, check=True, capture_output=True).stdout
    cells = [{"bytes": picture + end, "path": "frame"} for picture in packed.split(end)[:-1]]
    cells[5] = None
    parquet.write_table(parquet.read_table(path).append_column(TOP, pa.array(cells)), path)
    shutil.rmtree(root / "videos")
    info = json.loads((root / "meta/info.json").read_text())
    info["features"][TOP] = {"dtype": "image"}
    (root / "meta/info.json").write_text(json.dumps(info))
    stepwise(tmp_path, "features", root, "-o", "state", "--streams=state", "--cache=cache")
    assert not list(tmp_path.rglob("*.avi"))
    for name, given in (("inside", root), ("beside", sets / "v3.0")):
        stepwise(tmp_path, "features", given, "-o", name, "--backbone=basic", "--cache=cache")
    for number in (0, 12):
        own, true = (
            np.load(tmp_path / f"{n}/episode_{number:06d}.npy") for n in ("inside", "beside")
        )
        assert own.shape == true.shape and np.corrcoef(own.ravel(), true.ravel())[0, 1] > 0.98


def test_a_damaged_table_costs_only_its_own_streams(sets, tmp_path):
    root = shutil.copytree(sets / "v2.1", tmp_path / "arm")
    (root / "data/chunk-000/episode_000003.parquet").write_text("a pointer, not the file")
    said = stepwise(sets, "segment", "all-v2.1", root, "-o", tmp_path / "out.csv").stderr
    assert "episode_000003.parquet cannot be read" in said
    assert_true_cuts(read_rows(tmp_path / "out.csv"), "episode_000003", 3)


def test_every_camera_is_linked_again_where_it_has_moved(sets, tmp_path):
    procedure = shutil.copytree(sets / "all-v3.0", tmp_path / "procedure")
    moved = shutil.copytree(sets / "v3.0", tmp_path / "moved")
    stepwise(sets, "report", procedure, "--recordings", moved)
    parts = json.loads((procedure / "procedure.json").read_text())["recordings"][1]["parts"]
    assert [part["file"] for part in parts[:2]] == [
        f"{moved}/videos/{camera}/chunk-000/file-000.mp4" for camera in (TOP, WRIST)
    ]


def test_written_features_are_the_state_and_learn_the_same_steps(sets):
    flags = ["--streams=top,state", "--backbone=basic"]
    stepwise(sets, "features", "v3.0", "-o", "tables", *flags)
    state = np.load(sets / "tables/observation.state/episode_000012.npy")
    assert state == pytest.approx(episode(12)["observation.state"], abs=1e-6)
    stepwise(sets, "learn", "tables", "-o", "again", *LEARN)
    assert streams_of(sets / "again") == [TOP, "observation.state"]
    assert_true_cuts(read_rows(sets / "again/segments.csv"), "episode_000012", 12)


def test_a_list_joins_rates_offsets_and_gaps_and_gives_noise_no_say(tmp_path):
    rows = []

    def add(number, stream, values, rate, offset=""):
        np.save(tmp_path / f"{len(rows)}.npy", values)
        row = {"recording": f"take-{number}", "stream": stream, "file": f"{len(rows)}.npy"}
        rows.append(row | {"rate": rate, "offset": offset})

    for number in range(8):
        state = episode(number)["observation.state"]
        walks = np.random.default_rng(100 + number).normal(size=(len(state) // 5, 300)).cumsum(0)
        add(number, "walks", walks, FPS / 5)
        add(number, "early", np.concatenate([state[::-1][:20], state])[:, :3], FPS, -2)
        add(number, "parts", state[5:20, 3:], FPS, 0.5)
        add(number, "parts", state[20:30, 3:], FPS)
        add(number, "parts", state[40:, 3:], FPS, 4)
    write_rows(tmp_path / "list.csv", rows)
    learned = stepwise(tmp_path, "learn", "list.csv", "-o", "out", "--steps=4", "--json").stdout
    worth = {each["name"]: each for each in json.loads(learned)["quality"]["streams"]["each"]}
    assert worth["walks"]["weight"] < 0.06 and worth["early"]["alone"] > worth["walks"]["alone"]
    for number in range(8):
        assert_true_cuts(read_rows(tmp_path / "out/segments.csv"), f"take-{number}", number)


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("a,s,a.npy,,0", "list.csv:2: the rate is 0"),
        ("a,s,a.npy,1e12,", "list.csv:2: the offset is past the limit"),
        ("a,s,a.npy,,\na,s,a.npy,,", "list.csv:3: 'a' has"),
        ("a,s,a.npy,,\na,,a.npy,,", "or each of its rows a stream"),
        ("a,s,a.npy,-99,", "with its offset"),
        ("a,../s,a.npy,,", "leads out of"),
    ],
)
def test_a_wrong_list_of_streams_is_refused(tmp_path, rows, complaint):
    np.save(tmp_path / "a.npy", episode(0)["action"])
    (tmp_path / "list.csv").write_text(f"recording,stream,file,offset,rate\n{rows}\n")
    assert complaint in stepwise(tmp_path, "features", "list.csv", "-o", "out", status=2).stderr


def test_the_report_weighs_the_streams_and_plays_the_cameras_together(sets, browser):
    page = browser.new_page()
    page.goto((sets / "all-v3.0/report.html").as_uri())
    assert "observation.state" in page.locator("#reliability").inner_text()
    page.locator("button.picture").last.click()
    both = "[...document.querySelectorAll('.player video')]"
    page.wait_for_function(f"() => {both}.filter((v) => v.paused && v.currentTime).length == 2")
    first, second = page.evaluate(f"{both}.map((video) => video.currentTime)")
    name = page.locator(".player strong").inner_text()
    before = sum(len(phases(n)) for n in NUMBERS if f"episode_{n:06d}" < name)
    assert first == pytest.approx((before + len(phases(int(name[-6:])))) / FPS, abs=0.6)
    assert second == pytest.approx(first, abs=0.2)
