"""Listen in on calls that raise no audit event."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from figmake.patching import Listener, Patches, listening


def listen(
    patches: Patches, owner: Any, name: str, listener: Listener, *, as_caller: bool = False
) -> None:
    """Show the arguments of each call of `owner.name` to the listener first.

    `as_caller` is for a function that looks for variables in the frame that calls it.
    """

    def call_as_caller(original: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        listener(*arguments, **options)
        caller = sys._getframe(2)  # beyond the patch
        variables = {**caller.f_locals, "_call": partial(original, *arguments, **options)}
        return eval("_call()", caller.f_globals, variables)

    original = getattr(owner, name)
    if not isinstance(original, type):
        patches.wrap(owner, name, call_as_caller if as_caller else listening(listener))
    elif hasattr(vars(original).get("__init__"), "__code__"):
        patches.wrap(original, "__init__", listening(listener))
    else:
        patches.set(owner, name, _stand_in_for(original, listener))


def _stand_in_for(original: type, listener: Listener) -> Any:
    """A class written in C cannot be changed, so this one stands in for it."""

    class StandIn(type(original)):  # type: ignore[misc]
        def __call__(cls, *arguments: Any, **options: Any) -> Any:
            listener(*arguments, **options)
            make = original if cls is stand_in else super().__call__
            return make(*arguments, **options)

        def __instancecheck__(cls, instance: object) -> bool:
            return issubclass(type(instance), original if cls is stand_in else cls)

    stand_in = StandIn(original.__name__, (original,), {"__module__": original.__module__})
    return stand_in
