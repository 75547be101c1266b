"""The delivery callbacks that have yet to run."""

import heapq
import logging
import threading
from collections.abc import Callable

from ._errors import DeliveryError, error_of
from ._ledger import Ledger, Misses, report_of
from ._reports import DeliveryReport

DeliveryCallback = Callable[[DeliveryError | None, DeliveryReport], object]

_log = logging.getLogger("rdmakafka")


class Callbacks:
    """Runs them one at a time, in the order of their records."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: list[tuple[int, Misses, DeliveryCallback]] = []
        self._lock = threading.RLock()
        self._running = False

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, number: int, misses: Misses, callback: DeliveryCallback) -> None:
        heapq.heappush(self._waiting, (number, misses, callback))

    def are_due(self) -> bool:
        return any(first[0] <= self._ledger.settled for first in self._waiting[:1])

    def run(self, wait_for_others: bool) -> int:
        """Returns how many ran. Within a callback, it leaves them to the outer call."""
        if not self._lock.acquire(wait_for_others):
            return 0
        nested = self._running
        count = 0
        try:
            self._running = True
            while not nested and self.are_due():
                number, misses, callback = heapq.heappop(self._waiting)
                report = report_of(number, misses)
                count += 1
                try:
                    callback(error_of(report), report)
                except Exception:
                    _log.exception("The delivery callback of record %d raised.", number)
        finally:
            self._running = nested
            self._lock.release()
        return count
