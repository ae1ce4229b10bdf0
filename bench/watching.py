"""What `watch` costs on one core: its pace on 1080p, and its memory over eight hours."""

import tempfile

from common import ROOT, Tool, argument_parser, print_table, usage_of
from review import ffmpeg

MINUTE, HOUR = 60, 3600


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    tool, work = Tool(given.cli, 1), ROOT / "build/bench/watching"
    washes = sorted((given.data / "videos/handwash/recordings").iterdir())

    def row(name: str, size: str, rate: int, seconds: int, *flags: str) -> list[str]:
        """The last wash over and over, watched by a procedure of the others."""
        with tempfile.TemporaryDirectory() as procedure:
            tool.run("learn", *washes[:-1], "-o", procedure, "--steps", 7, *flags)
            encoding = ["-vf", f"scale={size},fps={rate}", "-preset", "veryfast", "-g", 60, "-an"]
            once = ffmpeg("-i", washes[-1], *encoding, output=work / f"{size}.mp4")
            looped = ["-stream_loop", -1, "-i", once, "-t", seconds, "-c", "copy"]
            video = ffmpeg(*looped, output=work / f"{size}-{seconds}.ts")
            cpu, peak = usage_of(tool.command("watch", procedure, video))
        return [name, f"{seconds / cpu:.1f}", f"{peak / 2**20:.0f}"]

    quick = "--backbone", "basic", "--fps", "2"
    rows = [
        row("1080p at 30 frames a second, default settings", "1920x1080", 30, 2 * MINUTE),
        row("160x120, `basic` backbone, ten minutes", "160x120", 8, 10 * MINUTE, *quick),
        row("the same, eight hours", "160x120", 8, 8 * HOUR, *quick),
    ]
    print_table(["H.264", "times as fast as it plays", "peak MB"], rows)


if __name__ == "__main__":
    main()
