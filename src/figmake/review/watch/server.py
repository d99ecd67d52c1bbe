"""Serve the preview and the assets to this machine, and nothing else to anyone."""

import errno
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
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


class Site:
    """What is on show. Browsers hear of each change, and then fetch their page again."""

    def __init__(self) -> None:
        self.find_file: Callable[[str], Path | None] = lambda _: None  # by its address
        self.pages: Pages = {}
        self.version = ""
        self.building = True
        self.closed = False
        self.changed = threading.Condition()

    def show(self, pages: Pages | None = None, *, building: bool) -> None:
        with self.changed:
            if pages is not None:
                self.pages, self.version = pages, os.urandom(6).hex()
            self.building = building
            self.changed.notify_all()

    def page(self, path: str) -> Callable[[str], str] | None:
        with self.changed:
            self.changed.wait_for(lambda: self.version)
            return self.pages.get(path)

    def status(self) -> str:
        return f"{self.version} {'building' if self.building else 'ready'}"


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
        elif asset := site.find_file(path):
            with open(asset, "rb") as file:
                self._begin(media_type(asset.name), length=os.fstat(file.fileno()).st_size)
                shutil.copyfileobj(file, self.wfile)
        else:
            self.send_error(HTTPStatus.NOT_FOUND, explain="Only the preview and assets are served")

    def _send_events(self, site: Site) -> None:
        self._begin("text/event-stream")
        status = None
        while not site.closed:
            with site.changed:
                if status == site.status():
                    site.changed.wait(_HEARTBEAT_SECONDS)
                status = site.status()
            self.wfile.write(f"retry: 500\ndata: {status}\n\n".encode())

    def _begin(self, kind: str, scripts: str = "'none'", length: int | None = None) -> None:
        self.send_response(HTTPStatus.OK)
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
        """The terminal is for the build."""


@contextmanager
def serving(site: Site, port: int | None) -> Iterator[str]:
    """Serve in the background, and give the address. Without a port, a free one is found."""
    with _listen(port) as server:
        server.site = site
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://{_HOST}:{server.server_address[1]}/"
        finally:
            site.closed = True
            site.show(building=False)
            server.shutdown()


def _listen(port: int | None) -> _Server:
    try:
        return _Server((_HOST, DEFAULT_PORT if port is None else port), _Handler)
    except (OSError, OverflowError) as error:
        busy = getattr(error, "errno", None) == errno.EADDRINUSE
        if busy and port is None:
            return _listen(0)
        reason = "it is in use" if busy else str(error).rstrip(".")
        raise FigmakeError(
            f"cannot listen on port {port or DEFAULT_PORT}: {reason}. "
            "Choose another with --port; 0 takes any free one."
        ) from error
