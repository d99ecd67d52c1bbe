"""Trace the SQLite databases that a script opens, and notice when it writes to one itself."""

import os
import sys
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from figmake.capture.file_events import ACCESS
from figmake.importing import when_imported
from figmake.trace.trace import Trace
from figmake.user_code import origin_of_call


def watch(trace: Trace) -> None:
    def connects(database: Any) -> None:
        if trace.concerns(path := _path_of(database)):
            trace.read("database", path, origin_of_call(), "compiled")

    trace.patches.audit({"sqlite3.connect": connects})
    when_imported("sqlite3", partial(_notice_writes, trace))


def _path_of(database: Any) -> str:
    name = os.fsdecode(database)
    path = unquote(urlsplit(name).path) if name.startswith("file:") else name
    return "" if path == ":memory:" else path


def _notice_writes(trace: Trace, sqlite3: Any) -> None:
    # Changes to the schema are changes to the table sqlite_master.
    writes = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_UPDATE}

    def authorise(path: str, action: int, _: Any, __: Any, schema: str, *rest: Any) -> Any:
        if action in writes and schema == "main":
            sys.audit(ACCESS, "write", path)
        return sqlite3.SQLITE_OK

    def connect(stock: Any, /, database: Any, *arguments: Any, **options: Any) -> Any:
        connection = stock(database, *arguments, **options)
        if path := _path_of(database):
            connection.set_authorizer(partial(authorise, os.path.abspath(path)))
        return connection

    for module in (sqlite3, sqlite3.dbapi2):
        trace.patches.wrap(module, "connect", connect)
