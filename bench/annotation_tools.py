"""Segments out to ELAN's and Label Studio's formats, through those tools' own code, and back.

Label Studio runs on the loopback interface, with its data in a temporary folder. It pins many
packages, so give it an environment of its own and name its program with --label-studio.
"""

import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pympi

from common import Tool, argument_parser, print_table

Row = tuple[str, float, float, str]
Line = tuple[str, str]
FPS = 10
STARTING_SECONDS = 600


def rows_of(tool: Tool, source: Path, *flags: str) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        result = tool.run("convert", source, "-o", f"{folder}/rows.csv", *flags).output
    return sorted((s["recording"], s["start"], s["end"], s["step"]) for s in result["segments"])


def compare(found: list[Row], wanted: list[Row]) -> str:
    if [(row[0], row[3]) for row in found] != [(row[0], row[3]) for row in wanted]:
        raise SystemExit(f"other segments came back:\n{found}\n{wanted}")
    pairs = zip(found, wanted, strict=True)
    error = max(abs(a - b) for x, y in pairs for a, b in zip(x[1:3], y[1:3], strict=True))
    return f"{len(found)} segments, within {1000 * error:.0f} ms"


def through_pympi(tool: Tool, procedure: Path, work: Path) -> Iterator[Line]:
    wanted = rows_of(tool, procedure)
    tool.run("convert", procedure, "-o", work / "elan", "--format", "elan")
    (work / "saved").mkdir()
    read: list[Row] = []
    for path in sorted((work / "elan").glob("*.eaf")):
        document = pympi.Eaf(str(path))
        notes = document.get_annotation_data_for_tier("steps")
        read += [(path.stem, start / 1000, end / 1000, step) for start, end, step in notes]
        document.add_linguistic_type("word", "Symbolic_Association", timealignable=False)
        document.add_tier("loud", "word", parent="steps")
        for start, end, step in notes:
            document.add_ref_annotation("loud", "steps", (start + end) // 2, step.upper())
        document.to_file(str(work / "saved" / path.name))
    yield "pympi reads ours", compare(sorted(read), wanted)
    yield "we read what pympi saves", compare(rows_of(tool, work / "saved"), wanted)
    loud = [(name, start, end, step.upper()) for name, start, end, step in wanted]
    found = rows_of(tool, work / "saved", "--tier", "loud")
    yield "we read pympi's dependent tier", compare(found, loud)


@dataclass(frozen=True)
class Studio:
    address: str
    token: str

    def fetch(self, path: str, body: object = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.address + path, data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return bytes(answer.read())

    def call(self, path: str, body: object = None) -> dict[str, Any]:
        return json.loads(self.fetch(f"/api/{path}", body))

    def status(self, path: str) -> int:
        try:
            self.fetch(path)
        except urllib.error.HTTPError as error:
            return error.code
        except OSError:
            return 0
        return 200


@contextmanager
def label_studio(program: str, work: Path) -> Iterator[Studio]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    studio = Studio(f"http://127.0.0.1:{port}", secrets.token_hex(20))
    settings = {
        "LABEL_STUDIO_BASE_DATA_DIR": str(work / "studio"),
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", f"--port={port}"]
    command += ["--username=bench@example.org", f"--password={secrets.token_hex()}"]
    command += [f"--user-token={studio.token}", "--enable-legacy-api-token"]
    log = work / "studio.log"
    with log.open("w") as out:
        server = subprocess.Popen(command, env=os.environ | settings, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + STARTING_SECONDS
        while studio.status("/health") != 200:
            if server.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(log.read_text())
            time.sleep(1)
        yield studio
    finally:
        server.terminate()
        server.wait()


def through_label_studio(tool: Tool, procedure: Path, work: Path, studio: Studio) -> Iterator[Line]:
    tool.run("convert", procedure, "-o", work / "tasks.json", "--format", "label-studio")
    tasks = json.loads((work / "tasks.json").read_text())
    config = (work / "tasks.config.xml").read_text()
    project = studio.call("projects", {"title": "bench", "label_config": config})["id"]
    added = studio.call(f"projects/{project}/import", tasks)
    yield "it imports ours", f"{added['task_count']} tasks, {added['prediction_count']} predictions"

    video = tasks[0]["data"]["video"]
    before = studio.status(video)
    studio.call("storages/localfiles", {"project": project, "path": str(work / "demo")})
    yield "a video without a storage; with one", f"HTTP {before}; {studio.status(video)}"

    for guess in json.loads(studio.fetch(f"/api/predictions?project={project}")):
        for result in (guess["result"][:1], guess["result"]):
            studio.call(f"tasks/{guess['task']}/annotations", {"result": result})
    for kind in ("JSON", "JSON_MIN"):
        export = work / f"{kind}.json"
        export.write_bytes(studio.fetch(f"/api/projects/{project}/export?exportType={kind}"))
        found = rows_of(tool, export)
        yield (
            f"we read the newer annotation in its {kind}",
            compare(found, rows_of(tool, procedure)),
        )


def main() -> None:
    os.environ.setdefault("STEPWISE_DATA", ".")  # this bench makes its own
    parser = argument_parser(__doc__)
    parser.add_argument("--label-studio", default="label-studio", help="its program")
    arguments = parser.parse_args()
    tool = Tool(arguments.cli, arguments.threads)
    with tempfile.TemporaryDirectory() as folder:
        work, procedure = Path(folder), Path(folder) / "procedure"
        tool.run("demo", work / "demo", "--size", "128x96", "--fps", FPS)
        inputs = [work / "demo/recordings", "--backbone", "basic", "--cache", work / "cache"]
        tool.run("learn", *inputs, "--steps", 4, "-o", procedure)
        tool.run("rename", procedure, rows_of(tool, procedure)[0][3], 'Öl & "Essig" <1>')
        print_table(["ELAN", "result"], through_pympi(tool, procedure, work))
        with label_studio(arguments.label_studio, work) as studio:
            lines = through_label_studio(tool, procedure, work, studio)
            print_table(["Label Studio", "result"], lines)


if __name__ == "__main__":
    main()
