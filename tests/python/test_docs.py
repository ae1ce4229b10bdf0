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


def test_the_tutorial_runs(tmp_path):
    """On smaller videos, and with the backbone that needs no download."""
    smaller = {"demo": "--size 128x96 --fps 4", "learn": "--backbone basic"}
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(os.environ['STEPWISE_CLI']).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path)}
    for line in "".join(blocks).splitlines():
        command = line.split()[1]
        done = subprocess.run(
            f"{line} {smaller.get(command, '')}", shell=True, cwd=tmp_path, env=environment
        )
        assert done.returncode == (command == "check"), line
    for written in ("compare.html", "check.html", "in-step.mp4", "matches.jpg", "plan.html"):
        assert (tmp_path / written).stat().st_size > 1000
