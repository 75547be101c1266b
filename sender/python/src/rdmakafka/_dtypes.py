"""A NumPy dtype as a header's text, and back. It needs NumPy.

A plain dtype is its typestr, such as <u2. A structured one is a JSON object with names,
formats, offsets, itemsize and perhaps titles. In formats, a subarray is [dtype, shape].
"""

import functools
import json
import math
import re
from typing import Any

import numpy

MAX_BYTES = 1 << 16
MAX_DEPTH = 32
_MAX_ITEM_BYTES = (1 << 31) - 1
# A unit of time cannot begin with 0, by which NumPy would divide.
_TYPESTR = re.compile(
    r"[<>|][biufcmMSUV]\d{1,10}(\[(?!0)\w{1,16}\])?(/\d{1,3})?", re.ASCII
)


def _describe(dtype: "numpy.dtype[Any]") -> object:
    if dtype.subdtype is not None:
        return [_describe(dtype.subdtype[0]), dtype.subdtype[1]]
    if dtype.names is None or dtype.fields is None:
        # A long double has the same typestr on x86 and Arm, but another layout.
        is_long = dtype.char in "gG"
        return f"{dtype.str}/{numpy.finfo(dtype).nmant}" if is_long else dtype.str
    fields: list[Any] = [dtype.fields[name] for name in dtype.names]
    description = {
        "names": dtype.names,
        "formats": [_describe(field[0]) for field in fields],
        "offsets": [field[1] for field in fields],
        "itemsize": dtype.itemsize,
    }
    if any(len(field) > 2 for field in fields):
        description["titles"] = [field[2] if field[2:] else None for field in fields]
    return description


@functools.lru_cache(maxsize=64)
def encode(dtype: "numpy.dtype[Any]") -> bytes:
    if dtype.hasobject:
        raise TypeError(
            f"An array of dtype {dtype} holds Python objects, which cannot be sent. "
            "Convert it with astype()."
        )
    try:
        description = _describe(dtype)
        if not isinstance(description, str):
            description = json.dumps(description, separators=(",", ":"))
        if decode(description.encode()) != dtype:
            raise ValueError("it is not one of NumPy's own")
    except ValueError as error:
        raise TypeError(
            f"An array of dtype {dtype!s:.200} cannot be sent: {error}."
        ) from None
    return description.encode()


def has_gaps(dtype: "numpy.dtype[Any]") -> bool:
    """Whether an item may have bytes that belong to no field."""
    if dtype.base.names is None or dtype.base.fields is None:
        return False
    end = 0
    for name in dtype.base.names:
        field, offset = dtype.base.fields[name][:2]
        if offset != end or has_gaps(field):
            return True
        end += field.itemsize
    return end != dtype.base.itemsize


def read_json(text: bytes) -> Any:
    if len(text) > MAX_BYTES:
        raise ValueError(f"it takes more than {MAX_BYTES} bytes")
    characters = text.decode()
    depth = 0
    quoted = escaped = False
    for character in characters:
        if quoted:
            quoted = escaped or character != '"'
            escaped = not escaped and character == "\\"
        else:
            quoted = character == '"'
            depth += (character in "[{") - (character in "]}")
            if depth > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    return json.loads(characters)


def read_sizes(sizes: object) -> tuple[int, ...]:
    if not isinstance(sizes, list) or not all(
        type(size) is int and 0 <= size < 1 << 63 for size in sizes
    ):
        raise ValueError("sizes must be a list of whole numbers, from 0")
    return tuple(sizes)


def read_shape(sizes: object) -> tuple[int, ...]:
    if isinstance(sizes, list) and len(sizes) > 64:
        raise ValueError("it has more than 64 dimensions")
    return read_sizes(sizes)


def _build(description: Any) -> "numpy.dtype[Any]":
    """Checks all sizes itself, since NumPy's own arithmetic on them can overflow."""
    dtype: "numpy.dtype[Any]"
    if isinstance(description, str) and _TYPESTR.fullmatch(description):
        dtype = numpy.dtype(description.partition("/")[0])
        if _describe(dtype) != description or dtype.itemsize < 0:
            raise ValueError(f"this host has no {description}")
        return dtype
    if isinstance(description, list) and len(description) == 2:
        base, shape = _build(description[0]), read_shape(description[1])
        if base.itemsize == 0:
            raise ValueError("a subarray's items have no bytes")
        if base.itemsize * math.prod(n or 1 for n in shape) > _MAX_ITEM_BYTES:
            raise ValueError("a subarray is too large")
        return numpy.dtype((base, shape))
    keys = {"names", "formats", "offsets", "itemsize"}
    if not isinstance(description, dict) or description.keys() - {"titles"} != keys:
        raise ValueError("it is no typestr, subarray or structure")
    names, titles = description["names"], description.get("titles", [])
    if not (isinstance(names, list) and isinstance(titles, list)) or not all(
        title is None or isinstance(title, str) for title in titles
    ):
        raise ValueError("names and titles must be lists of text")
    formats = [_build(field) for field in description["formats"]]
    (itemsize,) = read_sizes([description["itemsize"]])
    offsets = read_sizes(description["offsets"])
    if itemsize > _MAX_ITEM_BYTES or any(
        offset + field.itemsize > itemsize
        for offset, field in zip(offsets, formats, strict=True)
    ):
        raise ValueError("its fields do not fit its itemsize")
    arguments: Any = {**description, "formats": formats}
    dtype = numpy.dtype(arguments)
    return dtype


def decode(text: bytes) -> "numpy.dtype[Any]":
    """Raises ValueError for whatever encode() does not write."""
    try:
        dtype = _build(read_json(text) if text[:1] == b"{" else text[:64].decode())
    except (TypeError, LookupError, OverflowError) as error:
        raise ValueError(str(error)) from None
    if dtype.itemsize == 0:
        raise ValueError("its items have no bytes")
    return dtype
