"""Measures `check` and `watch` on cooking recordings with real mistakes.

Each third of a recipe is held out in turn. The rest is fully labelled, the rules are the authors'
graph, and no step is optional. A true skip is a step that a recording's labels lack.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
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


def check(tool: Tool, every: Sequence[Fold]) -> None:
    n: Counter[str] = Counter()
    for fold in every:
        result = tool.run("check", fold.procedure, *fold.held_out).output
        segmented = tool.run("segment", fold.procedure, *fold.held_out).output
        verdicts = {each["recording"]: each for each in result["recordings"]}
        for recording in fold.held_out:
            verdict = verdicts[recording.stem]
            skips = fold.steps() - {row["step"] for row in fold.labels(recording)}
            stated = steps_with(verdict["deviations"], "skipped")
            shown = stated | steps_with(verdict["unsure"], "skipped")
            n.update(steps=len(fold.steps()), skips=len(skips), stated=len(stated))
            n.update(right=len(stated & skips), shown=len(shown), found=len(shown & skips))
            n.update(correct=fold.is_correct(recording))
            n.update(failed=fold.is_correct(recording) and not verdict["ok"])
            misplaced = fold.mistakes(recording, "order")
            blamed = steps_with(verdict["deviations"] + verdict["unsure"], "out-of-order")
            n.update(misplaced=len(misplaced), blamed=len(blamed), both=len(blamed & misplaced))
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
        "order mistakes that are stated or unsure": f"{n['both']} of {n['misplaced']}",
        "steps so shown that are order mistakes": f"{n['both']} of {n['blamed']}",
        "time on which `check` and `segment` agree": percent(n["same"], n["same"] + n["differs"]),
    }
    print_table(["check", ""], figures.items())


PARTS: dict[str, Callable[[Tool, Sequence[Fold]], None]] = {"check": check}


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
