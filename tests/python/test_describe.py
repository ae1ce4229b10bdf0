"""`describe`, against a mock of an OpenAI-compatible server on loopback."""

import base64
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import stepwise

KEY = "the-secret-key"


def completion(content):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


def suggestion(name):
    return completion(json.dumps({"name": name, "description": f"Do {name}."}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        answer = self.server.answer(len(self.server.requests))
        if not answer:
            self.server.done.wait()
            return
        self.send_response(answer[0])
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(answer[1].encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.done = [], threading.Event()
    server.answer = lambda number: suggestion(f"act {number}")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.done.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def learned(demo, tmp_path_factory):
    """Three steps: the first is named, and the second has a description."""
    folder = tmp_path_factory.mktemp("unnamed")
    stepwise(demo, "learn", "recordings", "-o", folder / "p", "--backbone=basic", "--steps=3")
    stepwise(folder, "rename", "p", "step-1", "mine")
    manifest = json.loads((folder / "p/procedure.json").read_text())
    manifest["steps"][1]["description"] = "My words."
    (folder / "p/procedure.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture
def describe(learned, tmp_path, mock):
    shutil.copytree(learned / "p", tmp_path / "p")
    endpoint = f"http://127.0.0.1:{mock.server_port}/v1"

    def run(*flags, **options):
        return stepwise(
            tmp_path, "describe", "p", "--endpoint", endpoint, "--model=m", *flags, **options
        )

    return run


def steps_of(folder):
    steps = json.loads((folder / "p/procedure.json").read_text())["steps"]
    return [(step["name"], step.get("description")) for step in steps]


def files_of(folder):
    return {path.name: path.read_bytes() for path in (folder / "p").rglob("*") if path.is_file()}


def test_it_says_what_it_sends_and_changes_nothing_unasked(describe, mock, tmp_path):
    before = files_of(tmp_path)
    done = describe(OPENAI_API_KEY="another-service", STEPWISE_API_KEY="")
    assert "Sending 9 pictures" in done.stderr
    assert "act 3" in done.stdout
    assert files_of(tmp_path) == before
    assert [request[:2] for request in mock.requests] == [("/v1/chat/completions", None)] * 3
    for part in mock.requests[0][2]["messages"][0]["content"][:3]:
        assert base64.b64decode(part["image_url"]["url"].split(",")[1])[:2] == b"\xff\xd8"


def test_a_dry_run_sends_nothing(describe, mock):
    assert "Would send 9 pictures" in describe("--dry-run", "--accept").stderr
    assert not mock.requests


def test_accepting_never_replaces_what_the_user_wrote(describe, mock, tmp_path):
    describe("--accept", STEPWISE_API_KEY=KEY)
    assert mock.requests[0][1] == f"Bearer {KEY}"
    assert steps_of(tmp_path) == [("mine", None), ("act 2", "My words."), ("act 3", "Do act 3.")]
    describe("--accept-descriptions")
    assert steps_of(tmp_path)[0] == ("mine", "Do act 4.")
    assert steps_of(tmp_path)[2] == ("act 3", "Do act 3.")


@pytest.mark.parametrize("name", ["mine", "same"])
def test_a_suggestion_never_merges_steps(describe, mock, tmp_path, name):
    fenced = f"Here:\n```json\n{json.dumps({'name': name, 'description': 'Do it.'})}\n```"
    mock.answer = lambda _: completion(fenced)
    describe("--accept")
    names = [name for name, _ in steps_of(tmp_path)]
    assert len(set(names)) == 3
    assert all(each.startswith(name) for each in names[1:])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "raise --timeout"),
        ((401, json.dumps({"error": {"message": f"bad key {KEY}"}})), "STEPWISE_API_KEY"),
        ((500, "out of memory"), "status 500 (out of memory)"),
        ((307, ""), "status 307"),
        ((200, "<html>"), "not answer with a chat completion"),
        ((200, "x" * 2**21), "more than"),
        (completion("I see a truck."), "not answer in JSON"),
        (completion('{"name": 7, "description": "Do it."}'), "gave no name"),
        (suggestion("word " * 30), "gave no name"),
        (suggestion("..."), "gave no name"),
        (suggestion("Background"), "which is no name"),
        (suggestion("step-3"), "which is no name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_last_answer_is_an_error_and_changes_nothing(
    describe, mock, tmp_path, answer, message
):
    before = files_of(tmp_path)
    mock.answer = lambda number: answer if number == 3 else suggestion(f"act {number}")
    done = describe(
        "--accept", "--timeout", "20" if answer else "1", status=2, STEPWISE_API_KEY=KEY
    )
    assert message in done.stderr
    assert KEY not in done.stderr
    assert len(mock.requests) == 3
    assert files_of(tmp_path) == before


def test_there_is_no_default_endpoint(learned):
    assert "--endpoint URL" in stepwise(learned, "describe", "p", "--model=m", status=2).stderr
