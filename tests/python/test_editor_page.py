"""The editor, as a person uses it in Chromium."""

import io
import re
import shutil
import subprocess

import docx
import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from support import AWKWARD_RECORDING, AWKWARD_STEPS, read_rows, stepwise, write_rows

FRAME = 0.25
VIDEO = "document.querySelector('video:not([hidden])')"
NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def learned(demo, tmp_path_factory):
    """Only the last recording has labels. Of the others one is an AVI, one has a codec that no
    browser has, and one has a clock that starts late."""
    folder = tmp_path_factory.mktemp("edited")
    videos = shutil.copytree(demo / "recordings", folder / "recordings")
    for old, new in (("take-02.mp4", "take-02.avi"), ("take-03.mp4", "take-03.mov")):
        convert = ["ffmpeg", "-v", "error", "-i", old, "-c:v", "mpeg4", "-q:v", "3", new]
        subprocess.run(convert, cwd=videos, check=True)
        (videos / old).unlink()
    late = ["-i", "take-04.mp4", "-c", "copy", "-output_ts_offset", "5", "take-03b.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *late], cwd=videos, check=True)
    rows = [row for row in read_rows(demo / "labels.csv") if row["recording"] == "take-04"]
    write_rows(folder / "labels.csv", rows)
    stepwise(folder, "learn", "recordings", "-o", "p", "--backbone=basic", "--labels=labels.csv")
    return folder


@pytest.fixture
def editor(learned, tmp_path, serve):
    return serve(shutil.copytree(learned / "p", tmp_path / "p"))


@pytest.fixture
def visit(browser):
    """Opens an editor. A script's error, or a request to anywhere else, fails the test."""
    context = browser.new_context(viewport={"width": 1300, "height": 850})
    faults = []

    def open_page(editor):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        own = (editor.url, "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(editor.url)
        page.locator(".block").first.wait_for()
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture
def page(editor, visit):
    return visit(editor)


def wait_for_video(page, condition):
    page.wait_for_function(f"() => (video => {condition})({VIDEO})")


def saved(page):
    expect(page.get_by_role("status").first).to_contain_text(re.compile("[Ss]aved\\."))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    saved(page)


def said(editor, recording=AWKWARD_RECORDING):
    return [row[1:] for row in editor.said() if row[0] == recording]


def first_recording(editor):
    """Its segments as (start, end, step), and its length."""
    state = editor.state()
    recording = state["recordings"][0]
    assert recording["name"] == AWKWARD_RECORDING
    names = [step["name"] for step in state["steps"]]
    rows = [(each["start"], each["end"], names[each["step"]]) for each in recording["segments"]]
    return rows, recording["end"]


def point_at(page, time, length):
    box = page.locator("#track").bounding_box()
    page.mouse.move(box["x"] + box["width"] * time / length, box["y"] + 30, steps=3)


def drag(page, start, end, length):
    point_at(page, start, length)
    page.mouse.down()
    point_at(page, end, length)
    page.mouse.up()


def test_one_drag_fixes_a_boundary_and_survives_a_kill(editor, page, serve, visit):
    rows, length = first_recording(editor)
    start, end, step = rows[1]
    moved = FRAME * round(end / FRAME) - 1
    drag(page, end, moved, length)
    expect(page.locator(".block.word")).to_have_count(2)
    saved(page)
    editor.kill()
    expect(page.get_by_role("alert")).to_contain_text("The editor has stopped")
    again = serve(editor.folder)
    expect(visit(again).locator(".block.word")).to_have_count(2)
    again.stop()
    stepwise(editor.folder.parent, "relearn", "p")
    assert said(editor)[0] == (start, moved, step)
    assert said(editor)[1][0] == moved


def test_one_key_answers_a_question(editor, page):
    state = editor.state(lambda state: state["questions"])
    first = state["questions"][0]
    other = next(i for i, step in enumerate(state["steps"]) if step["name"] != first["guess"])
    expect(page.get_by_role("button", name="Answer")).to_be_visible()
    page.keyboard.press("q")
    expect(page.locator("#question")).to_contain_text(first["guess"])
    wait_for_video(page, "!video.paused")
    press(page, str(other + 1))
    assert editor.marks() == [(first["recording"], first["time"], state["steps"][other]["name"])]
    expect(page.locator("#status")).to_contain_text(re.compile(r"changed \d timeline"))
    guess = page.locator("#question .name").text_content()
    before = editor.marks()
    press(page, "Enter")
    assert [f"{mark[2]}?" for mark in editor.marks() if mark not in before] == [guess]


def test_the_keyboard_does_all_that_the_mouse_does(editor, page):
    (start, end, step), *_ = first_recording(editor)[0]
    second = editor.state()["steps"][1]["name"]
    cut = FRAME * (start // FRAME + 4)
    press(page, *["ArrowRight"] * round(cut / FRAME), "s")
    assert said(editor) == [(start, cut, step), (cut, end, step)]
    press(page, "Shift+2")
    assert said(editor)[1] == (cut, end, second)
    press(page, "ArrowRight", "[")
    assert said(editor) == [(start, cut + FRAME, step), (cut + FRAME, end, second)]
    press(page, "ArrowUp", "m")
    assert said(editor) == [(start, end, step)]
    press(page, "Delete")
    assert said(editor) == [(start, end, "background")]
    press(page, "w")
    assert said(editor) == []
    press(page, "Control+z", "Control+z")
    assert said(editor) == [(start, end, step)]
    press(page, "Control+y")
    assert said(editor) == [(start, end, "background")]
    press(page, "Shift+A")
    expect(page.locator(".block:not(.word)")).to_have_count(0)


def test_a_step_key_leaves_a_mark_while_the_video_plays(editor, page):
    page.keyboard.press("Space")
    wait_for_video(page, "video.currentTime > 0.5")
    press(page, "1")
    [(recording, time, step)] = editor.marks()
    assert (recording, step) == (AWKWARD_RECORDING, editor.state()["steps"][0]["name"])
    assert 0.4 < time <= page.evaluate(f"{VIDEO}.currentTime")
    expect(page.locator("#marks .badge")).to_have_text("1")


def test_markup_and_formulas_stay_text_in_the_page_and_its_exports(editor, page):
    page.get_by_label("Name", exact=True).fill(NAME)
    press(page, "Enter")
    page.get_by_label("Description").fill("=1+1")
    press(page, "Escape")
    page.get_by_label("Its value").select_option("waste")
    saved(page)
    expect(page.locator("#steps .name").first).to_have_text(NAME)
    expect(page.locator("#steps")).to_contain_text(AWKWARD_STEPS["fit-cab"])
    assert page.locator("img[src=x], b:text('50%?')").count() == 0
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Time study").click()
    summary = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes()))["Summary"]
    assert (summary["A10"].value, summary["B10"].value) == (NAME, "waste")
    guide = docx.Document(io.BytesIO(editor.request("guide.docx").body))
    assert guide.tables[0].cell(0, 0).text.startswith(f"1. {NAME}\n=1+1")


def test_rules_are_removed_and_added_and_a_picture_is_chosen(editor, page):
    before, after = editor.manifest()["edges"][0]
    page.locator("#steps button", has_text=after).click()
    page.get_by_label("Remove the rule").first.click()
    saved(page)
    assert [before, after] not in editor.manifest()["edges"]
    page.get_by_label("Add a rule").select_option(before)
    page.locator("#legend").click()
    press(page, "Shift+ArrowRight", "g")
    assert [before, after] in editor.manifest()["edges"]
    step = next(step for step in editor.manifest()["steps"] if step["name"] == after)
    assert step["picture"] == {"recording": AWKWARD_RECORDING, "time": 1}


def test_browsing_a_list_with_the_keys_merges_nothing_until_enter(editor, page):
    names = [step["name"] for step in editor.state()["steps"]]
    page.get_by_label("Merge this step").focus()
    press(page, "ArrowDown", "ArrowDown")
    assert editor.state()["undo"] is None
    press(page, "Enter")
    assert editor.state()["undo"] == f"merge {names[0]} into {names[2]}"


def test_a_tab_that_has_missed_a_change_shows_the_conflict(editor, page, visit):
    behind = visit(editor)
    behind.route("**/state*", lambda _: None)
    editor.change("add", name="the last news")
    expect(behind.locator("#steps")).to_contain_text("the last news")
    press(page, "Shift+2")
    first = said(editor)
    behind.keyboard.press("Shift+3")
    expect(behind.get_by_role("alert")).to_contain_text("another tab")
    assert said(editor) == first
    behind.get_by_role("button", name="Save mine").click()
    expect(page.locator("#caption .name")).to_have_text(editor.state()["steps"][2]["name"])


def test_what_is_typed_is_saved_when_the_tab_closes(editor, page):
    page.get_by_label("Description").fill("Half a sen")
    page.close(run_before_unload=True)
    editor.state(lambda state: state["steps"][0].get("description") == "Half a sen")


def shown_frame(page):
    """The green channel of the frame on the screen."""
    wait_for_video(page, "video.readyState > 1 && !video.seeking")
    return page.evaluate("""() => {
      const video = document.querySelector("video:not([hidden])");
      const pen = new OffscreenCanvas(96, 72).getContext("2d");
      pen.drawImage(video, 0, 0);
      return [...pen.getImageData(0, 0, 96, 72).data.filter((_, i) => i % 4 === 1)];
    }""")


@pytest.mark.parametrize("file", ["take-02.avi", "take-03.mov", "take-03b.mp4"])
def test_any_video_plays_and_shows_the_right_frame(learned, page, file):
    page.get_by_title(file[:-4], exact=True).click()
    press(page, *["Shift+ArrowRight"] * 6)
    wait_for_video(page, "video.currentTime >= 1")
    decode = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        file,
        "-vsync",
        "0",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
    ]
    raw = subprocess.run(decode, cwd=learned / "recordings", capture_output=True).stdout
    frames = np.frombuffer(raw, np.uint8)[1::3].reshape(-1, 96 * 72)
    assert np.abs(frames - np.array(shown_frame(page))).mean(axis=1).argmin() == 6 / FRAME
    press(page, ".", ".", ".", "Space")
    expect(page.locator("#clock")).to_have_text(re.compile(r"^0:1[1-9]"), timeout=20000)


