"""Fails when a folder includes one that comes after it in LAYERS, the CLI a private header, or the
library uses what only Linux has outside base/system.c."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    *("base", "math", "nn", "media", "formats", "features", "eval", "model", "learn", "review"),
    *("plan", "procedure", "report", "guide", "editor", "demo", "api"),
]
LINUX_ONLY = re.compile(
    r"\b(F_OFD_\w+|SOCK_CLOEXEC|O_TMPFILE|TEMP_FAILURE_RETRY|st_[acm]tim|strverscmp|qsort_r|memrchr"
    r"|pipe2|accept4|renameat2|eventfd|prctl"
    r"|getauxval|getentropy|getrandom|sched_getaffinity)\b|<linux/"
)


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in sorted(folder.rglob("*.[ch]")):
        for header in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            yield file.relative_to(ROOT), header


def faults() -> Iterator[str]:
    for file, header in includes(ROOT / "src"):
        if header.split("/")[0] not in LAYERS[: LAYERS.index(file.parts[1]) + 1]:
            yield f"{file} may not include {header}"
    for file in sorted({*ROOT.glob("src/**/*.[ch]")} - {ROOT / "src/base/system.c"}):
        if found := LINUX_ONLY.search(file.read_text()):
            yield f"{file.relative_to(ROOT)} has {found[0]}, which belongs in base/system.c"
    for file, header in includes(ROOT / "cli"):
        if "/" in header:
            yield f"{file} may use only the public header, not {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
