"""The sender, and the future that a send returns."""

import dataclasses
import functools
import select
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Literal

from . import _native
from ._callbacks import DeliveryCallback
from ._deadline import Deadline
from ._errors import (
    BufferFullError,
    ClosedError,
    DeliveryError,
    Error,
    InvalidArgumentError,
    RecordTooLargeError,
    TimedOutError,
    error_of,
)
from ._ledger import Misses, report_of
from ._opening import advice_on_size, open_handle
from ._reports import DeliveryReport
from ._statistics import LAST_ACCEPTED, MAX_RECORD_BYTES, Statistics
from ._stream import Stream
from ._values import Data, Headers, in_place, to_bytes, to_pairs, to_value

# Beyond this many, a send runs the callbacks that are due, so that they cannot pile up.
_MANY_CALLBACKS = 100_000


class Delivery:
    """A record that a sender has accepted. It need not be kept, and outlives a close."""

    # It has no __init__, which would be a large part of the cost of a send.
    __slots__ = ("number", "_stream", "_misses")
    number: int
    _stream: Stream
    _misses: Misses

    def done(self) -> bool:
        """Whether the record's outcome is known."""
        return self._stream.wait(self.number, Deadline(0))

    def result(self, timeout: float | None = None) -> DeliveryReport:
        """Waits until Kafka has the record. Raises DeliveryError if it will not."""
        if error := self.exception(timeout):
            raise error
        return report_of(self.number, self._misses)

    def exception(self, timeout: float | None = None) -> DeliveryError | None:
        """Waits as result() does, but returns the DeliveryError, or None."""
        if not self._stream.wait(self.number, Deadline(timeout)):
            raise TimedOutError(
                f"Record {self.number} had not settled after {timeout} s. "
                + self._stream.why_waiting()
            )
        return error_of(report_of(self.number, self._misses))


