"""Running the tool that STEPWISE_CLI names, and reading what it writes."""

import csv
import os
import subprocess

CLI = os.environ.get("STEPWISE_CLI", "")

AWKWARD_STEPS = {
    "place-chassis": "</script><script>document.title = 'ran'</script>",
    "fit-wheels": 'Öl & "Essig" <1>',
    "fit-cab": "<!-- <img src=x> {{data}}",
    "tighten-screws": "__proto__",
    "pack": "=SUM(1,2) *a* [b](c) _x0041_",
}
AWKWARD_RECORDING = "take #1 <b>50%?"


def stepwise(folder, *arguments, status=0, **variables):
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), **variables}
    done = subprocess.run(
        [CLI, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def true_steps(folder):
    return [row for row in read_rows(folder / "labels.csv") if row["step"] != "background"]


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
