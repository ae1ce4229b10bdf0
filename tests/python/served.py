"""A running `stepwise edit`, as its page talks to it."""

import http.client
import json
import signal
import subprocess
from urllib.parse import urlsplit

from support import CLI, read_rows


class Served:
    def __init__(self, folder, *flags):
        self.folder = folder
        command = [CLI, "edit", folder, "--no-open", "--json", *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port, self.path = urlsplit(self.url).port, urlsplit(self.url).path

    def stop(self):
        """As Ctrl-C does. Under the sanitizers, a leak changes the status."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            assert self.process.wait() == 0
        self.process.stdout.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, route, body=None, method=None, **headers):
        """A route that starts with a slash goes without the secret."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        path = route if route.startswith("/") else self.path + route
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method or ("POST" if body else "GET"), path, body, headers)
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def change(self, kind, status=200, **members):
        """Gives the new state, or the reason for the refusal."""
        reply = self.request("change", json.dumps({"kind": kind, **members}))
        assert reply.status == status, reply.body
        return json.loads(reply.body) if status == 200 else reply.body.decode()

    def state(self, until=lambda state: not state["learning"]):
        state = json.loads(self.request("state").body)
        while not until(state):
            later = json.loads(self.request(f"state?after={state['revision']}").body)
            assert later["revision"] > state["revision"] or state["learning"], "nothing happened"
            state = later
        return state

    def said(self):
        """The user's rows in segments.csv."""
        rows = read_rows(self.folder / "segments.csv")
        return [
            (row["recording"], float(row["start"]), float(row["end"]), row["step"])
            for row in rows
            if not row["confidence"]
        ]

    def marks(self):
        path = self.folder / "marks.csv"
        rows = read_rows(path) if path.exists() else []
        return [(row["recording"], float(row["time"]), row["step"]) for row in rows]

    def manifest(self):
        return json.loads((self.folder / "procedure.json").read_text())
