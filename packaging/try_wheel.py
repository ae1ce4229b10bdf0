"""Uses the package in ./packages on the videos in ./videos, as scripts/test-wheel leaves them."""

import json
import os
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

COMMAND = [sys.executable, "-m", "stepwise"]
HERE = Path("packages")


def stepwise(*arguments: str) -> str:
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    if done.returncode or "left out" in done.stderr:
        sys.exit(f"stepwise {' '.join(arguments)}: {done.stderr}")
    return done.stdout


def try_editor() -> None:
    with subprocess.Popen(
        [*COMMAND, "edit", "procedure", "--json", "--no-open"], stdout=subprocess.PIPE
    ) as run:
        try:
            assert run.stdout
            opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor)
            assert b"<html" in opener.open(json.loads(run.stdout.readline())["url"]).read()
        finally:
            run.terminate()


def main() -> None:
    os.environ["PYTHONPATH"] = str(HERE)
    backbone = os.environ.get("BACKBONE") or "basic"
    flags = "--steps=3", "--fps=1", f"--backbone={backbone}", "--json"
    assert json.loads(stepwise("learn", "videos", "-o", "procedure", *flags))["recordings"] == 3
    try_editor()
    stepwise("guide", "procedure", "-o", "guide.html")
    assert "video/mp4" in Path("guide.html").read_text()
    stepwise("guide", "procedure", "-o", "guide.docx")
    stepwise("report", "procedure", "--time-study", "times.xlsx")
    assert all(map(zipfile.is_zipfile, ("guide.docx", "times.xlsx")))
    stepwise("find", "procedure", "videos/libx264.mp4@10", "-o", "matches.jpg")
    stepwise("demo", "demo", "--recordings=2", "--size=160x120", "--fps=4")
    stepwise("features", "demo/recordings", "-o", "features", "--backbone=basic")
    script = "import numpy, stepwise; assert len(stepwise.Procedure('procedure').steps) > 1"
    subprocess.run([sys.executable, "-c", script], check=True)
    print("The wheel works, with", os.confstr("CS_GNU_LIBC_VERSION"))


if __name__ == "__main__":
    main()
