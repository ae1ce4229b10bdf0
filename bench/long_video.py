"""The peak memory of `features` and `learn` on one hour of 1080p, with the default settings."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import Tool, argument_parser, print_table, usage_of, write_rows

HOUR, CLIP = 3600, 12
TARGET_MB = 1000


def render_hour(data: Path, folder: Path) -> Path:
    """A stretch of a hand wash, enlarged and then repeated without encoding it again."""
    source = min((data / "videos/handwash/recordings").iterdir())
    clip, hour = folder / "clip.mp4", folder / "hour.mp4"
    ffmpeg: list[str | Path] = ["ffmpeg", "-nostdin", "-v", "error"]
    coding = ["-vf", "fps=30,scale=1920:1080", "-preset", "veryfast", "-crf", "32", "-g", "24"]
    subprocess.run([*ffmpeg, "-i", source, "-t", str(CLIP), "-an", *coding, clip], check=True)
    repeats = str(HOUR // CLIP - 1)
    subprocess.run([*ffmpeg, "-stream_loop", repeats, "-i", clip, "-c", "copy", hour], check=True)
    return hour


def measure(work: str, command: list[str]) -> list[str]:
    seconds, peak = usage_of(command)
    megabytes = peak / 1e6
    verdict = "met" if megabytes < TARGET_MB else "missed"
    return [work, f"{megabytes:.0f} MB", f"{TARGET_MB} MB, {verdict}", f"{seconds:.0f} s"]


def lines(tool: Tool, hour: Path, folder: Path) -> Iterator[list[str]]:
    cache = "--cache", folder / "cache"
    yield measure("`features`", tool.command("features", hour, "-o", folder / "tables", *cache))
    twice = write_rows(folder / "twice.csv", [{"recording": n, "file": hour} for n in "ab"])
    learn = tool.command("learn", twice, "-o", folder / "procedure", "--steps", 4, *cache)
    yield measure("`learn` on two such hours, from the cache", learn)


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    tool = Tool(options.cli.resolve(), options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hour = render_hour(options.data, folder)
        print_table(["work", "peak memory", "target", "CPU time"], lines(tool, hour, folder))


if __name__ == "__main__":
    main()