def test_video_is_served_in_ranges(learned, editor):
    whole = (learned / "recordings/take-04.mp4").read_bytes()
    for asked, status, part in [
        ("bytes=10-19", 206, whole[10:20]),
        ("bytes=100-", 206, whole[100:]),
        ("bytes=-7", 206, whole[-7:]),
        (f"bytes=5-{10**30}", 206, whole[5:]),
        (f"bytes={len(whole)}-", 416, b""),
        ("bytes=0-1,5-6", 200, whole),
    ]:
        reply = editor.request("video?recording=take-04", Range=asked)
        assert (reply.status, reply.body) == (status, part), asked
    reply = editor.request("video?recording=take-04", Range="bytes=10-19")
    assert reply.headers["Content-Range"] == f"bytes 10-19/{len(whole)}"


def test_a_file_with_hidden_first_frames_is_not_served_since_firefox_shows_them(copy, serve):
    video = copy / "recordings/take-02.mp4"
    trim = ["ffmpeg", "-v", "error", "-ss", "1", "-i", video, "-c", "copy", copy / "trimmed.mp4"]
    subprocess.run(trim, check=True)
    (copy / "trimmed.mp4").replace(video)
    stepwise(copy, "report", "truck", "--recordings", "recordings")
    editor = serve(copy / "truck")
    assert editor.request("video?recording=take-02").status == 404
    assert editor.request("video?recording=take-03").status == 200


