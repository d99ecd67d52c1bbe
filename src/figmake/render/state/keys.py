"""Large immutable values as dictionary keys."""

from typing import Any


class Key:
    """A value that, unlike a tuple, is hashed only once."""

    __slots__ = ("_hash", "_value")

    def __init__(self, value: object, digest: int | None = None) -> None:
        self._value = value
        self._hash = hash(value) if digest is None else digest

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        return type(other) is Key and self._hash == other._hash and self._value == other._value


def bytes_key(data: bytes) -> Key:
    """A key that hashes a sample of the bytes, which is far quicker, and compares them in full."""
    return Key(data, hash(data[::251]))
