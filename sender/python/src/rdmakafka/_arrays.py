"""NumPy arrays as records: their bytes in C order, and two headers.

NumPy is imported only by a program that passes or asks for an array.
"""

import math
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._errors import InvalidArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

DTYPE_HEADER = "numpy.dtype"
SHAPE_HEADER = "numpy.shape"


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, (numpy.ndarray, numpy.generic))


def headers_of(array: Any) -> tuple[tuple[str, bytes], ...]:
    from . import _dtypes

    masked = sys.modules.get("numpy.ma")
    if masked is not None and isinstance(array, masked.MaskedArray):
        raise TypeError("A masked array would lose its mask. Send array.filled().")
    shape = f"[{','.join(map(str, array.shape))}]"
    return (DTYPE_HEADER, _dtypes.encode(array.dtype)), (SHAPE_HEADER, shape.encode())


def memory_of(array: Any) -> memoryview | None:
    """Returns the array's own memory, or None if that is not in C order."""
    import numpy

    if not array.flags.c_contiguous:
        return None
    # Dates have no buffer format, but their bytes do. This view refuses objects.
    return numpy.asarray(array).reshape(-1).view(numpy.uint8).data


def bytes_of(array: Any) -> memoryview | None:
    import numpy

    from . import _dtypes

    # Gaps hold stale memory, or the fields that a view such as a[["x"]] leaves out.
    if _dtypes.has_gaps(array.dtype):
        whole = numpy.zeros(array.shape, array.dtype)
        _copy_fields(whole, array)
        return memory_of(whole)
    return memory_of(numpy.ascontiguousarray(array))


def _copy_fields(target: Any, source: Any) -> None:
    if target.dtype.names is None:
        target[...] = source
    for name in target.dtype.names or ():
        _copy_fields(target[name], source[name])


def to_array(
    value: bytes | bytearray | memoryview | None,
    headers: Mapping[str, bytes | str | None]
    | Iterable[tuple[str, bytes | str | None]]
    | None,
) -> "NDArray[Any]":
    """Rebuilds the array that a record holds, from what any Kafka consumer returns.

    The array shares the value's memory, so it is read-only if the value is bytes.
    Raises ValueError unless the headers describe an array of exactly that length.
    """
    import numpy

    from . import _dtypes

    found = dict(headers or ())

    def read(name: str) -> bytes:
        text = found.get(name)
        if text is None:
            raise ValueError("it is missing, so this was not sent as an array")
        return text.encode() if isinstance(text, str) else bytes(text)

    if value is None:
        raise InvalidArgumentError("The record has a null value, and so no array.")
    name = DTYPE_HEADER
    try:
        dtype = _dtypes.decode(read(name))
        name = SHAPE_HEADER
        shape = _dtypes.read_shape(_dtypes.read_json(read(name)))
        needed, size = dtype.itemsize * math.prod(shape), memoryview(value).nbytes
        if needed != size:
            raise ValueError(f"it describes {needed} bytes, but the value has {size}")
        array: "NDArray[Any]" = numpy.frombuffer(value, dtype).reshape(shape)
    except ValueError as error:
        raise InvalidArgumentError(f"Cannot use the header {name}: {error}.") from None
    return array
