"""Following the work as it goes on. docs/watch.md describes the events."""

import ctypes
import functools
import itertools
import json
import queue
import threading
import weakref
from collections.abc import Callable, Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, described, packed
from .errors import BY_STATUS, StepwiseError, UsageError, warn_of_untimed_frames
from .library import Result, Text, encode, invoke, load


class _Event(ctypes.Structure):
    _fields_ = (
        ("event", c_char_p),
        ("time", c_double),
        ("since", c_double),
        ("step", c_char_p),
        ("confidence", c_double),
        ("kind", c_char_p),
        ("message", c_char_p),
        ("duration", c_double),
        ("ok", c_int),
    )


class _State(ctypes.Structure):
    _fields_ = (
        ("time", c_double),
        ("step", c_char_p),
        ("since", c_double),
        ("confidence", c_double),
        ("progress", c_double),
        ("step_progress", c_double),
        ("next", POINTER(c_char_p)),
        ("events", POINTER(_Event)),
        ("event_count", c_size_t),
    )


_WATCHER = ctypes.CFUNCTYPE(None, c_void_p, POINTER(_State))


@dataclass(frozen=True)
class State:
    """What a tracker believes after `time` seconds. The events are those of the last push."""

    time: float
    step: str
    since: float
    confidence: float
    progress: float
    step_progress: float
    next: list[str]
    events: list[Result]


def _event(event: _Event, progress: float, following: list[str]) -> Result:
    result = {
        "time": round(event.time, 3),
        "event": event.event.decode(),
        "step": event.step and event.step.decode(),
        "since": round(event.since, 3),
        "confidence": round(event.confidence, 3),
        "progress": round(progress, 3),
    }
    texts = {"kind": event.kind, "message": event.message}
    result |= {name: text.decode(errors="replace") for name, text in texts.items() if text}
    if event.event == b"step":
        result["next"] = following
    elif event.event == b"cycle":
        result |= {"duration": round(event.duration, 3), "ok": bool(event.ok)}
    return result


def _copied(state: _State) -> State:
    following = [name.decode() for name in itertools.takewhile(bool, state.next)]
    events = [_event(state.events[i], state.progress, following) for i in range(state.event_count)]
    numbers = state.since, state.confidence, state.progress, state.step_progress
    return State(state.time, state.step.decode(), *numbers, following, events)


def _free(handle: c_void_p, context: c_void_p, _procedure: object) -> None:
    load().stw_tracker_free(handle)
    load().stw_context_free(context)


class Tracker:
    """Made by Procedure.tracker. It uses only the past, and its memory does not grow."""

    def __init__(
        self, procedure: object, handle: c_void_p, rate: float | None, strictness: float | None
    ) -> None:
        if rate is not None and not rate > 0:
            raise UsageError(f"the rate is {rate}; give the rows or frames a second")
        self._handle, self._context = c_void_p(), c_void_p(load().stw_context_new())
        self._untimed, self._lock = rate is None, threading.Lock()
        weakref.finalize(self, _free, self._handle, self._context, procedure)
        options = {} if strictness is None else {"strictness": str(strictness)}
        arguments = [handle, c_double(rate or 0)]
        invoke("tracker_new", arguments, options, None, self._handle, stacklevel=4)

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a tracker cannot be copied; make another with Procedure.tracker")

    def _call(self, name: str, *arguments: object) -> State:
        state, function = _State(), getattr(load(), f"stw_tracker_{name}")
        with self._lock:
            if status := function(self._context, self._handle, *arguments, ctypes.byref(state)):
                message = load().stw_context_error(self._context).decode()
                raise BY_STATUS.get(status, StepwiseError)(message)
            return _copied(state)

    def push(self, moment: ArrayLike | Mapping[str, ArrayLike]) -> State:
        """Takes a row of features or an RGB frame, or a dictionary of those by stream."""
        given: Mapping[Any, ArrayLike] = moment if isinstance(moment, Mapping) else {None: moment}
        moments = {name: np.asarray(each) for name, each in given.items()}
        for name, each in moments.items():
            if each.ndim not in (1, 3):
                raise UsageError(
                    f"{name or 'the array'} has the shape {each.shape}; push one row of features,"
                    " or one RGB frame as uint8 of height x width x 3"
                )
            if each.ndim == 3 and self._untimed:
                self._untimed = False
                warn_of_untimed_frames()
        held = {name: packed(each[None], name) for name, each in moments.items()}
        arrays = [described(each, name, None, 0) for name, each in held.items()]
        return self._call("push_streams", (Array * len(arrays))(*arrays), c_size_t(len(arrays)))

    def end(self) -> State:
        """Says that nothing more will come, which gives the last events."""
        return self._call("end")


def follow(
    procedure: Text,
    source: Text,
    options: Mapping[str, Text],
    on_event: Callable[[Result], object],
    listening: Callable[[str], object],
) -> Result:
    """Runs stw_watch. The callbacks run on this thread."""
    work: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def on_state(_: int, state: "ctypes._Pointer[_State]") -> None:
        for event in _copied(state.contents).events if state.contents.event_count else ():
            work.put(functools.partial(on_event, event))

    arguments, result = [encode(procedure), encode(source), _WATCHER(on_state)], c_void_p()
    try:
        invoke("watch", arguments, options, None, result, 4, listening, work)
        return dict(json.loads(load().stw_result_json(result)))
    finally:
        load().stw_result_free(result)
