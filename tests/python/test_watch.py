"""`watch` on live sources, and its page. The test of RTSP needs mediamtx on the PATH."""

import json
import queue
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect
from support import AWKWARD_STEPS, CLI

PASSWORD = "open-sesame"


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Watching:
    def __init__(self, stack, procedure, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [CLI, "watch", procedure, *arguments, "--json"]
        self.process = stack.enter_context(running(*command, **pipes))
        self.lines, self.events = queue.SimpleQueue(), []
        threading.Thread(target=lambda: list(map(self.lines.put, self.process.stdout))).start()

    def next(self, event=None):
        while True:
            self.events.append(json.loads(self.lines.get(timeout=90)))
            if self.events[-1].get("event") == event:
                return self.events[-1]

    def stop(self):
        """Gives the warnings."""
        self.process.send_signal(signal.SIGINT)
        self.next("end")
        assert self.process.wait() in (0, 1)
        return self.process.stderr.read().decode()


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


def test_the_page_shows_the_step_the_deviation_and_that_watch_has_stopped(demo, browser, stack):
    watching = Watching(stack, demo / "truck", "-", "--page", "--strictness", "1")
    page = stack.enter_context(browser.new_page())
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(watching.next()["url"])
    expect(page.locator("#next")).to_have_text(f"Next: {AWKWARD_STEPS['place-chassis']}")
    # Twice, since a cycle of so few demonstrations is judged when it is over.
    copy = ["-stream_loop", "1", "-i", demo / "new/skipped.mp4", "-c", "copy", "-f", "mpegts", "-"]
    subprocess.run(["ffmpeg", "-v", "error", *copy], stdout=watching.process.stdin, check=True)
    assert watching.next("deviation")["step"] == AWKWARD_STEPS["tighten-screws"]
    expect(page.locator("#now")).to_contain_text("__proto__ was skipped")
    expect(page.locator("#steps li").first).to_have_text(AWKWARD_STEPS["place-chassis"])
    expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
    watching.stop()
    expect(page.locator("#trouble")).to_contain_text("has stopped")
    assert not faults


@contextmanager
def camera(folder, port, video):
    """An RTSP server on loopback, which plays the video to those who know the password."""
    user = {"user": "anna", "pass": PASSWORD}
    settings = {
        "logLevel": "error",
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
        "authInternalUsers": [user | {"permissions": [{"action": "publish"}, {"action": "read"}]}],
        "paths": {"station": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with running("mediamtx", cwd=folder) as server:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None
            time.sleep(0.1)
        play = ["ffmpeg", "-v", "fatal", "-re", "-stream_loop", "-1", "-i", video, "-g", "4"]
        play += ["-preset", "ultrafast", "-vcodec", "libx264", "-rtsp_transport", "tcp"]
        with running(*play, "-f", "rtsp", f"rtsp://anna:{PASSWORD}@127.0.0.1:{port}/station"):
            yield


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="needs mediamtx, as from conda-forge")
def test_a_server_that_stops_and_starts_again_is_followed_on(demo, tmp_path, stack):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    video = demo / "recordings/take-02.mp4"
    with camera(tmp_path, port, video):
        address = f"rtsp://anna:{PASSWORD}@127.0.0.1:{port}/station"
        watching = Watching(stack, demo / "truck", address, "--follow")
        while watching.next("step")["step"] != AWKWARD_STEPS["fit-cab"]:
            pass
        wrong = [CLI, "watch", demo / "truck", address.replace("open", "shut")]
        refused = subprocess.run(wrong, capture_output=True, text=True)
        assert refused.returncode == 2
        assert "anna:***@" in refused.stderr
        assert "401" in refused.stderr
    lost = watching.next("lost")
    assert "anna:***@" in lost["message"]
    with camera(tmp_path, port, video):
        while watching.next("step")["step"] != AWKWARD_STEPS["tighten-screws"]:
            pass
        warnings = watching.stop()
    assert "sesame" not in warnings + json.dumps(watching.events) + refused.stderr
    assert not [event for event in watching.events if event["event"] == "deviation"]
