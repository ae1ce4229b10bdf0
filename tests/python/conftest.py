import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from served import Served
from support import AWKWARD_RECORDING, AWKWARD_STEPS, read_rows, stepwise, write_rows


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo, and the procedure `truck` learned from all its labels under awkward names."""
    folder = tmp_path_factory.mktemp("demo")
    stepwise(folder, "demo", ".", "--recordings", "4", "--size", "96x72", "--fps", "4")
    (folder / "recordings/take-01.mp4").rename(folder / f"recordings/{AWKWARD_RECORDING}.mp4")
    rows = read_rows(folder / "labels.csv")
    for row in rows:
        row["step"] = AWKWARD_STEPS.get(row["step"], row["step"])
        row["recording"] = row["recording"].replace("take-01", AWKWARD_RECORDING)
    write_rows(folder / "labels.csv", rows)
    stepwise(
        folder, "learn", "recordings", "-o", "truck", "--backbone=basic", "--labels=labels.csv"
    )
    return folder


@pytest.fixture
def copy(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "copy")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        assert not os.environ.get("STEPWISE_NEED_CHROMIUM"), "Chromium is not installed"
        pytest.skip("needs Chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def serve():
    """Starts editors, and stops them after the test."""
    started = []

    def start(folder, *flags):
        started.append(Served(folder, *flags))
        return started[-1]

    yield start
    for served in started:
        served.stop()
