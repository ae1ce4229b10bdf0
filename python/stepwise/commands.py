"""A function for each command. Keywords are its flags, and the result is what --json prints."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import numpy as np

from .errors import warn_of_untimed_frames
from .library import Progress, Result, Text, call, load
from .staging import Array, Inputs, Observation, Outline, Recording, Segments, Stage
from .tracker import follow

# Flags, with _ for -. Beside them: settings={"opel.pairs": 200} as --set gives them, and
# progress=f, which is called as f(stage, done, total).
Option = object


@contextmanager
def _staging() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="stepwise-") as folder:
        yield Stage(Path(folder))


def _text(stage: Stage, name: str, value: object) -> Text:
    if name in ("start", "goal", "so-far"):
        return stage.observation(cast(Observation, value))
    if name == "labels":
        return stage.segments(cast(Segments, value))
    if name == "outline":
        return stage.outline(cast(Outline, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple | list):
        return ("x" if name == "size" else ",").join(map(str, value))
    return value if isinstance(value, os.PathLike) else str(value)


def _texts(stage: Stage, options: dict[str, Option]) -> dict[str, Text]:
    given = dict(cast(Mapping[str, object], options.pop("settings", None) or {}))
    given |= {key.replace("_", "-"): value for key, value in options.items()}
    return {key: _text(stage, key, value) for key, value in given.items() if value is not None}


def _run(
    stage: Stage, name: str, options: dict[str, Option], *arguments: Text | Sequence[Text] | None
) -> Result:
    progress = cast(Progress | None, options.pop("progress", None))
    listening = cast(Callable[[str], object] | None, options.pop("listening", None))
    texts = _texts(stage, options)
    if stage.has_frames and "rate" not in texts:
        warn_of_untimed_frames()
    result, document = call(name, arguments, texts, progress, listening)
    if "format" in texts and document is not None:
        result["document"] = document
    return result


def version() -> str:
    """The C library's."""
    return load().stw_version().decode()


def learn(inputs: Inputs, procedure: Text, **options: Option) -> Result:
    """Finds the steps that the recordings share, and writes the procedure with its report."""
    with _staging() as stage:
        return _run(stage, "learn", options, stage.inputs(inputs), procedure)


def relearn(procedure: Text, inputs: Inputs = (), **options: Option) -> Result:
    """Learns again with the procedure's own settings, recordings and labels, plus these."""
    with _staging() as stage:
        return _run(stage, "relearn", options, procedure, stage.inputs(inputs))


def ask(procedure: Text, **options: Option) -> Result:
    """The moments whose steps it would help most to be told; answer them with `relearn`."""
    with _staging() as stage:
        return _run(stage, "ask", options, procedure)


def segment(procedure: Text, inputs: Inputs, **options: Option) -> Result:
    """Cuts new recordings into the procedure's steps."""
    with _staging() as stage:
        return _run(stage, "segment", options, procedure, stage.inputs(inputs))


def check(procedure: Text, inputs: Inputs, **options: Option) -> Result:
    """Judges recordings against the task graph. Finding a deviation is no exception."""
    with _staging() as stage:
        return _run(stage, "check", options, procedure, stage.inputs(inputs))


def watch(
    procedure: Text,
    source: Recording,
    on_event: Callable[[Result], object] | None = None,
    listening: Callable[[str], object] = print,
    **options: Option,
) -> Result:
    """Follows a source until it ends, or until Ctrl-C or until `on_event` raises.

    Without `on_event`, the events are in the result. `listening` gets the address of a `page`.
    """
    events: list[Result] = []
    with _staging() as stage:
        given = stage.recording(source, "source")
        result = follow(
            procedure, given, _texts(stage, options), on_event or events.append, listening
        )
    return result if on_event else result | {"events": events}


def align(procedure: Text, a: Recording, b: Recording, **options: Option) -> Result:
    """Maps each moment of a to b, or to None."""
    with _staging() as stage:
        pair = stage.recording(a, "a"), stage.recording(b, "b")
        return _run(stage, "align", options, procedure, *pair)


def find(procedure: Text, observation: Observation, **options: Option) -> Result:
    """The moment of each of the procedure's recordings that matches the observation."""
    with _staging() as stage:
        return _run(stage, "find", options, procedure, stage.observation(observation))


def curate(procedure: Text, inputs: Inputs = (), **options: Option) -> Result:
    """Ranks the inputs, or the procedure's own recordings, from worst to best."""
    with _staging() as stage:
        return _run(stage, "curate", options, procedure, stage.inputs(inputs))


def annotate(procedure: Text, data_set: Text, folder: Text, **options: Option) -> Result:
    """Copies a LeRobot data set, with subtasks, stages and progress."""
    with _staging() as stage:
        return _run(stage, "annotate", options, procedure, data_set, folder)


