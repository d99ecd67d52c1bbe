"""`figmake watch`."""

import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from figmake.cli.build import print_outcome
from figmake.project.discovery import find_root
from figmake.project.layout import cache_folder
from figmake.review.watch import watch
from figmake.review.watch.server import DEFAULT_PORT, Site, serving
from figmake.run.resuming.pauses import keeping_pauses


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "Build, then rebuild whatever each save affects. The gallery and the articles are served "
        "to this machine only, and refresh by themselves. Ctrl-C stops."
    )
    add = parser.add_argument
    add("--port", type=int, help=f"default: the last one, or {DEFAULT_PORT}, or any free one")
    add("--open", action="store_true", help="show the preview in your browser")


def run(arguments: Namespace) -> int:
    root = find_root()
    site = Site()
    with (
        serving(site, arguments.port, cache_folder(root, ".") / "port") as address,
        keeping_pauses() as pauses,
        suppress(KeyboardInterrupt),
    ):
        print(f"Preview at {address} (Ctrl-C stops)", flush=True)
        if arguments.open:  # with some browsers, the call lasts until they close
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        watch(root, site, print_outcome, pauses)
    return 0
