"""The installed package, as a user imports it."""

import json
import pickle
import re
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest

import stepwise

ROOT = Path(__file__).resolve().parents[2]
LOOKS = np.random.default_rng(0).normal(size=(4, 16))


def take(steps, seed=0):
    random = np.random.default_rng(seed)
    rows = np.repeat(LOOKS[steps], random.integers(20, 30, len(steps)), axis=0)
    return rows + random.normal(scale=0.3, size=rows.shape)


@pytest.fixture(scope="module")
def takes():
    return {f"Öl, take.{seed}": take([0, 1, 2, 3], seed) for seed in range(5)}


@pytest.fixture(scope="module")
def procedure(takes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("procedure")
    stepwise.learn(takes, folder, steps=4, rate=5)
    stepwise.train_planner(folder)
    return folder


def test_every_command_has_a_function():
    overview = subprocess.check_output([sys.executable, "-m", "stepwise", "--help"], text=True)
    commands = re.findall(r"^  ([a-z-]+(?: [a-z]+)?)  ", overview, re.MULTILINE)
    assert len(commands) > 15
    assert {re.sub("[ -]", "_", name) for name in commands} <= set(stepwise.__all__)


def test_a_tracker_gives_the_events_of_watch(procedure):
    rows = take([0, 1, 3], seed=7)
    tracker = stepwise.Procedure(procedure).tracker(rate=10)
    states = [tracker.push(row) for row in np.repeat(rows, 2, axis=0)]
    assert (states[20].step, states[20].next) == ("step-1", ["step-2"])
    assert 0 < states[20].progress < states[80].progress < states[-1].progress < 0.9
    with pytest.raises(stepwise.UsageError, match="push one row"):
        tracker.push(rows)
    with pytest.raises(stepwise.InputError, match="3 columns"):
        tracker.push([1, 2, 3])
    events = [event for state in [*states, tracker.end()] for event in state.events]
    assert [(e["kind"], e["step"]) for e in events if "kind" in e] == [("skipped", "step-3")]
    assert stepwise.watch(procedure, rows)["events"] == events


def test_an_open_procedure_gives_what_the_commands_give(procedure):
    opened = stepwise.Procedure(procedure)
    graph = stepwise.graph(procedure)
    assert [step["name"] for step in opened.steps] == [step["name"] for step in graph["steps"]]
    assert [list(edge) for edge in opened.edges] == graph["edges"]
    assert (opened.columns, opened.rate) == (16, 5)
    rows = take([0, 2, 1, 3], 9)
    assert [row["step"][-1] for row in opened.segment(rows)] == list("1324")
    for given, rate in ((rows, None), (np.asfortranarray(np.repeat(rows, 6, axis=0)), 30)):
        expected = stepwise.segment(procedure, given, rate=rate)["segments"]
        assert opened.segment(given, rate=rate) == expected
    assert pickle.loads(pickle.dumps(opened)).segment(rows) == opened.segment(rows)
    with pytest.raises(stepwise.InputError, match="3 columns"):
        opened.segment(rows[:, :3])
    with pytest.raises(stepwise.UsageError, match="not a procedure"):
        stepwise.Procedure(procedure / "none")


def test_every_kind_of_word_comes_as_dictionaries(takes, tmp_path):
    first, second, third = list(takes)[:3]
    names = {"pick": "Take one", "place": "", "turn": "", "press": ""}
    labels = [{"recording": first, "time": 2 + 5 * i, "step": name} for i, name in enumerate(names)]
    labels += [{"recording": second, "step": name} for name in names]
    stepwise.learn(takes, tmp_path, rate=5, labels=labels, outline=names, marks="every")
    result = stepwise.relearn(tmp_path, labels=[{"recording": third, "start": 17, "step": "press"}])
    assert [step["name"] for step in result["steps"]] == list(names)
    assert stepwise.Procedure(tmp_path).steps[0]["description"] == "Take one"
    assert f'"{first}",7.000,place' in (tmp_path / "marks.csv").read_text()
    assert f'"{second}",turn' in (tmp_path / "transcripts.csv").read_text()
    assert f'"{third}",17.000,' in (tmp_path / "segments.csv").read_text()
    with pytest.raises(stepwise.UsageError, match="'until'"):
        stepwise.relearn(
            tmp_path, labels=[{"recording": first, "start": 0, "until": 2, "step": "a"}]
        )


def test_arrays_keep_their_names_and_rate(procedure, takes):
    segments = stepwise.segment(procedure, takes)["segments"]
    assert {row["recording"] for row in segments} == set(takes)
    first = [row for row in segments if row["recording"] == "Öl, take.0"]
    assert [row["step"] for row in first] == ["step-1", "step-2", "step-3", "step-4"]
    assert first[-1]["end"] == pytest.approx(len(takes["Öl, take.0"]) / 5)
    assert stepwise.eval_steps(segments, procedure / "segments.csv")["mof"] > 95
    assert stepwise.graph(segments)["edges"] == stepwise.graph(procedure)["edges"]
    assert stepwise.graph(procedure, format="dot")["document"].startswith("digraph")


def test_observations_may_be_arrays(procedure):
    new = take([0, 1, 2, 3], 9)
    assert stepwise.find(procedure, LOOKS[2], top=1)["matches"][0]["step"] == "step-3"
    assert stepwise.find(procedure, (new, 0.5), top=1)["matches"][0]["step"] == "step-1"
    plan = stepwise.plan(procedure, start=new[:8], goal=new[-8:])["plans"][0]
    assert plan["steps"] == ["step-1", "step-2", "step-3", "step-4"]
    second, third = new[35:40], new[60:65]
    order = stepwise.walk(procedure, [third, second], start=new[:5], goal=new[-5:])["order"]
    assert [each is second for each in order if each is second or each is third] == [True, False]
    assert stepwise.align(procedure, new, new)["pairs"][10] == [2.1, 2.1]


def test_frames_without_a_rate_are_warned_of():
    with pytest.warns(stepwise.StepwiseWarning, match="give rate="):
        stepwise.feature_arrays(np.zeros((3, 48, 64, 3), np.uint8), backbone="basic")


def test_frames_may_be_arrays():
    frames = np.zeros((6, 48, 64, 3), np.uint8)
    frames[3:, :, :32] = 255
    arrays, rate = stepwise.feature_arrays({"clip": frames}, backbone="basic", rate=2, fps=2)
    rows = arrays["clip"]
    assert (len(rows), rate) == (6, 2)
    assert np.array_equal(rows[0], rows[1]) and not np.allclose(rows[0], rows[5])


def test_errors_become_exceptions(procedure, tmp_path):
    with pytest.raises(stepwise.UsageError, match="did you mean 'steps'"):
        stepwise.learn([take([0, 1])] * 2, tmp_path, stpes=2)
    with pytest.raises(OSError, match="nowhere"):
        stepwise.segment(procedure, tmp_path / "nowhere")
    with pytest.raises(stepwise.InputError, match="columns"):
        stepwise.segment(procedure, np.zeros((30, 7)))
    with pytest.raises(stepwise.UsageError, match="shape"):
        stepwise.segment(procedure, np.zeros((3, 4, 5)))


def test_warnings_and_progress_reach_python(takes, tmp_path):
    stages = set()
    inputs = {**takes, "broken": np.full((40, 16), np.nan)}
    with pytest.warns(stepwise.StepwiseWarning, match="NaN"):
        stepwise.learn(
            inputs, tmp_path, steps=4, skip_bad=True, progress=lambda stage, *_: stages.add(stage)
        )
    assert "Reading features" in stages


def test_ctrl_c_ends_a_call_and_saves_nothing(tmp_path):
    # A shell starts a background job with the signal ignored, so the child takes it back.
    code = """import numpy, signal, stepwise, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
takes = list(numpy.random.default_rng(0).normal(size=(4, 200, 16)))
stepwise.learn(takes, sys.argv[1], steps=3, method="opel", progress=lambda *_: print(flush=True),
               settings={"embedding.pairs": 1000000, "embedding.held-out": 0})"""
    command = [sys.executable, "-c", code, tmp_path / "procedure"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
    assert not (tmp_path / "procedure/procedure.json").exists()


def test_the_example_runs_outside_the_checkout(tmp_path):
    example = tmp_path / "arrays.py"
    example.write_text((ROOT / "examples/python/arrays.py").read_text())
    printed = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    assert "step-3 was skipped" in printed


def test_the_editor_gives_its_address_and_stops_on_an_exception(copy):
    def visit(address):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(address + "state") as reply:
            raise InterruptedError(json.load(reply)["title"])

    with pytest.raises(InterruptedError, match="truck"):
        stepwise.edit(copy / "truck", visit, no_open=True)
