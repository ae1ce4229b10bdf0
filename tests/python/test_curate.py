"""`curate` and the progress, on episodes whose damage is known."""

import json

import numpy as np
import pytest
from support import CLI, read_rows, stepwise

from robots import FPS, STEPS, TOP, WRIST, episode, phases, write_data_set

pytestmark = pytest.mark.skipif(not CLI, reason="STEPWISE_CLI names the tool")
WHOLE = phases(20)
MIDDLE, PAUSE = 2 * len(WHOLE) // 3, 30
CLEAN = [20, 21]
UNFINISHED, RETRY, IDLE, FROZEN, BLACK, OTHER, LATE, REVERSED = range(30, 38)


def damaged():
    whole = episode(20)
    rows = np.arange(len(WHOLE))
    before, after = WHOLE[:MIDDLE], WHOLE[MIDDLE:]
    noise = np.random.default_rng(0).normal(size=(len(WHOLE), 6)).cumsum(0)
    return {
        UNFINISHED: episode(20, WHOLE[: len(WHOLE) // 2]),
        RETRY: episode(20, np.concatenate([before, before[:-25:-1], before[-24:], after])),
        IDLE: episode(20, np.concatenate([before, [after[0]] * PAUSE, after])),
        FROZEN: whole | {WRIST: whole[WRIST][np.minimum(rows, MIDDLE)]},
        BLACK: whole | {TOP: whole[TOP] * 0},
        OTHER: {name: np.roll(values, 2, 1) for name, values in whole.items()} | {"action": noise},
        LATE: whole | {TOP: whole[TOP][np.maximum(rows - 7, 0)]},
        REVERSED: episode(20, WHOLE[::-1]),
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curate")
    write_data_set(folder / "good", {number: episode(number) for number in range(8)})
    write_data_set(folder / "new", {number: episode(number) for number in CLEAN} | damaged())
    stepwise(folder, "learn", "good", "-o", "steps", f"--steps={STEPS}", "--backbone=basic")
    return folder


def test_damage_ranks_first_with_its_own_reason(folder):
    said = stepwise(folder, "curate", "steps", "new", "-o", "keep.json", "--json").stdout
    verdicts = {int(each["recording"][-6:]): each for each in json.loads(said)["recordings"]}
    assert sorted(list(verdicts)[-2:]) == CLEAN == json.loads((folder / "keep.json").read_text())

    def finding(number, kind):
        (first, *_) = (each for each in verdicts[number]["findings"] if each["kind"] == kind)
        return first

    assert finding(UNFINISHED, "unfinished") and finding(OTHER, "other-task")
    assert finding(RETRY, "retry")["start"] == pytest.approx(MIDDLE / FPS, abs=1)
    idle = finding(IDLE, "idle")
    assert (idle["start"], idle["end"]) == pytest.approx(
        (MIDDLE / FPS, (MIDDLE + PAUSE) / FPS), abs=0.5
    )
    assert finding(FROZEN, "frozen")["stream"] == WRIST and finding(BLACK, "black")["stream"] == TOP
    assert f"out-of-step: {TOP} is 0.70 s behind the other streams" in verdicts[LATE]["reasons"]


def test_without_inputs_the_procedures_own_are_ranked(folder):
    assert "Keep 8 of 8." in stepwise(folder, "curate", "steps", "-o", "ranking.csv").stdout
    scores = [float(row["score"]) for row in read_rows(folder / "ranking.csv")]
    assert len(scores) == 8 and scores == sorted(scores)


def test_a_stream_is_missed_only_where_others_have_it(folder):
    root = write_data_set(folder / "gap", {n: episode(n) for n in (0, 1)}, "v2.1")
    (root / f"videos/chunk-000/{WRIST}/episode_000001.mp4").unlink()
    said = stepwise(folder, "curate", "steps", "gap").stdout
    assert f"missing-stream: it has no {WRIST}" in said and "Keep 1 of 2." in said
    assert (
        "Keep 2 of 2." in stepwise(folder, "curate", "steps", "gap", "--streams=top,state").stdout
    )


def test_episodes_of_two_sets_cannot_be_listed_by_number(folder):
    write_data_set(folder / "both/a", {0: episode(0)})
    write_data_set(folder / "both/b", {0: episode(1)})
    said = stepwise(folder, "curate", "steps", "both", "-o", "two.json", status=2).stderr
    assert "one data set at a time" in said and not (folder / "two.json").exists()


def test_progress_stalls_with_the_work_and_falls_when_it_is_undone(folder):
    said = stepwise(folder, "segment", "steps", "new", "--per-frame", "--json").stdout
    frames = json.loads(said)["frames"]

    def of(number):
        return np.array(
            [f["progress"] for f in frames if f["recording"] == f"episode_{number:06d}"]
        )

    assert of(20) == pytest.approx(WHOLE / STEPS, abs=0.15) and of(20)[-1] == 1
    assert np.all(np.diff(of(20)) >= 0)
    assert of(UNFINISHED)[-1] == pytest.approx(of(20)[len(WHOLE) // 2], abs=0.1)
    assert of(REVERSED) == pytest.approx(WHOLE[::-1] / STEPS, abs=0.15)
    assert np.ptp(of(IDLE)[MIDDLE + 2 : MIDDLE + PAUSE - 2]) < 0.03
    assert of(RETRY)[MIDDLE + 23] < of(RETRY)[MIDDLE] - 0.2 and of(RETRY)[-1] == 1
