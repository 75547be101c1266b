"""Prepares the process and the C library's settings, and opens a handle."""

import math
import os
import resource
from collections.abc import Iterable, Mapping

from . import _native
from ._deadline import Deadline
from ._errors import InvalidArgumentError

_MAX_INT = (1 << 31) - 1


def _text_of(name: str, value: object) -> object:
    if not isinstance(value, (bytes, bytearray, memoryview)):
        return value
    try:
        return str(value, "utf-8")
    except UnicodeDecodeError:
        raise InvalidArgumentError(f"{name} must be text, in UTF-8.") from None


def open_handle(
    stream: str,
    workers: str | Iterable[str],
    settings: Mapping[str, object],
    timeout: float | None,
) -> _native.Handle:
    milliseconds = Deadline(timeout).remaining() * 1000
    texts = [f"max.reports={_MAX_INT}"]  # so that each record keeps its own outcome
    for name, value in settings.items():
        if value is not None:
            texts.append(f"{name}={_text_of(name, value)}")
    if str(settings["transport"]).lower() == "fabric":
        # The library would set these from its own thread, while Python may read them.
        os.environ.setdefault("IPATH_NO_BACKTRACE", "1")
        os.environ.setdefault("HFI_NO_BACKTRACE", "1")
    else:
        _, hard = resource.getrlimit(resource.RLIMIT_MEMLOCK)
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (hard, hard))
    return _native.open(
        stream,
        workers if isinstance(workers, str) else ",".join(workers),
        tuple(texts),
        math.ceil(milliseconds) if milliseconds < _MAX_INT else -1,
    )


def advice_on_size(size: int, max_record_bytes: int) -> str:
    """Says which limit keeps memory="auto" too small for a record."""
    if size > max_record_bytes:
        return (
            f"The connector takes records of up to {max_record_bytes} bytes, so raise "
            "its limits first, as config/large-records.json does. See docs/streams.md."
        )
    return (
        "If you have set memory, raise it. On verbs, a record must also fit in the hard "
        "locked-memory limit: raise that with ulimit -l, LimitMEMLOCK under systemd, or "
        "--ulimit memlock under Docker."
    )
