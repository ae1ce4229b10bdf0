"""The editor's server: its guard, its changes, and other programs that save meanwhile."""

import fcntl
import json
import random
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import read_rows, stepwise, write_rows

STEPS = ["step-1", "step-2", "step-3"]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """Five tables of 12 seconds, with three steps of 4 seconds each."""
    folder = tmp_path_factory.mktemp("tables")
    noise = np.random.default_rng(0)
    for i in range(5):
        looks = np.repeat(np.eye(3, 6), 16, axis=0)
        np.save(folder / f"r{i}.npy", looks + 0.1 * noise.normal(size=looks.shape))
    stepwise(folder, "learn", ".", "-o", folder.parent / "learned", "--rate=4", "--steps=3")
    return folder.parent / "learned"


@pytest.fixture
def editor(learned, tmp_path, serve):
    return serve(shutil.copytree(learned, tmp_path / "p"))


def segment(start, end, step):
    return {"start": start, "end": end, "step": step}


def say(editor, recording, start, end, step, **more):
    return editor.change("say", recording=recording, segments=[segment(start, end, step)], **more)


def mark(editor, recording, time, step):
    return editor.change("say", recording=recording, marks=[{"time": time, "step": step}])


def id_of(editor, name):
    return next(step["id"] for step in editor.manifest()["steps"] if step["name"] == name)


def test_it_listens_on_loopback_alone(editor):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    assert [each for each in listening if each.endswith(f":{editor.port:04X}")] == [
        f"0100007F:{editor.port:04X}"
    ]


def test_the_guard_refuses_strangers(editor):
    change = json.dumps({"kind": "add", "name": "theirs"})
    near = editor.path[:-2] + ("0/" if editor.path[-2] != "0" else "1/")
    for path in ("/", "/state", "/main.js", near + "state", editor.path[:-1]):
        assert editor.request(path).status == 403, path
    assert editor.request("/change", change).status == 403
    for host in ("example.test", f"example.test:{editor.port}", "127.0.0.1", "localhost:1"):
        assert editor.request("state", Host=host).status == 403, host
    for origin in ("null", "http://example.test", "http://127.0.0.1:1"):
        assert editor.request("change", change, Origin=origin).status == 403, origin
    assert editor.request("change", method="POST", Content_Length=str(5 << 20)).status == 413
    assert editor.request("change", method="POST", Transfer_Encoding="chunked").status == 411
    assert editor.request("state", method="DELETE").status == 405
    assert [step["name"] for step in editor.state()["steps"]] == STEPS
    here = f"localhost:{editor.port}"
    assert editor.request("change", change, Host=here, Origin=f"http://{here}").status == 200


def test_it_serves_no_file_by_its_path(editor):
    for route in ("procedure.json", "../p/segments.csv", "video?recording=../p/segments.csv"):
        assert editor.request(route).status == 404, route
    for route in ("video?recording=r0", "proxy?recording=r0&start=0&end=1", "picture?step=1"):
        assert editor.request(route).status == 404, route


def test_a_port_that_is_taken_is_an_error(learned):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = stepwise(learned.parent, "edit", learned, "--no-open", "--port", port, status=2)
    assert "choose another --port" in done.stderr


def test_wrong_changes_are_refused_and_change_nothing(editor):
    before = editor.manifest()
    first, second = id_of(editor, "step-1"), id_of(editor, "step-2")
    for message, kind, members in [
        ("not one that the editor knows", "dance", {}),
        ("no recording", "say", {"recording": "r9"}),
        ("within it", "say", {"recording": "r0", "segments": [segment(5, 13, "step-1")]}),
        ("within it", "say", {"recording": "r0", "marks": [{"step": "step-1"}]}),
        ("not one", "say", {"recording": "r0", "segments": [segment(5, 4, "step-1")]}),
        ("no step", "say", {"recording": "r0", "segments": [segment(1, 2, "step-9")]}),
        ("taken", "add", {"name": "Background"}),
        ("one line", "rename", {"step": first, "name": "a\nb"}),
        ("merged or deleted", "rename", {"step": 99, "name": "a"}),
        ("choose one", "describe", {"step": first, "members": {"value": "gold"}}),
        ("already put", "rule", {"step": first, "before": second, "holds": True}),
        ("move the playhead", "split", {"step": first, "recording": "r0", "time": 10}),
    ]:
        assert message in editor.change(kind, 400, **members), members
    assert editor.request("change", "{").status == 400
    assert editor.manifest() == before


def test_a_split_step_is_learned_in_the_other_recordings(tmp_path, serve):
    """Four actions, of which the labels call the middle two by one name."""
    noise = np.random.default_rng(0)
    for i, lengths in enumerate([(16, 16, 16, 16), (16, 8, 24, 16), (12, 24, 8, 12), (16,) * 4]):
        looks = np.repeat(np.eye(4, 6), lengths, axis=0)
        np.save(tmp_path / f"r{i}.npy", looks + 0.1 * noise.normal(size=looks.shape))
    (tmp_path / "l.txt").write_text("recording,start,end,step\nr0,0,4,a\nr0,4,12,b\nr0,12,16,c\n")
    tables = [f"r{i}.npy" for i in range(4)]
    stepwise(tmp_path, "learn", *tables, "-o", "p", "--rate=4", "--labels=l.txt")
    editor = serve(tmp_path / "p")
    editor.change("split", step=id_of(editor, "b"), recording="r0", time=8)
    state = editor.state()
    starts = [
        next(each["start"] for each in recording["segments"] if each["step"] == 3)
        for recording in state["recordings"]
    ]
    assert starts == pytest.approx([8, 6, 9, 8], abs=0.5)


