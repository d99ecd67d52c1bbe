"""Listen in on calls that raise no audit event."""

from typing import Any

from figmake.patching import Listener, Patches, listening


def listen(patches: Patches, owner: Any, name: str, listener: Listener) -> None:
    """Show the arguments of each call of `owner.name` to the listener first."""
    original = getattr(owner, name)
    if not isinstance(original, type):
        patches.wrap(owner, name, listening(listener))
    elif hasattr(vars(original).get("__init__"), "__code__"):
        patches.wrap(original, "__init__", listening(listener))
    else:
        patches.set(owner, name, _stand_in_for(original, listener))


def _stand_in_for(original: type, listener: Listener) -> Any:
    """A subclass that calls the listener, in place of a class in C, which cannot be patched."""

    class StandIn(type(original)):  # type: ignore[misc]
        def __call__(cls, *arguments: Any, **options: Any) -> Any:
            listener(*arguments, **options)
            make = original if cls is stand_in else super().__call__
            return make(*arguments, **options)

        def __instancecheck__(cls, instance: object) -> bool:
            return issubclass(type(instance), original if cls is stand_in else cls)

    stand_in = StandIn(original.__name__, (original,), {"__module__": original.__module__})
    return stand_in
