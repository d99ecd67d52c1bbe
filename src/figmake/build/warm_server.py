"""A process that imports matplotlib once, and forks for each of Snakemake's local jobs.

It runs no script itself, so no scene can see another's state.
"""

import os
import socket
import struct
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from figmake.build.job import run_for_snakemake
from figmake.build.session import Session
from figmake.project.environment import step_environment
from figmake.run.processes import Child, python_command

_CLIENT = Path(__file__).with_name("warm_client.py")


@contextmanager
def job_command(session: Session, local: bool) -> Iterator[list[str]]:
    """The command that runs a job, given its id as one more argument."""
    root = str(session.project.root)
    # Elsewhere, forking a process that has loaded NumPy is unsafe or impossible.
    if sys.platform != "linux" or not local or not session.plan.pending:
        yield cold_command(root)
        return
    address = f"figmake-{os.urandom(8).hex()}"
    with socket.create_server(f"\0{address}", family=socket.AF_UNIX) as listener:
        server = Child.spawn(
            python_command(__name__, root, str(listener.fileno())),
            keep=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            cwd=session.work,
            env=step_environment(),
        )
    with server:
        yield [sys.executable, "-I", "-S", str(_CLIENT), address]


def cold_command(root: str) -> list[str]:
    return python_command("figmake.build.job", root)


def _serve(session: Session, listener: socket.socket) -> None:
    from figmake.run.worker import warm_up

    _ = session.names
    steps = map(session.project.steps.__getitem__, session.plan.pending)
    if any(step.is_scene and step.script for step in steps):
        warm_up()
    while True:
        connection, _address = listener.accept()
        with connection:
            if _user_of(connection) == os.getuid() and os.fork() == 0:
                listener.close()
                _answer(session, connection)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _user_of(connection: socket.socket) -> int:
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int(struct.unpack("iII", credentials)[1])


def _answer(session: Session, connection: socket.socket) -> None:
    try:
        run_for_snakemake(session, connection.recv(4096).decode(), warm=True)
        connection.sendall(b"done")
    except OSError as error:
        print(f"figmake: {error}", file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(Session.load(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
