import array
import logging
import select
import threading

import numpy
import pytest
from conftest import frozen_worker, wait_until

import rdmakafka
from rdmakafka import Outcome


def test_values_keys_headers_and_timestamps_arrive(sender, read):
    headers = [("unit", "mV"), ("unit", b"\xff"), ("none", None)]
    sender.send("é", key="left", headers=headers, timestamp=10**12)
    for value in (None, b"", bytearray(), array.array("B", b"ab")):
        sender.send(value, key=b"")
    report = sender.send(memoryview(b"abcd")[::2]).result(60)
    assert (report.number, report.committed) == (6, True)
    first, *rest = read(6)
    assert (first.value, first.key) == ("é".encode(), b"left")
    assert first.headers == [("unit", b"mV"), *headers[1:]]
    assert first.timestamp == 10**12
    assert [message.value for message in rest] == [None, b"", b"", b"ab", b"ac"]
    assert [message.key for message in rest] == [b""] * 4 + [None]


def test_a_record_names_its_topic_and_partition(sender, guarded):
    with guarded.reading(partition=1) as read:
        sender.send(b"there", topic=guarded.topic, partition=1)
        assert read(1)[0].value == b"there"


def test_a_large_frame_needs_no_setting_and_may_change_after_the_send(sender, read):
    frame = numpy.arange(1 << 22, dtype=">u2").reshape(2048, 2048)
    sent = frame.copy()
    with frozen_worker():
        sender.send(frame, headers={"unit": "mV"})
        frame.fill(0)
    (message,) = read(1)
    assert numpy.array_equal(rdmakafka.to_array(message.value, message.headers), sent)
    assert dict(message.headers)["unit"] == b"mV"


def test_a_record_that_cannot_fit_names_the_limit(guarded):
    with guarded.open() as sender:
        with pytest.raises(rdmakafka.RecordTooLargeError, match="up to 1048576 bytes"):
            sender.send(bytes(8 << 20))


def test_zero_copy_reads_the_registered_array_itself(sender, read):
    ring = numpy.zeros((2, 512, 512), "<f4")
    with pytest.raises(rdmakafka.InvalidArgumentError, match=r"Call register\(\)"):
        sender.send(ring[1], copy=False)
    sender.register(ring)
    with pytest.raises(ValueError, match="already"):
        sender.register(ring)
    with pytest.raises(ValueError, match="contiguous"):
        sender.send(ring[1].T, copy=False)
    with frozen_worker():
        delivery = sender.send(ring[1], copy=False)
        ring[1] = 7
        with pytest.raises(rdmakafka.Error, match="has not settled"):
            sender.unregister(ring)
    delivery.result(60)
    sender.unregister(ring)
    (message,) = read(1)
    assert (rdmakafka.to_array(message.value, message.headers) == ring[1]).all()


def test_registered_memory_cannot_move_until_the_close(sender):
    memory = bytearray(100)
    sender.register(memory)
    with pytest.raises(BufferError):
        memory.clear()
    sender.close()
    memory.clear()


@pytest.mark.parametrize(
    "arguments",
    [
        {"key": 1},
        {"headers": {1: b""}},
        {"headers": {"a\0b": b""}},
        {"headers": [("a", b"")] * 1001},
        {"topic": b"bytes"},
        {"partition": -1},
        {"partition": 2**32},
        {"timestamp": 1.5},
        {"on_delivery": "text"},
    ],
)
def test_a_wrong_argument_sends_nothing(sender, arguments):
    with pytest.raises((TypeError, ValueError)):
        sender.send(b"", **arguments)
    assert sender.statistics().last_accepted == 0


def test_thousands_of_unread_reports_keep_their_outcomes(sender):
    topics = [None, "forbidden"] * 1500
    deliveries = [sender.send(b"", topic=topic) for topic in topics]
    with pytest.raises(rdmakafka.DeliveryError, match="1500 records.*allowed.topics"):
        sender.close()
    errors = [delivery.exception() for delivery in deliveries]
    outcomes = [error and error.report.outcome for error in errors]
    assert outcomes == [None, Outcome.REFUSED] * 1500
    with pytest.raises(rdmakafka.DeliveryError, match="Record 2, refused"):
        deliveries[1].result()
    counts = sender.statistics()
    assert (counts.committed, counts.refused, counts.unknown) == (1500, 1500, 0)
    assert (counts.connections, counts.max_record_bytes) == (1, 64 << 20)


