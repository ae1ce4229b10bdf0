"""What `convert` writes, read by other programs, and what they write, read by `convert`."""

import csv
import html
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

pympi = pytest.importorskip("pympi")
webvtt = pytest.importorskip("webvtt")

CLI = os.environ.get("STEPWISE_CLI")
pytestmark = pytest.mark.skipif(not CLI, reason="STEPWISE_CLI does not name the program")

# In milliseconds. The second and third overlap.
ROWS = [
    (500, 1250, 'Öl & "Essig" <1>'),
    (1250, 4000, "a --> b"),
    (3000, 61001, "=SUM(A1)"),
    (3600000, 3725999, "</script>"),
]


def convert(source, target, *flags):
    command = [CLI, "convert", source, "-o", target, "--json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["segments"]


def read(path):
    rows = convert(path, path.with_name("read.csv"))
    return [(round(row["start"] * 1000), round(row["end"] * 1000), row["step"]) for row in rows]


def milliseconds(clock):
    hours, minutes, seconds = clock.replace(",", ".").split(":")
    return round(1000 * (3600 * int(hours) + 60 * int(minutes) + float(seconds)))


@pytest.fixture
def written(tmp_path):
    source = tmp_path / "source.json"
    rows = [
        {"recording": "take", "start": a / 1000, "end": b / 1000, "step": s} for a, b, s in ROWS
    ]
    source.write_text(json.dumps({"segments": rows}))

    def write(name, *flags):
        convert(source, tmp_path / name, *flags)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["take.vtt", "other-name.vtt"])
def test_webvtt_py_reads_our_subtitles(written, name):
    cues = webvtt.read(written(name))
    assert [
        (milliseconds(c.start), milliseconds(c.end), html.unescape(c.text)) for c in cues
    ] == ROWS


def test_ffmpeg_shows_our_subtitles_as_text(written):
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        written("other-name.vtt"),
        "-c:s",
        "text",
        "-f",
        "srt",
        "-",
    ]
    shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    cues = re.findall(r"(\S+) --> (\S+)\n(.*)\n", shown)
    assert [(milliseconds(start), milliseconds(end), text) for start, end, text in cues] == ROWS


def test_we_read_the_subtitles_of_webvtt_py(tmp_path):
    cue = webvtt.Caption("00:00:01.500", "01:00:02.000", ["pour the", "<i>oil</i>"], "first")
    webvtt.WebVTT(captions=[cue]).save(str(tmp_path / "take.vtt"))
    assert read(tmp_path / "take.vtt") == [(1500, 3602000, "pour the oil")]


def test_pympi_reads_our_elan_file_without_overlaps_on_a_tier(written):
    document = pympi.Eaf(str(written("take.eaf")), suppress_version_warning=True)
    tiers = {
        name: document.get_annotation_data_for_tier(name) for name in document.get_tier_names()
    }
    assert tiers == {"steps": [ROWS[0], ROWS[1], ROWS[3]], "steps-2": [ROWS[2]]}


def test_we_read_the_elan_file_of_pympi(tmp_path):
    document = pympi.Eaf()
    document.add_tier("what happens")
    for row in ROWS:
        document.add_annotation("what happens", *row)
    document.to_file(str(tmp_path / "take.eaf"))
    assert read(tmp_path / "take.eaf") == ROWS


def test_the_label_studio_config_matches_its_tasks(written):
    path = written("tasks.json", "--format", "label-studio", "--rate", "4")
    (task,) = json.loads(path.read_text(encoding="utf-8"))
    config = ElementTree.parse(path.with_suffix(".config.xml"))
    labels, video = config.find("TimelineLabels"), config.find("Video")
    regions = task["annotations"][0]["result"]
    assert [label.get("value") for label in labels] == [step for _, _, step in ROWS]
    assert {(r["from_name"], r["to_name"]) for r in regions} == {
        (labels.get("name"), video.get("name"))
    }
    assert task["data"][video.get("frameRate").removeprefix("$")] == 4
    assert regions[0]["value"] == {
        "ranges": [{"start": 3, "end": 5}],
        "timelinelabels": [ROWS[0][2]],
    }


def test_a_csv_reader_finds_no_formula(written):
    with written("take.csv").open(newline="", encoding="utf-8") as file:
        steps = [row["step"] for row in csv.DictReader(file)]
    assert steps == ['Öl & "Essig" <1>', "a --> b", "'=SUM(A1)", "</script>"]
