"""A procedure that is opened once, and applied to arrays in memory."""

import ctypes
import weakref
from collections.abc import Iterator, Mapping
from ctypes import c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from .arrays import Array, described, packed
from .errors import UsageError, warn_of_untimed_frames
from .library import Progress, Result, Text, encode, invoke, load
from .tracker import Tracker


class _Step(ctypes.Structure):
    _fields_ = (
        ("id", c_int),
        ("name", c_char_p),
        ("description", c_char_p),
        ("optional", c_int),
        ("repeats", c_int),
    )


class _Edge(ctypes.Structure):
    _fields_ = (("before", c_size_t), ("after", c_size_t))


class _Loop(ctypes.Structure):
    _fields_ = (
        ("steps", ctypes.POINTER(c_int)),
        ("count", c_size_t),
        ("least", c_int),
        ("most", c_int),
    )


class _Segment(ctypes.Structure):
    _fields_ = (
        ("recording", c_char_p),
        ("start", c_double),
        ("end", c_double),
        ("step", c_char_p),
        ("confidence", c_double),
    )


class _Stream(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("is_camera", c_int), ("columns", c_size_t), ("rate", c_double))


def _by_stream(value: float | Mapping[str, float] | None, names: list[Any]) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(names, value)
    if unknown := [name for name in value if name not in names]:
        raise UsageError(f"'{unknown[0]}' has a rate or an offset but no array; use the same names")
    return {name: value.get(name) for name in names}


_Item = TypeVar("_Item", bound=ctypes.Structure)


def _each(function: str, owner: c_void_p, kind: type[_Item]) -> Iterator[_Item]:
    index = 0
    while getattr(load(), function)(owner, c_size_t(index), ctypes.byref(item := kind())):
        yield item
        index += 1


class Procedure:
    """What the folder held when this was made. Threads may share one.

    steps: dictionaries of id, name, optional, repeats and description, in their usual order
    edges: pairs of names, each a step and one that needs it first
    loops: dictionaries of steps (names) and counts (the least and the most)
    streams: dictionaries of name, is_camera, columns and rate
    columns, rate: the features in a row of the first, and the samples a second that it works at
    """

    def __init__(self, folder: Text, *, backbone: Text | None = None, device: str = "cpu") -> None:
        library = load()
        self.folder, self._backbone, self._device = folder, backbone, device
        self._handle = c_void_p()
        weakref.finalize(self, library.stw_procedure_free, self._handle)
        options: dict[str, Text] = {} if backbone is None else {"backbone": backbone}
        options["device"] = device
        invoke("procedure_open", [encode(folder)], options, None, self._handle, stacklevel=3)
        self.steps: list[dict[str, Any]] = [
            {
                "id": step.id,
                "name": step.name.decode(),
                "optional": bool(step.optional),
                "repeats": bool(step.repeats),
                "description": step.description and step.description.decode(),
            }
            for step in _each("stw_procedure_step", self._handle, _Step)
        ]
        self.edges: list[tuple[str, str]] = [
            (self.steps[edge.before]["name"], self.steps[edge.after]["name"])
            for edge in _each("stw_procedure_edge", self._handle, _Edge)
        ]
        self.loops: list[dict[str, Any]] = [
            {
                "steps": [self.steps[step]["name"] for step in loop.steps[: loop.count]],
                "counts": [loop.least, loop.most],
            }
            for loop in _each("stw_procedure_loop", self._handle, _Loop)
        ]
        self.streams: list[dict[str, Any]] = [
            {
                "name": stream.name and stream.name.decode(),
                "is_camera": bool(stream.is_camera),
                "columns": stream.columns,
                "rate": stream.rate,
            }
            for stream in _each("stw_procedure_stream", self._handle, _Stream)
        ]
        self.columns: int = library.stw_procedure_columns(self._handle)
        self.rate: float = library.stw_procedure_rate(self._handle)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy would outlive the handle, so it opens the folder again."""
        return _reopen, (self.folder, self._backbone, self._device)

    def segment(
        self,
        array: ArrayLike | Mapping[str, ArrayLike],
        rate: float | Mapping[str, float] | None = None,
        *,
        offset: float | Mapping[str, float] | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> list[Result]:
        """The segments of features (time x columns) or RGB frames (time x height x width x 3).

        rate is their number a second; the default is that of the procedure's own inputs.
        Several streams are a dictionary by name, as their rates and offsets in seconds may be.
        """
        given: Mapping[Any, ArrayLike] = array if isinstance(array, Mapping) else {None: array}
        held = {name: packed(each, name) for name, each in given.items()}
        rates, offsets = (_by_stream(value, list(held)) for value in (rate, offset))
        if any(each.ndim == 4 and rates[name] is None for name, each in held.items()):
            warn_of_untimed_frames()
        arrays = [described(held[name], name, rates[name], offsets[name] or 0) for name in held]
        arguments = [self._handle, (Array * len(arrays))(*arrays), c_size_t(len(arrays))]
        options = {} if threads is None else {"threads": str(threads)}
        segments = c_void_p()
        try:
            invoke(
                "procedure_segment_streams", arguments, options, progress, segments, stacklevel=3
            )
            return [
                {
                    "recording": row.recording.decode(),
                    "start": row.start,
                    "end": row.end,
                    "step": row.step.decode(),
                    "confidence": round(row.confidence, 3),
                }
                for row in _each("stw_segments_get", segments, _Segment)
            ]
        finally:
            load().stw_segments_free(segments)

    def tracker(self, rate: float | None = None, *, strictness: float | None = None) -> Tracker:
        """Follows one recording, of which `rate` rows or frames a second are pushed."""
        return Tracker(self, self._handle, rate, strictness)


def _reopen(folder: Text, backbone: Text | None, device: str) -> Procedure:
    return Procedure(folder, backbone=backbone, device=device)
