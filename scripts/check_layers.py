"""Fails when a folder includes one that comes after it in LAYERS, or the CLI a private header."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    *("base", "math", "nn", "media", "formats", "features", "eval", "model", "learn", "review"),
    *("plan", "procedure", "report", "guide", "editor", "demo", "api"),
]


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in sorted(folder.rglob("*.[ch]")):
        for header in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            yield file.relative_to(ROOT), header


def faults() -> Iterator[str]:
    for file, header in includes(ROOT / "src"):
        if header.split("/")[0] not in LAYERS[: LAYERS.index(file.parts[1]) + 1]:
            yield f"{file} may not include {header}"
    for file, header in includes(ROOT / "cli"):
        if "/" in header:
            yield f"{file} may use only the public header, not {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
