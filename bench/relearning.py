"""The CPU time of `relearn` after one more mark, beside that of `learn` from the same tables.

The recordings are those of scaling.py. Both are timed without the program's start.
"""

import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from common import Tool, argument_parser, print_table, read_rows, usage_of, write_rows
from scaling import BASE, write_recordings

TRIES = 5


def row(tool: Tool, recordings: int) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, procedure = Path(scratch) / "recordings", Path(scratch) / "procedure"
        write_recordings(folder, replace(BASE, recordings=recordings))
        start = median(usage_of([str(tool.path), "--version"])[0] for _ in range(TRIES))
        learn = tool.run("learn", folder, "-o", procedure).cpu_seconds - start
        seconds = []
        for guess in read_rows(procedure / "segments.csv")[:: BASE.steps + 1][:TRIES]:
            time = (float(guess["start"]) + float(guess["end"])) / 2
            mark = {"recording": guess["recording"], "time": time, "step": guess["step"]}
            labels = write_rows(Path(scratch) / "mark.csv", [mark])
            seconds.append(tool.run("relearn", procedure, "--labels", labels).cpu_seconds - start)
    return [recordings, f"{learn:.2f}", f"{median(seconds):.2f}", f"{median(seconds) / learn:.2f}"]


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    tool = Tool(given.cli, given.threads)
    header = ["recordings", "`learn`, seconds", "`relearn`, seconds", "ratio"]
    print_table(header, (row(tool, recordings) for recordings in (100, 200, 400, 800)))


if __name__ == "__main__":
    main()