def test_callbacks_run_in_order_and_may_raise_send_and_flush(sender, caplog):
    seen = []

    def note(error, report):
        seen.append((report.number, error is None))

    def send_again(error, report):
        sender.send(b"", on_delivery=note)
        sender.poll()
        note(error, report)
        sender.flush()

    sender.send(b"", topic="forbidden", on_delivery=send_again)
    sender.send(b"", on_delivery=note)
    with pytest.raises(rdmakafka.DeliveryError):
        sender.close()
    assert seen == [(1, False), (2, True), (3, True)]
    assert "callback of record 1 raised" in caplog.text


def test_poll_waits_for_a_callback(sender):
    seen = []
    sender.send(b"", on_delivery=lambda error, report: seen.append(error))
    assert (sender.poll(60), seen, sender.poll()) == (1, [None], 0)


def test_an_event_loop_sends_without_blocking(connector):
    with connector.open(memory=4096) as sender:
        sender.fileno()
        with frozen_worker():
            first = sender.send(bytes(3000), timeout=0)
            for timeout in (0, 0.25):
                with pytest.raises(rdmakafka.BufferFullError):
                    sender.send(bytes(3000), timeout=timeout)
            assert (first.done(), sender.outstanding) == (False, 1)
            for wait in (first.result, sender.flush):
                with pytest.raises(TimeoutError, match="had not settled"):
                    wait(0.01)
        first.result(60)
        assert select.select([sender], [], [], 60)[0]
        sender.poll()
        assert not select.select([sender], [], [], 0)[0]
        sender.send(bytes(3000), timeout=0)
        assert sender.statistics().back_pressure == 2


def test_threads_share_a_sender_with_little_room(connector, read):
    seen = []

    def send(name):
        for number in range(500):
            sender.send(str(number), key=name, on_delivery=lambda *_: seen.append(name))
            sender.poll()

    with connector.open(memory=4096) as sender:
        threads = [threading.Thread(target=send, args=[name]) for name in "abcd"]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    messages = read(2000)
    assert len(seen) == 2000
    for key in (b"a", b"b", b"c", b"d"):
        assert [int(m.value) for m in messages if m.key == key] == [*range(500)]


def test_retries_are_logged_while_the_program_does_something_else(connector, caplog):
    caplog.set_level(logging.INFO)
    with connector.open(progress_timeout_ms=200) as sender:
        with frozen_worker():
            sender.send(b"")
            wait_until(lambda: "has trouble" in caplog.text)
        assert connector.workers in caplog.text
        wait_until(lambda: "has recovered" in caplog.text)


def test_a_stream_resumes_and_fences_its_older_sender(connector):
    older = connector.open("resumed", label="run 1")
    older.send(b"")
    older.flush()
    with connector.open("resumed", label="run 1", resume=True) as newer:
        assert newer.resumed_after == 1
        assert newer.send(b"").result(60).number == 2
    with pytest.raises(rdmakafka.FencedError):
        older.poll(60)
    with pytest.raises(rdmakafka.FencedError):
        older.send(b"")
    older.close()
    with pytest.raises(rdmakafka.ResumeError):
        connector.open("resumed", label="run 2", resume=True)


def test_a_failed_open_explains_itself(guarded):
    with pytest.raises(rdmakafka.AccessDeniedError, match="no secret"):
        guarded.open(secret=None)
    with pytest.raises(rdmakafka.InvalidArgumentError, match="memory takes"):
        guarded.open(memory=1)
    with frozen_worker(), pytest.raises(TimeoutError, match="within 250 ms"):
        guarded.open(timeout=0.25)


def test_a_topic_in_the_first_place_is_not_taken_for_the_value(sender):
    with pytest.raises(TypeError):
        sender.send("my-topic", b"payload")
    assert sender.statistics().last_accepted == 0


def test_a_numpy_number_is_no_key_and_a_secret_is_text(sender, connector):
    with pytest.raises(TypeError, match="Serialise a number"):
        sender.send(b"", key=numpy.int64(5))
    with pytest.raises(rdmakafka.InvalidArgumentError, match="secret must be text"):
        connector.open(secret=b"\xff")
