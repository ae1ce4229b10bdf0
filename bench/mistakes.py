"""Measures `check` and `watch` on cooking recordings with real mistakes.

Each third of a recipe is held out in turn. The rest is fully labelled, the rules are the authors'
graph, and no step is optional. A true skip is a step that a recording's labels lack.
"""

import json
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from common import COOKING, ROOT, Tool, argument_parser, print_table, read_rows, write_rows


@dataclass(frozen=True)
class Fold:
    folder: Path
    procedure: Path
    learned: list[Path]
    held_out: list[Path]

    def labels(self, recording: Path) -> list[dict[str, str]]:
        rows = read_rows(self.folder / "labels.csv")
        return [row for row in rows if row["recording"] == recording.stem]

    def steps(self) -> set[str]:
        return {row["step"] for row in read_rows(self.procedure.with_suffix(".csv"))}

    def is_correct(self, recording: Path) -> bool:
        return recording.stem in (self.folder / "normal.txt").read_text().split()

    def skips(self, recording: Path) -> set[str]:
        return self.steps() - {row["step"] for row in self.labels(recording)}

    def edges(self) -> list[list[str]]:
        return list(json.loads((self.procedure / "procedure.json").read_text())["edges"])

    def mistakes(self, recording: Path, kind: str) -> set[str]:
        rows = read_rows(self.folder / "mistakes.csv")
        return {r["step"] for r in rows if (r["recording"], r["kind"]) == (recording.stem, kind)}


def learn(tool: Tool, fold: Fold) -> None:
    rows = [row for recording in fold.learned for row in fold.labels(recording)]
    labels = write_rows(fold.procedure.with_suffix(".csv"), rows)
    flags = ["--labels", labels, "--rate", 1, "--force"]
    tool.run("learn", *fold.learned, "-o", fold.procedure, *flags)
    manifest = fold.procedure / "procedure.json"
    rules = json.loads(manifest.read_text())
    names = {step["name"] for step in rules["steps"]}
    edges = [list(row.values()) for row in read_rows(fold.folder / "order.csv")]
    rules["edges"] = [edge for edge in edges if names.issuperset(edge)]
    for step in rules["steps"]:
        step["optional"] = False
    manifest.write_text(json.dumps(rules))


def folds(data: Path, work: Path) -> Iterator[Fold]:
    for recipe in COOKING:
        folder = data / recipe.folder
        files = sorted((folder / "recordings").iterdir())
        for third in range(3):
            held_out = files[third::3]
            learned = [file for file in files if file not in held_out]
            yield Fold(folder, work / f"{folder.name}-{third}", learned, held_out)


def percent(part: float, whole: float) -> str:
    return f"{100 * part / max(whole, 1):.0f}%"


def step_at(segments: Sequence[dict[str, Any]], time: float) -> str:
    holding = (s["step"] for s in segments if float(s["start"]) <= time < float(s["end"]))
    return str(next(holding, "background"))


def moments(recording: Path) -> list[float]:
    return [row + 0.5 for row in range(len(np.load(recording, "r")))]


def of_recording(result: dict[str, Any], recording: Path) -> list[dict[str, Any]]:
    return [each for each in result["segments"] if each["recording"] == recording.stem]


def steps_with(findings: Sequence[dict[str, Any]], kind: str) -> set[str]:
    return {each["step"] for each in findings if each["kind"] == kind}


def by_the_clock(fold: Fold, times: Sequence[float], relative: bool) -> list[str]:
    """The control: the demonstrations' commonest step at each time, or share of the length."""
    shown = [
        (fold.labels(each), len(moments(each)) / len(times) if relative else 1)
        for each in fold.learned
    ]
    votes = (Counter(step_at(labels, t * scale) for labels, scale in shown) for t in times)
    return [max(each, key=lambda step: each[step] * (step != "background")) for each in votes]


def broken_rules(fold: Fold, steps: Sequence[str]) -> tuple[set[str], set[str]]:
    """The steps that come after one which needs them, and those that a later one lacks."""
    order = list(dict.fromkeys(steps))
    needed = [(a, b) for a, b in fold.edges() if b in order]
    late = {a for a, b in needed if a in order and order.index(a) > order.index(b)}
    return late, {a for a, _ in needed if a not in order}


