"""The pages, as a person uses them in Chromium. STEPWISE_CLI names the tool."""

import itertools
import json
import math
import random
import re
import statistics
import subprocess

import pytest
from playwright.sync_api import expect
from support import AWKWARD_RECORDING, AWKWARD_STEPS, stepwise, true_steps, write_rows

PACK = AWKWARD_STEPS["pack"]


@pytest.fixture
def show(browser):
    """Opens a page. A script's error, or a request for anything but a video, fails the test."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    faults = []

    def check(request):
        if request.resource_type not in ("document", "media") or request.url[:5] != "file:":
            faults.append(request.url)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", check)

    def open_page(path):
        page.goto(path.as_uri())
        assert not faults
        return page

    yield open_page
    page.close()
    assert not faults


def rows_of(folder, recording):
    return [row for row in true_steps(folder) if row["recording"] == recording]


def point_at(page, recording, step_index):
    """Moves to the middle of a segment."""
    block = page.get_by_role("slider", name=recording).locator(".segment").nth(step_index)
    block.hover()
    return block


def middle(row):
    return (float(row["start"]) + float(row["end"])) / 2


def played_from(page):
    """Waits until the player runs, and gives the time at which it started."""
    page.wait_for_function("document.querySelector('.player video')?.played.length")
    return page.locator(".player video").evaluate("(video) => video.played.start(0)")


def yellow_share(image):
    """Of the picture's pixels. Only the screwdriver has much yellow."""
    return image.evaluate("""async (image) => {
        await image.decode();
        const canvas = new OffscreenCanvas(40, 30).getContext("2d");
        canvas.drawImage(image, 0, 0, 40, 30);
        const { data } = canvas.getImageData(0, 0, 40, 30);
        return data.filter((red, i) => i % 4 == 0 && red > 200 && data[i + 1] > 160
                                       && data[i + 2] < 80).length / 1200;
    }""")


def test_cards_give_each_steps_median_count_and_pictures(demo, show):
    page = show(demo / "truck/report.html")
    rows = true_steps(demo)
    names = {row["step"] for row in rows}
    expect(page.locator("#steps .card")).to_have_count(len(names))
    for name in names:
        own = [row for row in rows if row["step"] == name]
        card = page.locator("#steps .card").filter(has=page.get_by_text(name, exact=True))
        median = statistics.median(float(row["end"]) - float(row["start"]) for row in own)
        assert float(card.locator("strong").inner_text()[:-2]) == pytest.approx(median, abs=0.051)
        expect(card).to_contain_text(f"In {len(own)} of 4 recordings")
        images = card.locator("img").all()
        shown = [image.get_attribute("alt").split(", ")[0] for image in images]
        assert sorted(shown) == sorted(row["recording"] for row in own)
        assert all((yellow_share(image) > 0.02) == (name == "__proto__") for image in images)
    assert page.title() == "truck"


def test_hovering_shows_the_frame_and_clicking_plays_from_there(demo, show):
    page = show(demo / "truck/report.html")
    rows = rows_of(demo, AWKWARD_RECORDING)
    for index in (1, 3):
        block = point_at(page, AWKWARD_RECORDING, index)
        expect(page.locator(".hover")).to_contain_text(rows[index]["step"])
        assert (yellow_share(page.locator(".hover img")) > 0.02) == (index == 3)
    block.click()
    assert played_from(page) == pytest.approx(middle(rows[3]), abs=0.3)


def test_a_cards_pictures_run_through_the_step(demo, show):
    grid = show(demo / "truck/report.html").locator(".pictures").last
    seen = set()
    for x in (3, grid.bounding_box()["width"] - 3):
        grid.hover(position={"x": x, "y": 9})
        seen.add(grid.locator("img").first.get_attribute("src"))
    assert len(seen) == 2


