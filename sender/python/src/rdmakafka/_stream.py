"""An open stream: its reports, its waits, its log lines and its end."""

import atexit
import dataclasses
import logging
import threading
from contextlib import suppress

from . import _native
from ._callbacks import Callbacks
from ._deadline import Deadline
from ._errors import ClosedError, DeliveryError, Error, error_of
from ._ledger import Ledger
from ._reports import Outcome
from ._statistics import LAST_ACCEPTED, LAST_SETTLED, RESUMED_AFTER, Statistics

_WATCH_SECONDS = 0.2
_UNATTENDED_CLOSE_SECONDS = 10

_log = logging.getLogger("rdmakafka")
_open_streams: set["Stream"] = set()


@atexit.register  # after the import of logging, and so it runs before logging ends
def _close_all() -> None:
    for stream in list(_open_streams):
        stream.close_unattended()


class Stream:
    """All that must outlive a Sender that is dropped without a close."""

    def __init__(self, name: str, handle: _native.Handle) -> None:
        self.name = name
        self.handle = handle
        self.ledger = Ledger(handle.statistic(RESUMED_AFTER))
        self.callbacks = Callbacks(self.ledger)
        # By address. A view keeps its memory from being freed or resized.
        self.registered: dict[int, memoryview] = {}
        self.final_statistics: Statistics | None = None
        self._taken: list[tuple[int, int, str]] = []
        # Guards the ledger. A signal handler or the garbage collector may enter again.
        self._lock = threading.RLock()
        self._open = threading.Lock()
        self._open.acquire()
        threading.Thread(target=self._watch, name="rdmakafka", daemon=True).start()
        _open_streams.add(self)

    def collect(self) -> None:
        """Brings the ledger up to date, and leaves the descriptor readable."""
        self.handle.check_process()  # in a child, the lock may be held for ever
        with self._lock, suppress(ClosedError):
            settled = self.handle.statistic(LAST_SETTLED)
            self._enter_taken()
            while self.ledger.settled < settled and self.handle.take_report(
                self._taken
            ):
                self._enter_taken()

    def collect_and_clear(self) -> None:
        """Also clears the descriptor, or raises why the sender has given up."""
        self.handle.check_process()
        with self._lock:
            self._enter_taken()
            while self.handle.take_report(self._taken):
                self._enter_taken()

    def _enter_taken(self) -> None:
        for last, outcome, reason in self._taken:
            self.ledger.add(last, Outcome(outcome), reason)
        self._taken.clear()

    def wait(self, number: int, deadline: Deadline) -> bool:
        """Returns whether the ledger has the record. A close or a failure enters all."""
        self.handle.check_process()
        while self.ledger.settled < number:
            try:
                self.handle.wait(number, deadline.next_call_ms())
            except Error:
                with suppress(Error):
                    self.collect_and_clear()
            self.collect()
            if deadline.has_passed():
                break
        return self.ledger.settled >= number

    def flush(self, deadline: Deadline) -> int:
        """Also waits for what callbacks send. Returns how many have not settled."""
        while True:
            last = self.handle.statistic(LAST_ACCEPTED)
            settled = self.wait(last, deadline)
            ran = self.callbacks.run(wait_for_others=not deadline.has_passed())
            if not settled or not ran or self.final_statistics is not None:
                return max(0, last - self.ledger.settled)
            if deadline.has_passed():
                return self.handle.statistic(LAST_ACCEPTED) - self.ledger.settled

    def why_waiting(self) -> str:
        with suppress(ClosedError):
            if trouble := self.handle.trouble():
                return trouble
        return "Kafka may be slow or away, or the task paused."

    def statistics(self) -> Statistics:
        self.handle.check_process()
        with self._lock:
            count = len(dataclasses.fields(Statistics))
            return self.final_statistics or Statistics(
                *map(self.handle.statistic, range(count))
            )

    def delivery_error(self) -> DeliveryError | None:
        first = self.ledger.first_miss
        if first is None:
            return None
        return DeliveryError(
            f"{self.ledger.missed} records of stream {self.name!r} are not known to be "
            f"in Kafka. The first: {error_of(first)}",
            first,
        )

    def close(self, deadline: Deadline) -> None:
        """Ends the stream even if the wait is interrupted, and then logs any loss."""
        self.handle.check_process()
        try:
            with suppress(ClosedError):
                self.flush(deadline)
                self.handle.seal()
                self.wait(self.handle.statistic(LAST_ACCEPTED), deadline)
        except BaseException:
            self._end()
            self._log_loss()
            self.callbacks.run(wait_for_others=False)
            raise
        self._end()
        self.callbacks.run(wait_for_others=True)

    def close_unattended(self) -> None:
        """For where nobody could catch an exception, or another is on its way."""
        with suppress(ClosedError):
            if self.final_statistics is None:
                self.close(Deadline(_UNATTENDED_CLOSE_SECONDS))
                self._log_loss()

    def _end(self) -> None:
        self.handle.seal()
        with self._lock:
            if self.final_statistics is None:
                with suppress(Error):
                    self.collect_and_clear()
                final = self.statistics()
                reason = f"The sender was closed first. {self.why_waiting()}"
                try:
                    # First, since a caller may reuse a record's memory once it is done.
                    self.handle.close()
                finally:
                    self.ledger.add(final.last_accepted, Outcome.UNKNOWN, reason)
                    unknown = self.ledger.missed - final.dropped - final.refused
                    self.final_statistics = dataclasses.replace(final, unknown=unknown)
                    self._open.release()
        self.registered.clear()
        _open_streams.discard(self)

    def _log_loss(self) -> None:
        if error := self.delivery_error():
            _log.error("%s", error)

    def _watch(self) -> None:
        """Keeps the library's queue of reports short, and logs why it retries."""
        logged = ""
        with suppress(ClosedError):
            while not self._open.acquire(timeout=_WATCH_SECONDS):
                self.collect()
                trouble = self.handle.trouble()
                if trouble and trouble != logged:
                    _log.warning("Stream %r has trouble. %s", self.name, trouble)
                elif logged and not trouble:
                    _log.info("Stream %r has recovered.", self.name)
                logged = trouble
