"""Work instructions, read back by Chromium, a CommonMark parser and python-docx."""

import json
import shutil
import statistics
import subprocess
from urllib.parse import unquote

import docx
import pytest
from markdown_it import MarkdownIt
from support import AWKWARD_STEPS, stepwise, true_steps

DESCRIPTION = ["1. Press <b>hard</b> & *wait*", "- then # let `go`", "==="]


def change_steps(folder, name, **members):
    path = folder / "truck/procedure.json"
    manifest = json.loads(path.read_text())
    next(step for step in manifest["steps"] if step["name"] == name).update(members)
    path.write_text(json.dumps(manifest))
    return [step["name"] for step in manifest["steps"]]


@pytest.fixture
def names(copy):
    return change_steps(copy, AWKWARD_STEPS["fit-cab"], description="\n".join(DESCRIPTION))


def pictures_of(folder, *flags):
    done = stepwise(folder, "guide", "truck", "-o", "guide.md", "--json", *flags)
    return {step["name"]: step["picture"] for step in json.loads(done.stdout)["steps"]}


def test_the_page_keeps_names_as_text_and_needs_no_other_file(copy, names, browser):
    stepwise(copy, "guide", "truck", "-o", "guide.html", "--title", "<i>Truck</i>")
    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((copy / "guide.html").as_uri())
    assert page.title() == "<i>Truck</i>"
    assert page.locator("h2 span").all_text_contents() == names
    assert page.locator("section p").text_content().splitlines() == DESCRIPTION
    assert page.locator("script, i, section p b").count() == 0
    assert page.evaluate("[...document.images].map((each) => each.naturalWidth)") == [96] * 6
    page.get_by_text("Clip").first.click()
    page.wait_for_function("document.querySelector('video').duration > 1")
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.close()


def test_markdown_keeps_names_as_text_and_links_its_pictures(copy, names):
    stepwise(copy, "guide", "truck", "-o", "out/my (guide).md")
    tokens = MarkdownIt().parse((copy / "out/my (guide).md").read_text())
    parts = [token.children for token in tokens if token.type == "inline"]
    lines = ["".join(child.content for child in part if child.type == "text") for part in parts]
    assert all(f"{number}. {name}" in lines for number, name in enumerate(names, 1))
    assert all(line in lines for line in DESCRIPTION)
    links = [part[0].attrs["src"] for part in parts if part[0].type == "image"]
    assert [(copy / "out" / unquote(link)).read_bytes()[:2] for link in links] == [b"\xff\xd8"] * 6


def test_the_docx_has_names_times_rules_and_pictures(copy, names):
    change_steps(copy, names[0], description="bell\x07 and \uffff")
    stepwise(copy, "guide", "truck", "-o", "guide.docx")
    document = docx.Document(copy / "guide.docx")
    cells = [row.cells[0].text.splitlines() for row in document.tables[0].rows]
    assert [cell[0] for cell in cells] == [f"{i}. {name}" for i, name in enumerate(names, 1)]
    assert len(document.inline_shapes) == 6
    cab = cells[names.index(AWKWARD_STEPS["fit-cab"])]
    rows = [row for row in true_steps(copy) if row["step"] == AWKWARD_STEPS["fit-cab"]]
    usual = statistics.median(float(row["end"]) - float(row["start"]) for row in rows)
    assert cab[1:4] == DESCRIPTION
    assert float(cab[4].split()[2]) == pytest.approx(usual, abs=0.051)
    assert cab[5].startswith(f"Do first: {names[0]} (step 1)")


def test_each_picture_lies_in_its_step_unless_the_user_chose_one(copy):
    chosen = {"recording": "take-03", "time": 0.25}
    change_steps(copy, "__proto__", picture=chosen)
    pictures = pictures_of(copy)
    assert pictures.pop("__proto__") == chosen
    for name, picture in pictures.items():
        assert any(
            (row["recording"], row["step"]) == (picture["recording"], name)
            and float(row["start"]) < picture["time"] < float(row["end"])
            for row in true_steps(copy)
        )


def test_a_blurred_recording_gives_no_picture(copy):
    blurred = next(iter(pictures_of(copy).values()))["recording"]
    video = copy / f"recordings/{blurred}.mp4"
    blur = ["ffmpeg", "-v", "error", "-i", f"file:{video}", "-vf", "gblur=2", copy / "blur.mp4"]
    subprocess.run(blur, check=True)
    (copy / "blur.mp4").replace(video)
    assert next(iter(pictures_of(copy).values()))["recording"] != blurred


def test_moved_videos_give_thumbnails_and_a_warning(copy):
    stepwise(copy, "report", "truck", "--recordings", "recordings")
    shutil.rmtree(copy / "recordings")
    assert "--recordings DIR" in stepwise(copy, "guide", "truck", "-o", "guide.html").stderr
    assert (copy / "guide.html").read_text().count("data:image/jpeg") == 6


def test_an_unknown_format_is_refused(demo):
    assert "html|md|docx" in stepwise(demo, "guide", "truck", "-o", "guide.pdf", status=2).stderr
