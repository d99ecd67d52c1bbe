"""The one way in which figmake changes or listens to other people's code, and takes it back."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial, reduce, update_wrapper, wraps
from types import BuiltinFunctionType, ModuleType
from typing import Any

from figmake.importing import when_imported

# Called in place of a function, with that function ahead of its arguments.
Wrapper = Callable[..., Any]
Listener = Callable[..., object]

_audit_listeners: dict[str, list[Listener]] = {}


class Patches(ExitStack):
    """A set of changes that `close` undoes, the latest first."""

    def set(self, owner: object, name: str, value: object) -> None:
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, value)

    def set_variable(self, name: str, value: str) -> None:
        if name in os.environ:
            self.callback(os.environ.__setitem__, name, os.environ[name])
        else:
            self.callback(os.environ.pop, name, None)
        os.environ[name] = value

    def wrap(self, owner: Any, name: str, wrapper: Wrapper) -> None:
        original = getattr(owner, name)
        if is_of_class := isinstance(vars(owner).get(name), classmethod):
            original = original.__func__

        @wraps(original)
        def wrapped(*arguments: Any, **options: Any) -> Any:
            return wrapper(original, *arguments, **options)

        if isinstance(owner, ModuleType) and isinstance(original, BuiltinFunctionType):
            self.set(owner, name, _Builtin(owner, name, wrapper))
        else:
            if isinstance(owner, ModuleType):  # pickle finds a function by these
                wrapped.__module__, wrapped.__qualname__ = owner.__name__, name
            self.set(owner, name, classmethod(wrapped) if is_of_class else wrapped)
        # shutil and others decide what a function can do by finding it in these sets.
        for capable in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if owner is os and original in capable:
                capable.add(getattr(os, name))
                self.callback(capable.discard, getattr(os, name))

    def apply(self, table: Mapping[str, Wrapper]) -> None:
        """Wrap each "module:attribute", once something has imported its module."""
        pending = dict(table)
        self.callback(pending.clear)

        def wrap(target: str, module: ModuleType) -> None:
            if target in pending:
                *path, name = target.partition(":")[2].split(".")
                self.wrap(reduce(getattr, path, module), name, pending[target])

        for target in table:
            when_imported(target.partition(":")[0], partial(wrap, target))

    def audit(self, listeners: Mapping[str, Listener]) -> None:
        """Call each listener with the arguments of its audit event."""
        if not _audit_listeners:  # Python cannot remove a hook, so there is one for all
            sys.addaudithook(_dispatch)
        for event, listener in listeners.items():
            _audit_listeners.setdefault(event, []).append(listener)
            self.callback(_audit_listeners[event].remove, listener)

    def find_modules(self, finder: Any) -> None:
        sys.meta_path.insert(0, finder)
        self.callback(sys.meta_path.remove, finder)


def listening(listener: Listener) -> Wrapper:
    """A wrapper that only shows the arguments of each call to the listener first."""

    def wrapper(original: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        listener(*arguments, **options)
        return original(*arguments, **options)

    return wrapper


def _dispatch(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _audit_listeners:
        for listener in _audit_listeners[event]:
            listener(*arguments)


class _Builtin:
    """Wraps a C function. Like that, it can be pickled, and never becomes a bound method."""

    def __init__(self, module: ModuleType, name: str, wrapper: Wrapper) -> None:
        update_wrapper(self, getattr(module, name))
        self._call = partial(wrapper, getattr(module, name))
        self._target = f"{module.__name__}:{name}"

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._call(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        from pkgutil import resolve_name

        return resolve_name, (self._target,)
