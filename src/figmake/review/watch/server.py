"""Serve the preview and the assets to this machine, and nothing else to anyone."""

import errno
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, Literal
from urllib.parse import unquote

from figmake.errors import FigmakeError
from figmake.review.pages import media_type

DEFAULT_PORT = 8313
_HOST = "127.0.0.1"
# Another site can point its own name at this address. Any port will do, so that tunnels work.
_LOCAL_NAME = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEARTBEAT_SECONDS = 15

# Pages by path. Each is given a nonce, which its scripts must carry, and returns HTML.
Pages = Mapping[str, Callable[[str], str]]
FindFile = Callable[[str], Path | None]  # by its address
State = Literal["building", "ready", "stopped"]


class Site:
    """The pages being served. Browsers are told of each change, and then fetch their page again."""

    def __init__(self) -> None:
        self.find_file: FindFile | None = None
        self.pages: Pages = {}
        self.version = ""
        self.state: State = "building"
        self.activity: Sequence[str] = ()
        self.closed = False
        self.changed = threading.Condition()

    def show(
        self,
        state: State,
        *,
        pages: Pages | None = None,
        find_file: FindFile | None = None,
        activity: Sequence[str] = (),
    ) -> None:
        with self.changed:
            if pages is not None:
                self.pages, self.find_file, self.version = pages, find_file, os.urandom(6).hex()
            self.state, self.activity = state, activity
            self.changed.notify_all()

    def page(self, path: str) -> Callable[[str], str] | None:
        with self.changed:
            self.changed.wait_for(lambda: self.version)
            return self.pages.get(path)

    def status(self) -> str:
        return json.dumps({"version": self.version, "state": self.state, "running": self.activity})


class _Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # on Windows it would share a busy port
    request_queue_size = 64
    site: Site

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab was closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        site = self.server.site
        path = unquote(self.path.partition("?")[0])
        if not _LOCAL_NAME.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"The preview answers only as {_HOST}")
        elif path == "/events":
            self._send_events(site)
        elif page := site.page(path):
            nonce = os.urandom(12).hex()
            content = page(nonce).encode(errors="replace")
            self._begin("text/html; charset=utf-8", f"'nonce-{nonce}'", len(content))
            self.wfile.write(content)
        elif file := site.find_file and site.find_file(path):
            self._send_file(file)
        else:
            explain = "Only the preview, the assets and what the articles refer to are served"
            self.send_error(HTTPStatus.NOT_FOUND, explain=explain)

    def _send_file(self, path: Path) -> None:
        """Send a file, or the range asked for, without which a browser cannot seek in a video."""
        with open(path, "rb") as file:
            size, headers = os.fstat(file.fileno()).st_size, {"Accept-Ranges": "bytes"}
            kind = media_type(path.name)
            if kind == "application/octet-stream" and b"\0" not in file.read(1024):
                kind = "text/plain; charset=utf-8"
            part, status = range(size), HTTPStatus.OK
            if asked := re.fullmatch(
                r"bytes=(\d{1,18})?-(\d{1,18})?", self.headers.get("Range", "")
            ):
                first, last = (None if text is None else int(text) for text in asked.groups())
                part = (
                    part[size - min(last or 0, size) :]
                    if first is None
                    else part[first : None if last is None else last + 1]
                )
                status = (
                    HTTPStatus.PARTIAL_CONTENT
                    if part
                    else HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
                )
                headers["Content-Range"] = (
                    f"bytes {f'{part[0]}-{part[-1]}' if part else '*'}/{size}"
                )
            self._begin(kind, length=len(part), status=status, headers=headers)
            if part:
                self.connection.sendfile(file, part[0], len(part))

    def _send_events(self, site: Site) -> None:
        self._begin("text/event-stream")
        status = None
        while not site.closed:
            with site.changed:
                if status == site.status():
                    site.changed.wait(_HEARTBEAT_SECONDS)
                status = site.status()
            self.wfile.write(f"retry: 500\ndata: {status}\n\n".encode())

    def _begin(
        self,
        kind: str,
        scripts: str = "'none'",
        length: int | None = None,
        status: HTTPStatus = HTTPStatus.OK,
        headers: Mapping[str, str] = {},
    ) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Type", kind)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header(
            "Content-Security-Policy",
            f"default-src 'self' data:; script-src {scripts}; style-src 'unsafe-inline'; "
            "base-uri 'none'; form-action 'none'",
        )
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since the terminal is for the build's output."""


@contextmanager
def serving(site: Site, port: int | None, memory: Path) -> Iterator[str]:
    """Serve in the background, and give the address.

    Without a port, the one in the file `memory` comes first, so that an open tab recovers.
    """
    ports = [DEFAULT_PORT, 0] if port is None else [port]
    if port is None:
        with suppress(OSError, ValueError):
            ports.insert(0, int(memory.read_text()) % 65536)
    with _listen(ports) as server:
        if port is None:
            memory.write_text(str(server.server_address[1]))
        server.site = site
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://{_HOST}:{server.server_address[1]}/"
        finally:
            site.closed = True
            site.show("stopped")
            server.shutdown()


def _listen(ports: list[int]) -> _Server:
    try:
        return _Server((_HOST, ports[0]), _Handler)
    except (OSError, OverflowError) as error:
        if ports[1:]:
            return _listen(ports[1:])
        busy = getattr(error, "errno", None) == errno.EADDRINUSE
        reason = "it is in use" if busy else str(error).rstrip(".")
        raise FigmakeError(
            f"cannot listen on port {ports[0]}: {reason}. "
            "Choose another with --port; 0 takes any free one."
        ) from error
