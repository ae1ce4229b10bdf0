"""The C library, called through ctypes."""

import ctypes
import functools
import json
import logging
import os
import queue
import sys
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_char_p, c_double, c_int, c_size_t, c_void_p
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from .errors import BY_STATUS, StepwiseError, StepwiseWarning, UsageError

NATIVE = Path(__file__).parent / "native"
Text = str | os.PathLike[str]
Result = dict[str, Any]
Progress = Callable[[str, float, float], object]

_LOG = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)
_LISTENING = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
_PROGRESS = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_double, c_double)


def share_environment() -> None:
    """Tells the library of this Python, which runs stepwise.parquet, and of its ONNX Runtime."""
    os.environ["STEPWISE_PYTHON"] = sys.executable
    package = PathFinder.find_spec("onnxruntime")
    if package and package.origin:
        for library in Path(package.origin).parent.glob("capi/libonnxruntime.so*"):
            os.environ.setdefault("STEPWISE_ONNXRUNTIME", str(library))


@functools.cache
def load() -> ctypes.CDLL:
    share_environment()
    library = ctypes.CDLL(str(NATIVE / "libstepwise.so"))
    for name in ("context_new", "options_new"):
        getattr(library, f"stw_{name}").restype = c_void_p
    for name in ("version", "context_error", "result_json", "result_document"):
        getattr(library, f"stw_{name}").restype = c_char_p
    library.stw_procedure_columns.restype = c_size_t
    library.stw_procedure_rate.restype = c_double
    return library


def encode(text: Text) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise UsageError(f"{text!r} holds a null character")
    return encoded


def _argument(value: Text | Sequence[Text] | None) -> object:
    if value is None:
        return None
    if isinstance(value, str | os.PathLike):
        return encode(value)
    return (c_char_p * (len(value) + 1))(*map(encode, value), None)


def _wait(worker: Callable[[], int], events: queue.SimpleQueue[Any], context: c_void_p) -> int:
    """Runs the call on a thread, so that this one stays free for Ctrl-C and for the callbacks."""
    status: list[int] = []

    def work() -> None:
        try:
            status.append(worker())
        finally:
            events.put(None)

    thread = threading.Thread(target=work)
    thread.start()
    try:
        for event in iter(events.get, None):
            event()
    except BaseException:
        load().stw_context_cancel(context)
        raise
    finally:
        _join(thread)
    return status[0]


def _join(thread: threading.Thread) -> None:
    """The call still uses its context, so even a second Ctrl-C must wait for it."""
    while thread.is_alive():
        try:
            thread.join()
        except KeyboardInterrupt:
            continue


def invoke(
    name: str,
    arguments: Sequence[object],
    options: Mapping[str, Text],
    progress: Progress | None,
    result: c_void_p,
    stacklevel: int,
    listening: Callable[[str], object] | None = None,
    events: queue.SimpleQueue[Any] | None = None,
) -> None:
    """Runs stw_NAME(context, *arguments, options, &result). The caller frees the result.

    Callbacks among the arguments put their work into `events`, which this thread does.
    """
    library = load()
    settings = {encode(key): encode(value) for key, value in options.items()}
    events = queue.SimpleQueue() if events is None else events
    warned: list[str] = []

    def on_log(_: int, level: int, message: bytes) -> None:
        listener = warned.append if level else logging.getLogger("stepwise").info
        events.put(functools.partial(listener, message.decode(errors="replace")))

    def on_progress(_: int, stage: bytes, done: float, total: float) -> int:
        if progress:
            events.put(functools.partial(progress, stage.decode(errors="replace"), done, total))
        return 0

    def on_listening(_: int, address: bytes) -> None:
        if listening:
            events.put(functools.partial(listening, address.decode()))

    if listening:
        arguments = [*arguments, _LISTENING(on_listening), None]
    callbacks = _LOG(on_log), _PROGRESS(on_progress)
    context, handle = c_void_p(library.stw_context_new()), c_void_p(library.stw_options_new())
    try:
        library.stw_context_set_log(context, callbacks[0], None)
        library.stw_context_set_progress(context, callbacks[1], None)
        for key, value in settings.items():
            library.stw_options_set(handle, key, value)
        function = getattr(library, f"stw_{name}")
        status = _wait(
            lambda: function(context, *arguments, handle, ctypes.byref(result)), events, context
        )
        for message in warned:
            warnings.warn(message, StepwiseWarning, stacklevel=stacklevel)
        if status:
            raise BY_STATUS.get(status, StepwiseError)(library.stw_context_error(context).decode())
    finally:
        library.stw_options_free(handle)
        library.stw_context_free(context)


def call(
    name: str,
    arguments: Sequence[Text | Sequence[Text] | None],
    options: Mapping[str, Text],
    progress: Progress | None,
    listening: Callable[[str], object] | None = None,
) -> tuple[Result, str | None]:
    """Runs a command, and returns its result and its document."""
    library, result = load(), c_void_p()
    try:
        converted = [_argument(each) for each in arguments]
        invoke(name, converted, options, progress, result, stacklevel=5, listening=listening)
        document = library.stw_result_document(result)
        return json.loads(library.stw_result_json(result)), document and document.decode()
    finally:
        library.stw_result_free(result)
