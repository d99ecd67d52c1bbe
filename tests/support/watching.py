"""`figmake watch` as a process, and what it serves."""

import http.client
import json
import re
import signal
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from html import unescape

from support.projects import FIGMAKE


class Watch:
    def __init__(self, project):
        self.project = project
        # A test run in the background would pass on that it ignores Ctrl-C.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        self.process = project.start(*FIGMAKE, "watch", "--port", 0, preexec_fn=heed)
        self.output = self.process.stdout.readline()
        self.address, self.port = re.search(r"http://127.0.0.1:(\d+)/", self.output).group(0, 1)
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.output += line

    @contextmanager
    def request(self, path, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", path, headers=headers)
            yield connection.getresponse()

    def status(self, path, **headers):
        with self.request(path, **headers) as response:
            return response.status

    def text(self, path="/"):
        with self.request(path) as response:
            body = response.read().decode().partition("<body>")[2].partition("<script")[0]
        return " ".join(unescape(re.sub("<.*?>", " ", body)).split())

    def event(self):
        with self.request("/events") as response:
            response.readline()
            return json.loads(response.readline().removeprefix(b"data: "))

    def is_idle(self):
        return self.event()["state"] != "building"

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline and self.process.poll() is None, self.output
            time.sleep(0.1)

    def shows(self, text, path="/"):
        self.until(lambda: self.is_idle() and text in self.text(path))

    def runs(self, name):
        return len(re.findall(rf"(?m)^(?:built|FAILED) +{name}\b", self.output))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.reader.join(60)
        return self.process.wait(60)