def test_the_keyboard_reaches_a_segment_and_plays_it(demo, show):
    page = show(demo / "truck/report.html")
    row = rows_of(demo, "take-02")[2]
    page.get_by_role("slider", name=AWKWARD_RECORDING).focus()
    for key in ("Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("aria-valuetext").startswith(row["step"])
    page.keyboard.press("Enter")
    assert played_from(page) == pytest.approx(float(row["start"]), abs=0.3)
    page.keyboard.press("Escape")
    expect(page.locator(".player")).to_have_count(0)


def test_moved_videos_say_so_and_play_again_once_relinked(copy, demo, show):
    description = copy / "truck/procedure.json"
    description.write_text(description.read_text().replace(str(demo), str(copy)))
    (copy / "recordings").rename(copy / "archive")
    stepwise(copy, "report", "truck")
    page = show(copy / "truck/report.html")
    point_at(page, "take-02", 1).click()
    expect(page.locator(".player")).to_contain_text("--recordings DIR")

    assert "holds none" in stepwise(copy, "report", "truck", "--recordings=new", status=2).stderr
    result = stepwise(copy, "report", "truck", "--recordings=archive", "--json")
    assert json.loads(result.stdout)["relinked"] == 4
    point_at(show(copy / "truck/report.html"), "take-02", 1).click()
    assert played_from(page) == pytest.approx(middle(rows_of(copy, "take-02")[1]), abs=0.3)


def test_a_preview_plays_a_stretch_of_a_video_that_browsers_cannot(copy, show):
    for flags in ("-c:v ffv1 odd-codec.avi", "-c copy -output_ts_offset 9 late-start.mp4"):
        command = ["ffmpeg", "-i", "recordings/take-02.mp4", *flags.split()]
        subprocess.run(command, cwd=copy, check=True, capture_output=True)
    (copy / "list.csv").write_text(
        "recording,file,start,end\ncodec,odd-codec.avi,5,15\nlate,late-start.mp4,2,10\n"
    )
    stepwise(copy, "learn", "list.csv", "-o", "avi", "--backbone=basic", "--steps=3")
    page = show(copy / "avi/report.html")
    for name in ("codec", "late"):
        page.get_by_role("slider", name=name).click()
        expect(page.locator(".player")).to_contain_text("--previews")

    stepwise(copy, "report", "avi", "--previews")
    for name, length in (("codec", 10), ("late", 8)):
        show(copy / "avi/report.html").get_by_role("slider", name=name).click()
        assert played_from(page) == pytest.approx(length / 2, abs=0.3)


def test_paths_are_weighted_by_how_many_recordings_took_them(demo, show):
    page = show(demo / "truck/report.html")

    def thickness(move):
        line = page.locator("g", has=page.locator("title", has_text=move)).locator("path")
        return float(line.get_attribute("stroke-width"))

    skipping = thickness(f"__proto__ → {PACK}: 1 time")
    assert skipping < thickness("__proto__ → paint-stripe: 3 times") < thickness(f"{PACK} → end: 4")
    expect(page.locator(".node.optional").first).to_contain_text("paint-stripe")


def redraw(folder, edit):
    """The report of the procedure `truck`, after an edit of its description."""
    path = folder / "truck/procedure.json"
    description = json.loads(path.read_text())
    edit(description)
    path.write_text(json.dumps(description))
    stepwise(folder, "report", "truck")
    return folder / "truck/report.html"


def test_doubts_about_the_steps_are_shown(copy, show):
    quality = {
        "reliable": False,
        "accuracy": 0.21,
        "chance": 0.19,
        "warnings": ["<b>no better than chance"],
        "outliers": ["take-03"],
        "label_next": "take-04",
        "step_count": {
            "chosen": 6,
            "clarity": 0.1,
            "candidates": [{"steps": steps, "score": -abs(steps - 6)} for steps in range(2, 9)],
        },
    }
    page = show(redraw(copy, lambda description: description.update(quality=quality)))
    expect(page.get_by_role("note")).to_contain_text("<b>no better than chance")
    for text in ("not reliable", "21%", "19%", "6 steps: a close call", "Label next: take-04"):
        expect(page.locator("#reliability")).to_contain_text(text)
    expect(page.locator(".row-name", has_text="outlier")).to_contain_text("take-03")


def test_the_time_study_names_the_extremes_and_plays_them(copy, show):
    page = show(redraw(copy, lambda description: description["settings"].update(cycles=True)))
    times = {}
    for row in true_steps(copy):
        times.setdefault(row["step"], []).append((float(row["end"]) - float(row["start"]), row))
    varies = max(times, key=lambda step: statistics.stdev(time for time, _ in times[step]))
    line = page.locator("#time-study tr", has_text="varies most")
    expect(line).to_contain_text(varies)
    expect(page.locator(".cycle")).to_have_count(4)
    line.get_by_role("button").last.click()
    slowest = max(times[varies], key=lambda pair: pair[0])[1]
    assert played_from(page) == pytest.approx(float(slowest["start"]), abs=0.3)


def test_every_other_page_keeps_names_as_text(copy, show):
    stepwise(copy, "train-planner", "truck", "--planner=ext-mgail", "--set=mgail.pixels=false")
    page = show(copy / "truck/report.html")
    expect(page.locator("#planner .keys")).to_contain_text(PACK)
    assert page.locator("#planner polyline").count() > 1
    ends = ("truck", "--start=start.jpg", "--goal=goal.jpg")
    commands = [
        ("eval", "steps", "truck/segments.csv", "labels.csv"),
        ("check", "truck", "new/correct.mp4", "new/skipped.mp4"),
        ("find", "truck", "start.jpg"),
        ("plan", *ends),
        ("walk", *ends),
    ]
    for command in commands:
        stepwise(copy, *command, "-o", "out/page.html", status=int(command[0] == "check"))
        text = show(copy / "out/page.html").locator("main").inner_text()
        assert AWKWARD_STEPS["fit-wheels" if command[0] == "walk" else "place-chassis"] in text
        assert not re.search("undefined|NaN|null", text)
        assert page.locator("main :is(b, script, img:not([src^=data]))").count() == 0
        assert (page.locator("main img").count() > 3) == (command[0] != "eval")


# Linear RGB as seen without the long, middle or short cones (Machado, Oliveira and Fernandes 2009).
DICHROMATS = [
    [(0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)],
    [(0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)],
    [(1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)],
]


def seen_by(eye, colour):
    linear = [(int(value) / 255) ** 2.2 for value in re.findall(r"\d+", colour)]
    mixed = (sum(weight * value for weight, value in zip(row, linear, strict=True)) for row in eye)
    return [255 * max(value, 0) ** (1 / 2.2) for value in mixed]


def test_steps_differ_without_colour_vision(tmp_path, show):
    rows = [{"recording": "a", "start": i, "end": i + 1, "step": f"s{i}"} for i in range(30)]
    write_rows(tmp_path / "labels.csv", rows)
    stepwise(tmp_path, "eval", "steps", "labels.csv", "labels.csv", "-o", "compare.html")
    blocks = show(tmp_path / "compare.html").locator(".timeline").first.locator(".segment")
    expect(blocks).to_have_text([re.compile(rf"^{i + 1}\b") for i in range(30)])
    looks = blocks.evaluate_all("""(blocks) => blocks.map((block) => getComputedStyle(block))
        .map((style) => [style.backgroundColor, style.backgroundImage])""")
    assert len({tuple(look) for look in looks}) == 30
    for eye, (first, second) in itertools.product(DICHROMATS, itertools.pairwise(looks)):
        assert math.dist(seen_by(eye, first[0]), seen_by(eye, second[0])) > 60


def test_nothing_spills_over_a_phones_screen_or_a_printed_page(demo, show):
    page = show(demo / "truck/report.html")
    for width, media in ((360, "screen"), (680, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_five_hundred_recordings_can_be_searched_and_are_all_printed(tmp_path, show):
    generator = random.Random(0)
    (tmp_path / "tables").mkdir()
    for number in range(500):
        steps = [step for step in range(3) for _ in range(generator.randint(4, 8))]
        lines = (
            " ".join(f"{generator.gauss(column == step, 0.1):.2f}" for column in range(3))
            for step in steps
        )
        (tmp_path / f"tables/run-{number}.txt").write_text("\n".join(lines))
    stepwise(tmp_path, "learn", "tables", "-o", "many", "--steps=3")
    page = show(tmp_path / "many/report.html")
    timelines = page.locator(".timeline")
    assert timelines.count() < 100
    page.get_by_label("Find by name").fill("run-49")
    expect(timelines).to_have_count(11)
    page.get_by_label("Find by name").fill("")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(timelines).to_have_count(500)


def test_a_loop_is_found_without_labels_and_drawn_with_each_count(show, tmp_path):
    stepwise(tmp_path, "demo", ".", "--loop", "--recordings", "4", "--size", "96x72", "--fps", "4")
    stepwise(tmp_path, "learn", "recordings", "-o", "truck", "--backbone=basic", "--fps=4")
    page = show(tmp_path / "truck/report.html")
    expect(page.locator("#loops h3")).to_have_text("Done 3 to 5 times")
    for row in page.locator("#loops .row").all():
        rows = rows_of(tmp_path, row.locator(".row-name").inner_text())
        screws = sum(each["step"] == "set-screw" for each in rows)
        expect(row.locator(".repetitions span")).to_have_count(screws)
        expect(row).to_contain_text(f"{screws} times")
    expect(page.locator("#loops .row")).to_have_count(4)
    expect(page.locator(".graph .return + text")).to_have_text("3 to 5 times")
    stepwise(tmp_path, "guide", "truck", "-o", "guide.md")
    assert "in turn, 3 to 5 times" in (tmp_path / "guide.md").read_text()