def test_a_video_in_two_files_plays_past_the_first(demo, tmp_path, serve, visit):
    parts = [("long", 2), ("long", 3), ("short", 4)]
    rows = [
        {"recording": name, "stream": "top", "file": demo / f"recordings/take-0{take}.mp4"}
        for name, take in parts
    ]
    write_rows(tmp_path / "list.csv", rows)
    stepwise(tmp_path, "learn", "list.csv", "-o", "p", "--backbone=basic", "--steps=3")
    editor = serve(tmp_path / "p")
    page = visit(editor)
    length = editor.state()["recordings"][0]["end"]
    point_at(page, length - 6, length)
    page.mouse.down()
    page.mouse.up()
    page.keyboard.press("Space")
    wait_for_video(page, "video.src.startsWith('blob:') && !video.paused")
    assert length > 30
    expect(page.locator("#clock")).to_have_text(re.compile(r"^0:3"))


def test_features_alone_show_their_timeline_in_a_narrow_window(demo, tmp_path, serve, visit):
    stepwise(demo, "features", "recordings", "-o", tmp_path / "tables", "--backbone=basic")
    stepwise(tmp_path, "learn", "tables", "-o", "p", "--steps=4")
    page = visit(serve(tmp_path / "p"))
    page.set_viewport_size({"width": 380, "height": 700})
    expect(page.locator("#screen")).to_contain_text("no video")
    page.keyboard.press("Space")
    expect(page.locator("#clock")).not_to_have_text(re.compile("^0:00.0"))
    assert page.evaluate("document.documentElement.scrollWidth") == 380
