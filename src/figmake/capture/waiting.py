"""Wrappers for `time.sleep`, which ends a frame, and `input`, which skips a wait for a key."""

import dis
import os
import re
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from types import FrameType
from typing import Any

from figmake.capture.screen import Screen
from figmake.user_code import callers, is_users

_KEY_PROMPT = re.compile(r"\b(press|hit)\W+(enter|return|(any|a) key)\b", re.IGNORECASE)


def sleep(screen: Screen, stock: Callable[[Any], None], seconds: Any, /) -> None:
    if _users_call() and isinstance(seconds, Real) and float(seconds) >= 0:
        end = time.monotonic() + float(seconds)
        screen.sleep(float(seconds))
        seconds = max(end - time.monotonic(), 0)
    stock(seconds)


def ask(screen: Screen, stock: Callable[..., str], prompt: object = "", /) -> str:
    call = _users_call()
    # "Type a name and press Enter" asks for more than a key.
    if not call or not (_result_is_unused(call) or _KEY_PROMPT.match(str(prompt).strip())):
        return stock(prompt)
    if not (screen.sleep(1) or _KEY_PROMPT.search(str(prompt))):
        return stock(prompt)
    if _has_piped_input():
        with suppress(EOFError):
            return stock(prompt)
    else:
        print(prompt, end="\n" if os.isatty(0) else "")  # a terminal would echo the key
    return ""


def _result_is_unused(call: FrameType) -> bool:
    following = (step for step in dis.get_instructions(call.f_code) if step.offset > call.f_lasti)
    return next(following).opname == "POP_TOP"


def _has_piped_input() -> bool:
    with suppress(OSError, ValueError, AttributeError):
        if not os.isatty(sys.stdin.fileno()):
            return os.name != "posix" or bool(select.select([sys.stdin], [], [], 0)[0])
    return False


def _users_call() -> FrameType | None:
    """The caller, if it is the user's own code on the main thread."""
    frames = callers()
    next(frames), next(frames)  # the wrapper, and the patch that calls it
    caller = next(frames, None)
    if threading.current_thread() is not threading.main_thread() or caller is None:
        return None
    return caller if is_users(caller.f_code.co_filename) else None