def check(tool: Tool, every: Sequence[Fold]) -> None:
    n: Counter[str] = Counter()
    for fold in every:
        result = tool.run("check", fold.procedure, *fold.held_out).output
        segmented = tool.run("segment", fold.procedure, *fold.held_out).output
        verdicts = {each["recording"]: each for each in result["recordings"]}
        for recording in fold.held_out:
            verdict = verdicts[recording.stem]
            skips = fold.skips(recording)
            stated = steps_with(verdict["deviations"], "skipped")
            shown = stated | steps_with(verdict["unsure"], "skipped")
            n.update(steps=len(fold.steps()), skips=len(skips), stated=len(stated))
            n.update(right=len(stated & skips), shown=len(shown), found=len(shown & skips))
            n.update(correct=fold.is_correct(recording))
            n.update(failed=fold.is_correct(recording) and not verdict["ok"])
            misplaced = fold.mistakes(recording, "order")
            blamed = steps_with(verdict["deviations"] + verdict["unsure"], "out-of-order")
            n.update(misplaced=len(misplaced), blamed=len(blamed), both=len(blamed & misplaced))
            guessed = broken_rules(fold, by_the_clock(fold, moments(recording), True))[0]
            n.update(guessed=len(guessed), clock=len(guessed & misplaced))
            sure = steps_with(verdict["deviations"], "out-of-order")
            n.update(sure=len(sure), sure_right=len(sure & misplaced))
            ours, theirs = of_recording(result, recording), of_recording(segmented, recording)
            n.update(
                "same" if step_at(ours, t) == step_at(theirs, t) else "differs"
                for t in moments(recording)
            )
    figures = {
        "correct recordings that fail": f"{n['failed']} of {n['correct']}",
        "stated skips that are true": f"{n['right']} of {n['stated']}",
        "F1 of stated skips": f"{200 * n['right'] / (n['stated'] + n['skips']):.0f}",
        "true skips that are stated or unsure": percent(n["found"], n["skips"]),
        "all steps so shown": percent(n["shown"], n["steps"]),
        f"of {n['misplaced']} order mistakes: stated": f"{n['sure_right']}, among {n['sure']}",
        "stated or unsure": f"{n['both']}, among {n['blamed']}",
        "blamed by the clock alone": f"{n['clock']}, among {n['guessed']}",
        "time on which `check` and `segment` agree": percent(n["same"], n["same"] + n["differs"]),
    }
    print_table(["check", ""], figures.items())


def watched(tool: Tool, procedure: Path, source: Path) -> list[dict[str, Any]]:
    done = subprocess.run(tool.command("watch", procedure, source), capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def said_by(events: Sequence[dict[str, Any]], times: Sequence[float]) -> list[str]:
    """The step that had last been given at each time."""
    steps = [event for event in events if event["event"] == "step"]
    return [
        next((e["step"] for e in reversed(steps) if e["time"] <= t), "background") for t in times
    ]


def delays(truth: Sequence[str], said: Sequence[str]) -> Iterator[int | None]:
    """For each segment, the rows until its step is given; None if it never is."""
    for step, run in groupby(zip(truth, said, strict=True), lambda pair: pair[0]):
        if step != "background":
            yield next((row for row, (_, given) in enumerate(run) if given == step), None)


def watch(tool: Tool, every: Sequence[Fold]) -> None:
    n: dict[str, Counter[str]] = {name: Counter() for name in ("watch", "the clock", "segment")}
    waits: dict[str, list[int | None]] = {name: [] for name in n}
    for fold in every:
        segmented = tool.run("segment", fold.procedure, *fold.held_out).output
        for recording in fold.held_out:
            times, labels = moments(recording), fold.labels(recording)
            events = watched(tool, fold.procedure, recording)
            faults = [event for event in events if event["event"] == "deviation"]
            truth = [step_at(labels, t) for t in times]
            steps = {
                "watch": said_by(events, times),
                "the clock": by_the_clock(fold, times, False),
                "segment": [step_at(of_recording(segmented, recording), t) for t in times],
            }
            late, lacking = broken_rules(fold, steps["the clock"])
            alarms = {
                "watch": [event["step"] for event in faults],
                "the clock": [*late, *lacking],
                "segment": [],
            }
            wrong = fold.skips(recording) | fold.mistakes(recording, "order")
            for name, said in steps.items():
                n[name].update(rows=len(times), right=sum(map(str.__eq__, said, truth)))
                n[name].update(alarms=len(alarms[name]), true=sum(a in wrong for a in alarms[name]))
                if fold.is_correct(recording):
                    n[name].update(seconds=len(times), false=len(alarms[name]))
                waits[name] += delays(truth, said)

    def row(name: str) -> list[str]:
        each, found = n[name], [wait for wait in waits[name] if wait is not None]
        ratio = each["right"] / n["segment"]["right"]
        mof = f"{100 * each['right'] / each['rows']:.1f} ({ratio:.2f})"
        live = [
            f"{median(found):.0f} s",
            f"{3600 * each['false'] / each['seconds']:.1f}",
            f"{each['true']} of {each['alarms']}",
        ]
        cells = [name, mof, percent(len(found), len(waits[name]))]
        return cells + (["-"] * 3 if name == "segment" else live)

    header = ["", "MoF (of `segment`'s)", "segments found", "median delay", "false alarms an hour"]
    print_table([*header, "alarms on a skip or a wrong order"], map(row, n))


PARTS: dict[str, Callable[[Tool, Sequence[Fold]], None]] = {"check": check, "watch": watch}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), default=list(PARTS))
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench/mistakes")
    parser.add_argument("--reuse", action="store_true", help="keep the procedures in --work")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    tool, every = Tool(given.cli, given.threads), list(folds(given.data, given.work))
    for fold in every:
        if not (given.reuse and fold.procedure.exists()):
            learn(tool, fold)
    for part in given.parts:
        PARTS[part](tool, every)


if __name__ == "__main__":
    main()
