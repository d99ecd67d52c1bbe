"""Notice the processes and connections through which a script may read what we cannot see."""

import os
import re
import sys
from typing import Any

from figmake.project.environment import TASK_VARIABLE
from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import origin_of_call

# These run helper programs whose answers are about the machine, or come from their arguments.
_TRUSTED_LIBRARIES = ("figmake", "matplotlib")
_TRUSTED_CALLERS = ("platform", "ctypes.util", "uuid", "figmake.encode.background")
# Their workers are this Python, so they log their own reads.
_POOL_LIBRARIES = ("joblib", "loky", "multiprocess")
_POOL_CALLERS = ("multiprocessing.util", "multiprocessing.connection", "multiprocessing.forkserver")
_ISOLATING_OPTION = re.compile(r"-\w*[EIS]\w*")


def watch(trace: Trace) -> None:
    def starts(*_: Any, is_traced: bool = False) -> None:
        if not trace.listening:
            return
        origin = origin_of_call()
        if origin.library in _TRUSTED_LIBRARIES or origin.passed(*_TRUSTED_CALLERS):
            return
        if is_traced or origin.library in _POOL_LIBRARIES or origin.passed(*_POOL_CALLERS):
            trace.log("workers")
        elif not origin.importing:
            trace.log("program")
            trace.lost_track("starts a subprocess")

    def starts_by_hand(*_: Any) -> None:
        if trace.listening and not origin_of_call().passed("subprocess"):
            starts()

    def opens_process(program: Any, words: Any, _: Any, variables: Any) -> None:
        is_traced = (
            program == sys.executable
            and TASK_VARIABLE in (os.environ if variables is None else variables)
            and not any(_ISOLATING_OPTION.fullmatch(os.fsdecode(word)) for word in words)
        )
        starts(is_traced=is_traced)

    def connects(*_: Any) -> None:
        if trace.listening and not origin_of_call().passed("socketpair", *_POOL_CALLERS):
            trace.lost_track("opens a connection")

    trace.patches.audit(
        {
            "subprocess.Popen": opens_process,
            "os.fork": lambda: starts(is_traced=True),
            **dict.fromkeys(("os.system", "os.exec", "os.posix_spawn", "os.spawn"), starts_by_hand),
            "socket.connect": connects,
        }
    )
    if sys.platform != "win32":  # multiprocessing starts interpreters with it, unaudited
        listen(trace.patches, __import__("_posixsubprocess"), "fork_exec", starts_by_hand)