class Sender:
    """One stream of records. Any thread may use it. Timeouts are in seconds."""

    def __init__(
        self,
        stream: str,
        workers: str | Iterable[str],
        *,
        transport: Literal["verbs", "fabric"] = "verbs",
        timeout: float | None = 60,
        secret: str | bytes | None = None,
        label: str | None = None,
        resume: bool = False,
        memory: int | Literal["auto"] = "auto",
        local_address: str | None = None,
        linger_ms: int | None = None,
        connect_timeout_ms: int | None = None,
        progress_timeout_ms: int | None = None,
        retry_timeout_ms: int | None = None,
        ack_timeout_ms: int | None = None,
        traffic_class: int | None = None,
    ) -> None:
        """Connects to a worker, "HOST:PORT", and waits until a task lets it in.

        The other arguments are the C library's settings, and None is its default.
        """
        settings = {
            "transport": transport,
            "secret": secret,
            "label": label,
            "resume": resume,
            "memory": memory,
            "local.address": local_address,
            "linger.ms": linger_ms,
            "connect.timeout.ms": connect_timeout_ms,
            "progress.timeout.ms": progress_timeout_ms,
            "retry.timeout.ms": retry_timeout_ms,
            "ack.timeout.ms": ack_timeout_ms,
            "traffic.class": traffic_class,
        }
        self._handle = open_handle(stream, workers, settings, timeout)
        self._stream = Stream(stream, self._handle)
        self._page = self._stream.ledger.page
        # A send that waits for room has the turn, so that smaller ones cannot starve it.
        self._turn = threading.RLock()
        self._turn_taken = False
        self._back_pressure = 0
        self._registering = threading.RLock()
        weakref.finalize(self, self._stream.close_unattended).atexit = False
        if "multiprocessing.util" in sys.modules:
            # Its children leave through os._exit(), and run only these.
            finalize = sys.modules["multiprocessing.util"].Finalize
            finalize(self, self._stream.close_unattended, exitpriority=0)

    def send(
        self,
        value: object,
        *,
        key: Data | None = None,
        headers: Headers | None = None,
        timestamp: int | None = None,
        topic: str | None = None,
        partition: int | None = None,
        on_delivery: DeliveryCallback | None = None,
        timeout: float | None = None,
        copy: bool = True,
    ) -> Delivery:
        """Accepts a record, which Kafka does not have yet.

        value: bytes, str, a NumPy array, any buffer, or None for a tombstone
        timestamp: in milliseconds since 1970
        on_delivery: called with (error, report) from poll(), flush() or close()
        timeout: how long to wait for room, before raising BufferFullError
        copy: if False, the value must lie in registered memory, and stay unchanged
            until the delivery is done
        """
        if timeout is not None:
            Deadline(timeout)  # refuses a wrong one now, and not at the first wait
        pairs = None if headers is None else to_pairs(headers)
        data: bytes | memoryview | None
        if type(value) is bytes and copy is True:
            data = value
        else:
            copy = bool(copy)
            data, described = to_value(value, copy)
            pairs = pairs + described if pairs else described
        name = None if key is None else to_bytes(key, "A key")
        if on_delivery is not None:
            self._prepare_for(on_delivery)
        # Read first, so that it cannot be past this record's page.
        page = self._page
        number = 0
        try:
            if not self._turn_taken:
                number = self._handle.send(
                    data, name, pairs, timestamp, topic, partition, copy, 0
                )
            if not number:
                record = (data, name, pairs, timestamp, topic, partition, copy)
                attempt = functools.partial(self._handle.send, *record)
                number = self._await_room(attempt, timeout)
        except RecordTooLargeError as error:
            if not copy:
                raise
            size = 0 if data is None else memoryview(data).nbytes
            advice = advice_on_size(size, self._handle.statistic(MAX_RECORD_BYTES))
            fact = str(error).partition(" Raise that")[0]
            raise RecordTooLargeError(f"{fact} {advice}") from None
        if number > page.last:
            self._page = page = page.find(number)
        if on_delivery is not None:
            self._stream.callbacks.add(number, page.misses, on_delivery)
        delivery = Delivery()
        delivery.number = number
        delivery._stream = self._stream
        delivery._misses = page.misses
        return delivery

    def _prepare_for(self, callback: object) -> None:
        if not callable(callback):
            raise TypeError("on_delivery must be callable, with (error, report).")
        if len(self._stream.callbacks) > _MANY_CALLBACKS:
            self._handle.check_process()
            self._stream.callbacks.run(wait_for_others=False)

    def _await_room(self, attempt: Callable[[int], int], timeout: float | None) -> int:
        self._handle.check_process()
        deadline = Deadline(timeout)
        self._back_pressure += 1
        if self._turn.acquire(timeout=min(deadline.remaining(), threading.TIMEOUT_MAX)):
            try:
                self._turn_taken = True
                while True:
                    if number := attempt(deadline.next_call_ms()):
                        return number
                    if deadline.has_passed():
                        break
            finally:
                self._turn_taken = False
                self._turn.release()
        raise BufferFullError(
            "There is no room until earlier records have settled. Send it again then."
        )

    def poll(self, timeout: float | None = 0) -> int:
        """Runs the callbacks that are due, and returns how many. Clears fileno().

        With a timeout, it first waits for a record to settle. Raises if the sender
        has given up.
        """
        deadline = Deadline(timeout)
        stream = self._stream
        settled = stream.ledger.settled
        while True:
            try:
                stream.collect_and_clear()
            except Error:
                self._handle.check_process()
                stream.callbacks.run(wait_for_others=False)
                raise
            count = stream.callbacks.run(wait_for_others=False)
            if count or stream.ledger.settled > settled or deadline.has_passed():
                return count
            readable = select.poll()
            readable.register(self, select.POLLIN)
            readable.poll(deadline.next_call_ms())

    def flush(self, timeout: float | None = None) -> None:
        """Waits for all records so far, and runs their callbacks.

        Raises DeliveryError if any record since the open was not committed.
        """
        if left := self._stream.flush(Deadline(timeout)):
            raise TimedOutError(
                f"{left} records had not settled after {timeout} s. "
                + self._stream.why_waiting()
            )
        if error := self._stream.delivery_error():
            raise error

    def close(self, timeout: float | None = None) -> None:
        """Flushes, and frees the sender whatever comes of that.

        Raises DeliveryError if any record was not committed. Again, it does nothing.
        """
        self._handle.check_process()
        if self._stream.final_statistics is None:
            self._stream.close(Deadline(timeout))
            if error := self._stream.delivery_error():
                raise error

    def __enter__(self) -> "Sender":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            self._handle.check_process()
        except ClosedError:
            return  # A forked child leaves the block too, but the sender is not its own.
        if kind is None or (isinstance(error, SystemExit) and not error.code):
            self.close()
        else:
            self._stream.close_unattended()

    def register(self, memory: object) -> None:
        """Lets send(copy=False) take any contiguous part of an array or a buffer.

        This is slow, so register a few long-lived arrays. The connector can read all
        of each. The sender keeps it alive until unregister() or close().
        """
        view = in_place(memory)
        address = _native.address(view)
        self._handle.check_process()
        with self._registering:
            if address in self._stream.registered:
                raise InvalidArgumentError("This memory is already registered.")
            self._stream.registered[address] = view
            try:
                self._handle.register(view)
            except Error:
                self._stream.registered.pop(address, None)
                raise

    def unregister(self, memory: object) -> None:
        """Raises while a record in this memory has not settled."""
        view = in_place(memory)
        self._handle.check_process()
        with self._registering:
            self._handle.unregister(view)
            self._stream.registered.pop(_native.address(view), None)

    def fileno(self) -> int:
        """For an event loop. When it is readable, call poll(), and then send again."""
        return self._handle.fileno()

    @property
    def resumed_after(self) -> int:
        """With resume=True, how many records of the input to skip."""
        return self._stream.statistics().resumed_after

    @property
    def outstanding(self) -> int:
        """How many records have yet to settle."""
        self._stream.collect()
        settled = self._stream.ledger.settled
        return self._handle.statistic(LAST_ACCEPTED) - settled

    def statistics(self) -> Statistics:
        """After a close, these are the final counts."""
        # The library counts each of the short calls that make up one wait.
        return dataclasses.replace(
            self._stream.statistics(), back_pressure=self._back_pressure
        )
