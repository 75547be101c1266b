"""Turns what a caller passes into the bytes that the extension takes."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from . import _arrays
from ._errors import InvalidArgumentError

Data = bytes | bytearray | memoryview | str
Headers = Mapping[str, Data | None] | Iterable[tuple[str, Data | None]]
Pairs = tuple[tuple[str, bytes | None], ...]


def _view(data: Any, what: str) -> memoryview:
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(
            f"{what} must be bytes, str or a buffer, not {type(data).__name__}. "
            "Serialise it first."
        ) from None
    if "O" in "".join(view.format.split(":")[::2]):  # names stand between colons
        raise TypeError(f"{what} holds Python objects. Serialise them first.")
    return view


def to_bytes(data: object, what: str) -> bytes | None:
    if data is None or isinstance(data, bytes):
        return data
    if isinstance(data, numbers.Number):  # NumPy's have a buffer, in this host's order
        raise TypeError(
            f"{what} must be bytes, str or a buffer. Serialise a number first."
        )
    return data.encode() if isinstance(data, str) else _view(data, what).tobytes()


def to_pairs(headers: Headers) -> Pairs:
    pairs = headers.items() if isinstance(headers, Mapping) else headers
    return tuple([(name, to_bytes(value, "A header's value")) for name, value in pairs])


def in_place(data: object) -> memoryview:
    """Returns the very memory of an array or a buffer."""
    if _arrays.is_array(data):
        view = _arrays.memory_of(data)
    else:
        view = _view(data, "Memory for zero copy")
    if view is None or not view.c_contiguous:
        raise InvalidArgumentError("Zero copy needs memory that is C-contiguous.")
    return view


def to_value(value: object, copy: bool) -> tuple[bytes | memoryview | None, Pairs]:
    """Returns the bytes, and the headers that describe them."""
    if value is None or isinstance(value, (bytes, str)):
        return to_bytes(value, "A value"), ()
    if _arrays.is_array(value):
        headers = _arrays.headers_of(value)
        return _arrays.bytes_of(value) if copy else in_place(value), headers
    view = _view(value, "A value") if copy else in_place(value)
    return view if view.c_contiguous else view.tobytes(), ()
