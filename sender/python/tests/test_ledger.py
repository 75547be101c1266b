import random
import tracemalloc

from rdmakafka import Outcome
from rdmakafka._ledger import Ledger, report_of


def test_each_record_keeps_its_outcome_across_pages():
    chance = random.Random(1)
    ledger = Ledger(resumed_after=70)
    page, expected = ledger.page, []
    for _ in range(60):
        outcome, first = chance.choice(list(Outcome)), ledger.settled + 1
        last = first + chance.choice([0, 1, 1023, 2500])
        for number in range(first, last + 1):
            page = page.find(number)
            expected.append((number, page.misses, outcome))
        ledger.add(last, outcome, "")
        ledger.add(last, outcome, "")
    assert all(report_of(n, misses).outcome is o for n, misses, o in expected)
    assert ledger.missed == sum(o is not Outcome.COMMITTED for _, _, o in expected)


def test_a_kept_delivery_does_not_keep_later_misses():
    ledger = Ledger(0)
    kept = ledger.page.misses
    tracemalloc.start()
    for number in range(1, 50_000):
        ledger.add(number, Outcome.DROPPED, "")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 1_000_000
    assert report_of(1, kept).outcome is Outcome.DROPPED


def test_a_signal_handler_that_adds_more_is_not_undone(monkeypatch):
    ledger = Ledger(0)

    def interrupted(page, number):
        monkeypatch.undo()
        ledger.add(2, Outcome.REFUSED, "")
        return page

    monkeypatch.setattr(type(ledger.page), "find", interrupted)
    ledger.add(1, Outcome.REFUSED, "")
    assert (ledger.settled, ledger.missed) == (2, 2)
