"""The time study's .xlsx, read by openpyxl and compared with the labels that it was made from."""

import math
import statistics
import zipfile

import numpy as np
import openpyxl
import pytest
from support import AWKWARD_STEPS, read_rows, stepwise, write_rows

FORMULA = AWKWARD_STEPS["pack"]
MARKUP = AWKWARD_STEPS["place-chassis"]
# Seconds of each step in each cycle. The seventh is slow, and the last lacks a step.
TIMES = {
    MARKUP: [4.0, 5.0, 4.5, 4.6, 5.5, 5.0, 15.0, 4.9],
    FORMULA: [3.0, 2.0, 3.5, 3.0, 2.5, 3.0, 3.5, 0],
}
OPERATORS = ["=A1", ">5*"] * 4
T_95_OF_7 = 2.3646


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("station")
    random = np.random.default_rng(0)
    labels, recordings = [], []
    for i, (first, second) in enumerate(zip(*TIMES.values(), strict=True)):
        looks = np.repeat(np.eye(3, 8), [round(10 * first), round(10 * second), 10], axis=0)
        np.save(folder / f"c{i}.npy", looks + 0.05 * random.normal(size=looks.shape))
        edges = [0, first, first + second, first + second + 1]
        for step, start, end in zip([*TIMES, "background"], edges, edges[1:], strict=False):
            if end > start:
                labels.append({"recording": f"c{i}", "start": start, "end": end, "step": step})
        recordings.append({"recording": f"c{i}", "file": f"c{i}.npy", "operator": OPERATORS[i]})
    write_rows(folder / "labels.csv", labels)
    write_rows(folder / "list.csv", recordings)
    stepwise(folder, "learn", "list.csv", "-o", "p", "--rate=10", "--labels=labels.csv")
    stepwise(folder, "report", "p", "--time-study", "study.xlsx", "--takt", "9")
    return folder


def rows_by_name(path, sheet, heading_row, **options):
    rows = openpyxl.load_workbook(path, **options)[sheet].iter_rows(heading_row)
    headings = [cell.value for cell in next(rows)]
    return {row[0].value: dict(zip(headings, row, strict=True)) for row in rows}


def test_statistics_are_formulas_stored_with_their_right_values(station):
    values = rows_by_name(station / "study.xlsx", "Summary", 9, data_only=True)
    formulas = rows_by_name(station / "study.xlsx", "Summary", 9)
    times = TIMES[MARKUP]
    mean, deviation = statistics.mean(times), statistics.stdev(times)
    wanted = {
        "Cycles": 8,
        "Mean": mean,
        "Median": statistics.median(times),
        "Lowest repeatable": 4.5,
        "Standard deviation": deviation,
        "Cycles needed": math.ceil((T_95_OF_7 * deviation / (0.05 * mean)) ** 2),
    }
    for heading, value in wanted.items():
        assert values[MARKUP][heading].value == pytest.approx(value), heading
        assert formulas[MARKUP][heading].data_type == "f", heading
    assert values[FORMULA]["Mean"].value == pytest.approx(statistics.mean(TIMES[FORMULA][:7]))
    summary = openpyxl.load_workbook(station / "study.xlsx", data_only=True)["Summary"]
    assert (summary["B3"].value, summary["B7"].value) == (9, 1)


def test_users_text_is_never_a_formula(station):
    book = openpyxl.load_workbook(station / "study.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    for text in (MARKUP, FORMULA, "=A1"):
        assert {cell.data_type for cell in cells if cell.value == text} == {"s"}, text


def test_odd_cycles_are_marked_and_still_included(station):
    cycles = rows_by_name(station / "study.xlsx", "Cycles", 1)
    assert cycles["c6"]["Odd because"].value == f"the cycle is long; {MARKUP} is long"
    assert cycles["c6"]["Include"].value == "yes"
    assert not any(cycles[f"c{i}"]["Odd because"].value for i in range(6))
    assert cycles["c7"][FORMULA].value is None


def test_operators_are_compared(station):
    groups = rows_by_name(station / "study.xlsx", "Compare", 2, data_only=True)
    first, second = statistics.mean(TIMES[MARKUP][::2]), statistics.mean(TIMES[MARKUP][1::2])
    assert groups["=A1"][MARKUP].value == pytest.approx(first)
    assert groups["Second minus first"][MARKUP].value == pytest.approx(second - first)


def test_the_chart_stacks_the_steps_under_a_line_for_the_takt(station):
    with zipfile.ZipFile(station / "study.xlsx") as archive:
        columns, line = archive.read("xl/charts/chart1.xml").decode().split("<c:lineChart>")
    assert '<c:grouping val="stacked"/>' in columns
    assert columns.count("<c:ser>") == 3
    assert "Counted!$G$2:$G$9" in line
    assert (
        rows_by_name(station / "study.xlsx", "Counted", 1, data_only=True)["c0"]["Takt"].value == 9
    )


def test_times_of_unsure_guesses_say_so(copy):
    rows = read_rows(copy / "truck/segments.csv")
    for row in rows:
        row["confidence"] = (
            0.4 if (row["recording"], row["step"]) == ("take-02", "__proto__") else 0.9
        )
    write_rows(copy / "truck/segments.csv", rows)
    stepwise(copy, "report", "truck", "--time-study", "study.xlsx")
    cycles = rows_by_name(copy / "study.xlsx", "Cycles", 1)
    said = {name: cells["Rests on unsure guesses"].value for name, cells in cycles.items()}
    assert {name: text for name, text in said.items() if text} == {"take-02": "__proto__"}
    assert cycles["take-02"]["__proto__"].font.italic


def test_segment_studies_plain_recordings(station):
    stepwise(station, "segment", "p", "c0.npy", "c1.npy", "--time-study", "new.xlsx")
    cycles = rows_by_name(station / "new.xlsx", "Cycles", 1, data_only=True)
    assert [cells["Cycle time"].value for cells in cycles.values()] == pytest.approx([8, 8])
