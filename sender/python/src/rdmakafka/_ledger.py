"""Remembers each record's outcome for as long as anyone can ask for it. No I/O."""

import bisect
from operator import itemgetter

from ._reports import DeliveryReport, Outcome

PAGE_RECORDS = 1024

# The runs of a page's records that were not committed: first, last, outcome, reason.
Misses = list[tuple[int, int, Outcome, str]]


class Page:
    """A range of records. A delivery keeps only its misses, so old pages are freed."""

    __slots__ = ("last", "misses", "_next")

    def __init__(self, last: int) -> None:
        self.last = last
        self.misses: Misses = []
        self._next: dict[None, Page] = {}

    def find(self, number: int) -> "Page":
        """Returns this page or a later one. Any thread may call it."""
        page = self
        while page.last < number:
            # Of two threads that make the next page, setdefault gives both the same.
            page = page._next.setdefault(None, Page(page.last + PAGE_RECORDS))
        return page


def report_of(number: int, misses: Misses) -> DeliveryReport:
    """Takes a record that has settled, and the misses of its page."""
    index = bisect.bisect_right(misses, number, key=itemgetter(0)) - 1
    if index >= 0 and number <= misses[index][1]:
        return DeliveryReport(number, misses[index][2], misses[index][3])
    return DeliveryReport(number, Outcome.COMMITTED)


class Ledger:
    """One thread at a time may add to it. Any may read it."""

    def __init__(self, resumed_after: int) -> None:
        self.settled = resumed_after
        self.page = Page(resumed_after + PAGE_RECORDS)
        self.missed = 0
        self.first_miss: DeliveryReport | None = None

    def add(self, last: int, outcome: Outcome, reason: str) -> None:
        """Settles the records up to `last`. After Ctrl-C, it can be repeated."""
        while self.settled < last:
            first = self.settled + 1
            page = self.page.find(first)
            end = min(last, page.last)
            if self.settled >= first:
                continue  # A signal handler has come in, and added these.
            self.page = page
            missed = self.missed
            if outcome is not Outcome.COMMITTED:
                page.misses.append((first, end, outcome, reason))
                missed += end - first + 1
                if self.first_miss is None:
                    self.first_miss = DeliveryReport(first, outcome, reason)
            if self.settled < first:
                self.missed, self.settled = missed, end
