"""Sends records and NumPy arrays over RDMA to Kafka, through Kafka Connect."""

from . import _native
from ._arrays import to_array
from ._errors import (
    AccessDeniedError,
    BufferFullError,
    ClosedError,
    DeliveryError,
    Error,
    FencedError,
    InvalidArgumentError,
    RecordTooLargeError,
    ResumeError,
    TimedOutError,
    UnreachableError,
)
from ._reports import DeliveryReport, Outcome
from ._sender import Delivery, Sender
from ._statistics import Statistics

__version__ = _native.version()
__all__ = [
    "AccessDeniedError",
    "BufferFullError",
    "ClosedError",
    "Delivery",
    "DeliveryError",
    "DeliveryReport",
    "Error",
    "FencedError",
    "InvalidArgumentError",
    "Outcome",
    "RecordTooLargeError",
    "ResumeError",
    "Sender",
    "Statistics",
    "TimedOutError",
    "UnreachableError",
    "to_array",
]
