"""The manual's links lead somewhere, and its tutorial runs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_tutorial_runs_as_typed_and_shows_what_it_says(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(os.environ['STEPWISE_CLI']).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path)}
    printed = {}
    for line in "".join(blocks).splitlines():
        command = line.split()[1]
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        )
        assert done.returncode == (command == "check"), line
        printed[command] = done.stdout
    for written in ("compare", "guide", "check", "plan"):
        assert (tmp_path / f"{written}.html").stat().st_size > 1000
    for written in ("in-step.mp4", "matches.jpg"):
        assert (tmp_path / written).stat().st_size > 1000

    assert printed["learn"].startswith("6 steps")
    assert float(re.search(r"mof +([\d.]+)", printed["eval"])[1]) > 90
    assert len((tmp_path / "truck/marks.csv").read_text().splitlines()) == 2
    assert re.search(r"2\. fit-\w+\n.*\n +may swap with 3\n +3\. fit-", printed["graph"])
    assert "paint-stripe (optional)" in printed["graph"]
    assert "correct: ok" in printed["check"]
    assert re.search(r"misplaced:\n +out-of-order +tighten-screws", printed["check"])
    assert re.search(r"skipped:\n +skipped +tighten-screws", printed["check"])
    assert len(re.findall(r"take-\d+ .* fit-cab", printed["find"])) == 8
    plan = re.findall(r"^ +\d+ +(\S+) +as in", printed["plan"], re.MULTILINE)
    assert (plan[0], plan[-1]) == ("place-chassis", "pack")