def test_undo_brings_back_a_merged_step_and_redo_merges_again(editor):
    before = editor.state()
    editor.change("rename", step=id_of(editor, "step-2"), name="step-1", label="merge")
    assert len(editor.state()["steps"]) == 2
    assert "another tab" in editor.change("undo", 409, expected="something else")
    editor.change("undo", expected="merge")
    assert editor.state()["recordings"] == before["recordings"]
    assert [step["name"] for step in editor.manifest()["steps"]] == STEPS
    editor.change("redo")
    assert {row["step"] for row in read_rows(editor.folder / "segments.csv")} == {*STEPS[::2]}


def test_rules_and_notes_outlast_learning(editor):
    first, second, third = (id_of(editor, name) for name in STEPS)
    editor.change("rule", step=third, before=second, holds=False)
    editor.change("rule", step=third, before=first, holds=True)
    editor.change("describe", step=third, members={"optional": True, "value": "waste"})
    mark(editor, "r1", 2, "step-1")
    assert editor.state()["learned"] == 1
    manifest = editor.manifest()
    assert sorted(manifest["edges"]) == [["step-1", "step-2"], ["step-1", "step-3"]]
    assert (manifest["steps"][2]["optional"], manifest["steps"][2]["value"]) == (True, "waste")


def test_no_change_is_lost_to_learning_or_to_other_changes(editor):
    dice = random.Random(0)
    marks = [(f"r{i}", 4 * j + dice.randrange(1, 4), STEPS[j]) for i in range(5) for j in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: mark(editor, *each), dice.sample(marks, len(marks))))
    assert editor.state()["problem"] is None
    assert sorted(editor.marks()) == marks


def test_a_change_made_on_an_older_word_is_a_conflict(editor):
    base = editor.state()["recordings"][0]["word"]
    say(editor, "r1", 0, 3, "step-1")
    editor.state()
    say(editor, "r0", 0, 5, "step-1", base=base)
    assert "another tab" in say(editor, "r0", 4, 8, "step-2", base=base, status=409)
    step = id_of(editor, "step-1")
    editor.change("describe", step=step, members={"description": "Mine."}, was={"description": ""})
    assert "Mine." in editor.change("describe", 409, step=step, members={}, was={"description": ""})
    assert ("r0", 0, 5, "step-1") in editor.said()


def test_a_spreadsheet_that_was_open_all_along_adds_its_change_to_ours(editor):
    rows = read_rows(editor.folder / "segments.csv")
    for tenths in range(41, 51):
        say(editor, "r0", 0, tenths / 10, "step-1")
        editor.state()
    next(row for row in rows if row["recording"] == "r3")["end"] = "3.000"
    write_rows(editor.folder / "segments.csv", rows)
    editor.state(lambda state: state["undo"] is None and not state["learning"])
    assert {("r0", 0, 5, "step-1"), ("r3", 0, 3, "step-1")} <= {*editor.said()}
    assert {row[0] for row in editor.said()} == {"r0", "r3"}


def test_marks_that_another_program_saved_over_can_be_put_back(editor):
    mark(editor, "r0", 1, "step-1")
    editor.state()
    (editor.folder / "marks.csv").write_text("recording,time,step\nr2,6,step-2\n")
    state = editor.state(lambda state: any("change" in each for each in state["conflicts"]))
    editor.change(**next(each["change"] for each in state["conflicts"] if "change" in each))
    assert sorted(editor.marks()) == [("r0", 1, "step-1"), ("r2", 6, "step-2")]


def test_a_broken_file_is_shown_and_never_written_over(editor):
    path = editor.folder / "procedure.json"
    whole = path.read_text()
    path.write_text(whole[:100])
    assert "not valid JSON" in say(editor, "r0", 0, 5, "step-1", status=503)
    assert "not valid JSON" in editor.state()["problem"]
    assert path.read_text() == whole[:100]
    path.write_text(whole)
    assert say(editor, "r0", 0, 5, "step-1")["problem"] is None


def test_other_commands_work_while_it_runs(editor):
    stepwise(editor.folder.parent, "rename", "p", "step-1", "start")
    editor.state(lambda state: state["steps"][0]["name"] == "start")
    with open(editor.folder / ".lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in say(editor, "r0", 0, 5, "start", status=503)
    assert editor.said() == []


def test_the_report_shows_the_changes_once_it_has_stopped(editor):
    editor.change("rename", step=id_of(editor, "step-1"), name="a new name")
    editor.stop()
    assert "a new name" in (editor.folder / "report.html").read_text()
