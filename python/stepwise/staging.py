"""Arrays and rows, written to a temporary folder for the library to read."""

import csv
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import UsageError
from .library import Text

Array = NDArray[Any]
Recording = Text | Array
Inputs = Recording | Sequence[Recording] | Mapping[str, Recording]
Observation = Recording | tuple[Recording, float]
Segments = Text | Iterable[Mapping[str, Any]]
Outline = Text | Mapping[str, str] | Iterable[str]


def _write_picture(path: Path, picture: Array) -> Path:
    height, width, _ = picture.shape
    path.write_bytes(b"P6 %d %d 255\n" % (width, height) + picture.tobytes())
    return path


def _check_no_other_time(row: Mapping[str, Any], times: tuple[str, ...]) -> None:
    """A segment whose end has another key must not pass for a chapter, nor a frame for a mark."""
    known = {"recording", "step", "confidence", "guess", *times}
    for key, value in row.items():
        if "end" not in times and key not in known and isinstance(value, numbers.Real):
            raise UsageError(
                f"the key '{key}' of these labels could hold a time; if it does, call it 'start',"
                " 'end' or 'time', and otherwise leave it out"
            )


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.count = 0
        self.has_frames = False

    def _place(self, stem: str) -> Path:
        """A folder of its own for each file, since a recording is named by its stem."""
        self.count += 1
        folder = self.folder / str(self.count)
        folder.mkdir()
        return folder / stem

    def recording(self, given: Recording, name: str = "array") -> Text:
        """Features are time x columns; RGB frames are uint8, (time x) height x width x 3."""
        if isinstance(given, str | os.PathLike):
            return given
        array, path = np.asarray(given), self._place(name)
        if array.ndim in (1, 2) and array.dtype.kind in "biuf":
            np.save(path.with_suffix(".npy"), np.atleast_2d(array).astype(np.float32, copy=False))
            return path.with_suffix(".npy")
        if array.ndim not in (3, 4) or array.shape[-1] != 3 or array.dtype != np.uint8:
            raise UsageError(
                f"{name} is {array.dtype} of shape {array.shape}; give features as time x columns,"
                " or RGB frames as uint8 of time x height x width x 3"
            )
        if array.ndim == 3:
            return _write_picture(path.with_suffix(".ppm"), array)
        self.has_frames = True
        path.mkdir()
        for number, frame in enumerate(array):
            _write_picture(path / f"{number}.ppm", frame)
        return path

    def inputs(self, given: Inputs) -> list[Text]:
        if isinstance(given, str | os.PathLike | np.ndarray):
            return [self.recording(given)]
        if not isinstance(given, Mapping):
            return [self.recording(each, f"array-{i}") for i, each in enumerate(given)]
        rows = [
            {"recording": name, "file": os.path.abspath(self.recording(each, f"array-{i}"))}
            for i, (name, each) in enumerate(given.items())
        ]
        return [self._csv("recordings.csv", ["recording", "file"], rows)]

    def observation(self, given: Observation) -> str:
        if isinstance(given, tuple):
            return f"{os.fspath(self.recording(given[0]))}@{given[1]:f}"
        return os.fspath(self.recording(given))

    def segments(self, given: Segments) -> Text:
        """Segments, chapters, marks and transcripts are told apart by their keys, and may mix."""
        if isinstance(given, str | os.PathLike):
            return given
        kinds: dict[tuple[str, ...], list[Mapping[str, Any]]] = {}
        for row in given:
            if "guess" in row and not row.get("step"):  # a question of ask, left open
                continue
            times = tuple(key for key in ("start", "end", "time") if row.get(key) is not None)
            _check_no_other_time(row, times)
            kinds.setdefault(("start", "end") if "end" in times else times, []).append(row)
        first = self._place("rows.csv")
        tables = kinds or {("start", "end"): []}
        for number, (times, rows) in enumerate(tables.items()):
            columns = ["recording", *times, "step", *(["confidence"] if "end" in times else [])]
            self._write(first.with_stem(f"rows-{number}") if number else first, columns, rows)
        return first.parent if len(tables) > 1 else first

    def outline(self, given: Outline) -> Text:
        """The steps' names, or their descriptions by name."""
        if isinstance(given, str | os.PathLike):
            return given
        described = given.items() if isinstance(given, Mapping) else ((step, "") for step in given)
        rows = [{"step": step, "description": text} for step, text in described]
        return self._csv("outline.csv", ["step", "description"], rows)

    def _csv(self, name: str, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Path:
        return self._write(self._place(name), columns, rows)

    @staticmethod
    def _write(path: Path, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Path:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore", quoting=csv.QUOTE_ALL)
            writer.writeheader()
            writer.writerows(rows)
        return path
