"""How quickly the editor answers in Chromium, with 500 recordings and with one of 8 hours."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Page, sync_playwright

from common import ROOT, Tool, print_table, write_rows

STEPS, COLUMNS, RATE, ROUNDS = 8, 64, 2, 5
HOUR = 3600

# Presses a key, and gives the milliseconds until the frame after the one in which `until` holds.
TIME_KEY = """async ([key, code, until]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const { state } = await import("./state.js");
  const [started, learned] = [performance.now(), state.procedure.learned];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
  const done = {
    drawn: () => true,
    saved: () => !state.unsaved,
    learned: () => state.procedure.learned > learned,
  }[until];
  do await frame(); while (!done());
  await frame();
  return performance.now() - started;
}"""

# Jumps to a time, and gives the milliseconds until the video of that time is on the screen.
TIME_JUMP = """async (time) => {
  const { seek } = await import("./player.js");
  const source = () => document.querySelector("video:not([hidden])").src;
  const [started, before] = [performance.now(), source()];
  seek(time);
  while (source() === before) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def many_tables(tool: Tool, folder: Path) -> None:
    """500 recordings of about a minute, each with the same 8 steps."""
    noise = np.random.default_rng(0)
    looks = noise.normal(size=(STEPS, COLUMNS))
    (folder / "tables").mkdir()
    for i in range(500):
        rows = np.repeat(looks, noise.integers(4 * RATE, 12 * RATE, STEPS), axis=0)
        np.save(folder / f"tables/take-{i:03}.npy", rows + 2 * noise.normal(size=rows.shape))
    tool.run("learn", folder / "tables", "-o", folder / "p", "--rate", RATE, "--steps", STEPS)


def long_video(tool: Tool, folder: Path) -> None:
    """The demo's videos, and an AVI in which they repeat for 8 hours."""
    tool.run("demo", folder, "--recordings", 4, "--size", "160x120", "--fps", 5)
    takes = sorted((folder / "recordings").iterdir())
    listing, once, shift = folder / "takes.txt", folder / "once.avi", folder / "a-shift.avi"
    listing.write_text("".join(f"file '{take}'\n" for take in takes))
    ffmpeg: list[str | Path] = ["ffmpeg", "-nostdin", "-v", "error"]
    subprocess.run([*ffmpeg, "-f", "concat", "-safe", "0", "-i", listing, once], check=True)
    repeat = ["-stream_loop", "-1", "-i", str(once), "-t", str(8 * HOUR), "-c", "copy"]
    subprocess.run([*ffmpeg, *repeat, shift], check=True)
    flags = ["--backbone", "basic", "--fps", RATE, "--cache", folder / "cache"]
    tool.run("learn", shift, *takes, "-o", folder / "p", "--labels", folder / "labels.csv", *flags)


@contextmanager
def editing(tool: Tool, procedure: Path) -> Iterator[str]:
    command = tool.command("edit", procedure, "--no-open")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.send_signal(signal.SIGINT)


def relearn_seconds(tool: Tool, folder: Path) -> float:
    """With one mark, as an answer gives."""
    copy = shutil.copytree(folder / "p", folder / "copy")
    manifest = json.loads((copy / "procedure.json").read_text())
    name, step = manifest["recordings"][0]["name"], manifest["steps"][1]["name"]
    seconds = []
    for i in range(ROUNDS):
        marks = write_rows(folder / "mark.csv", [{"recording": name, "time": i + 1, "step": step}])
        seconds.append(tool.run("relearn", copy, "--labels", marks).seconds)
    return median(seconds)


def time_page(page: Page, url: str) -> dict[str, float]:
    def key(name: str, until: str, code: str = "") -> float:
        return float(page.evaluate(TIME_KEY, [name, code, until])) / 1000

    def rounds(work: Callable[[], float]) -> float:
        return median(work() for _ in range(ROUNDS))

    def wait_for_learning() -> None:
        page.locator("#status", has_text="Learning from").wait_for(state="detached")

    def mark_next() -> float:
        key("ArrowDown", "drawn")
        return key("2", "saved", "Digit2")

    def answer() -> float:
        wait_for_learning()
        page.wait_for_timeout(1000)  # for watching the next clip
        return key("2", "learned", "Digit2")

    started = time.perf_counter()
    page.goto(url)
    page.locator(".block").first.wait_for()
    times = {"open the page": time.perf_counter() - started}
    for _ in range(12):
        key("-", "drawn")
    times["zoom out to the whole recording"] = rounds(lambda: key("-", "drawn"))
    times["to the next boundary"] = rounds(lambda: key("ArrowDown", "drawn"))
    if page.locator("#film").is_visible():
        jumps = [page.evaluate(TIME_JUMP, (i + 2) * HOUR) / 1000 for i in range(ROUNDS)]
        times["jump to another hour of the AVI"] = median(jumps)
    key("2", "saved", "Digit2")
    times["a mark is saved, during learning"] = rounds(mark_next)
    wait_for_learning()
    page.get_by_role("button", name="Answer").click()
    times["from an answer to new timelines"] = rounds(answer)
    return times


def measure(tool: Tool, make: Callable[[Tool, Path], None], page: Page) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make(tool, folder)
        relearn = relearn_seconds(tool, folder)
        with editing(tool, folder / "p") as url:
            return time_page(page, url) | {"`relearn` with one more mark": relearn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cli = os.environ.get("STEPWISE_CLI", ROOT / "build/dev/stepwise")
    parser.add_argument("--cli", type=Path, default=cli, help="the stepwise program")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    tool = Tool(options.cli.resolve(), options.threads)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(600_000)
        many, long = measure(tool, many_tables, page), measure(tool, long_video, page)
    rows = (
        [work, *(f"{times[work]:.2f} s" if work in times else "" for times in (many, long))]
        for work in long
    )
    print_table(["", "500 recordings", "one of 8 hours"], rows)


if __name__ == "__main__":
    main()