def level(procedure: Text, name: str | None = None, **options: Option) -> Result:
    """Switches to the level of detail "coarse", "usual" or "fine", or only shows the levels."""
    with _staging() as stage:
        return _run(stage, "level", options, procedure, name)


def rename(procedure: Text, old: str, new: str, **options: Option) -> Result:
    """Renames a step everywhere; onto another step's name, it merges the two."""
    with _staging() as stage:
        return _run(stage, "rename", options, procedure, old, new)


def graph(source: Segments, **options: Option) -> Result:
    """The task graph of a procedure, or of labels."""
    with _staging() as stage:
        return _run(stage, "graph", options, stage.segments(source))


def report(procedure: Text, **options: Option) -> Result:
    """Draws report.html again."""
    with _staging() as stage:
        return _run(stage, "report", options, procedure)


def edit(procedure: Text, listening: Callable[[str], object] = print, **options: Option) -> None:
    """Serves the editor until Ctrl-C, or until `listening`, which gets its address, raises."""
    with _staging() as stage:
        _run(stage, "edit", options | {"listening": listening}, procedure)


def guide(procedure: Text, output: Text, **options: Option) -> Result:
    """Writes work instructions as .html, .md or .docx."""
    with _staging() as stage:
        return _run(stage, "guide", options, procedure, output)


def describe(procedure: Text, **options: Option) -> Result:
    """Sends pictures of each step to `endpoint`, and has `model` suggest names and descriptions."""
    with _staging() as stage:
        return _run(stage, "describe", options, procedure)


def train_planner(procedure: Text, inputs: Inputs = (), **options: Option) -> Result:
    """Trains on the procedure's segments, or on inputs and `labels`."""
    with _staging() as stage:
        return _run(stage, "train_planner", options, procedure, stage.inputs(inputs))


def plan(procedure: Text, **options: Option) -> Result:
    """Plans between `start` and `goal`, between `from_step` and `to_step`, or for `queries`.

    With `so_far`, a recording, it plans what is left to do.
    """
    with _staging() as stage:
        return _run(stage, "plan", options, procedure)


def walk(procedure: Text, observations: Sequence[Observation] = (), **options: Option) -> Result:
    """Orders observations between `start` and `goal`; given none, it retrieves them.

    "order" holds the very objects that were given.
    """
    with _staging() as stage:
        ends = [end for end in ("start", "goal") if options.get(end) is not None]
        given = [*observations, *(cast(Observation, options[end]) for end in ends)]
        texts = [stage.observation(each) for each in given]
        options |= dict(zip(ends, texts[len(observations) :], strict=True))
        result = _run(stage, "walk", options, procedure, texts[: len(observations)])
        by_text: dict[str, Any] = dict(zip(texts, given, strict=True))
        result["order"] = [by_text.get(text, text) for text in result["order"]]
        return result


def features(inputs: Inputs, folder: Text, **options: Option) -> Result:
    """Writes each recording's features as .npy; with `procedure`, its embeddings."""
    with _staging() as stage:
        return _run(stage, "features", options, stage.inputs(inputs), folder)


def feature_arrays(inputs: Inputs, **options: Option) -> tuple[dict[str, Array], float]:
    """The same as arrays by recording, and their rows a second."""
    with _staging() as stage:
        made = _run(stage, "features", options, stage.inputs(inputs), stage.folder / "tables")
        arrays = {each["recording"]: np.load(each["file"]) for each in made["recordings"]}
        return arrays, made["rate"]


def convert(segments: Segments, output: Text, **options: Option) -> Result:
    """Writes segments in another format."""
    with _staging() as stage:
        return _run(stage, "convert", options, stage.segments(segments), output)


def eval_steps(predicted: Segments, true: Segments, **options: Option) -> Result:
    """Scores segments against labels."""
    with _staging() as stage:
        return _run(stage, "eval_steps", options, stage.segments(predicted), stage.segments(true))


def eval_plan(procedure: Text, inputs: Inputs = (), **options: Option) -> Result:
    """Scores the planner on the windows of `labels`."""
    with _staging() as stage:
        return _run(stage, "eval_plan", options, procedure, stage.inputs(inputs))


def eval_walk(procedure: Text, inputs: Inputs = (), **options: Option) -> Result:
    """Scores walk-through planning on the windows of `labels`."""
    with _staging() as stage:
        return _run(stage, "eval_walk", options, procedure, stage.inputs(inputs))


def cache(**options: Option) -> Result:
    """What the cache of features holds; `prune="5G"` first removes the least recently used."""
    with _staging() as stage:
        return _run(stage, "cache", options)


def demo(folder: Text, **options: Option) -> Result:
    """Renders synthetic videos with known steps."""
    with _staging() as stage:
        return _run(stage, "demo", options, folder)
