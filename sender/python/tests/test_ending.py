"""Closes, Ctrl-C, forks and exits."""

import contextlib
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import frozen_worker, wait_until

import rdmakafka


def test_leaving_the_block_flushes_and_raises_for_a_refused_record(connector):
    with pytest.raises(rdmakafka.DeliveryError, match="Record 1, refused"):
        with connector.open() as sender:
            sender.send(b"", topic="forbidden")
            last = sender.send(b"")
    assert last.result(0).committed


def test_the_blocks_own_exception_wins_and_the_loss_is_logged(connector, caplog):
    with pytest.raises(KeyError), connector.open() as sender:
        sender.send(b"", topic="forbidden")
        raise KeyError
    assert "1 records of stream" in caplog.text


def test_a_closed_sender_raises(sender):
    sender.close()
    sender.close()
    for use in (sender.flush, sender.poll, sender.fileno):
        with pytest.raises(rdmakafka.ClosedError):
            use()
    for use in (sender.send, sender.register, sender.unregister):
        with pytest.raises(rdmakafka.ClosedError):
            use(b"a")


def test_a_close_ends_the_waits_of_other_threads(connector):
    sender = connector.open(memory=4096)
    with frozen_worker(), ThreadPoolExecutor(4) as threads:
        delivery = sender.send(bytes(3000))
        result = threads.submit(delivery.result)
        poll = threads.submit(sender.poll, None)
        sends = [threads.submit(sender.send, bytes(3000)) for _ in range(2)]
        wait_until(lambda: sender.statistics().back_pressure == 2)
        with pytest.raises(rdmakafka.DeliveryError, match="closed first"):
            sender.close(0)
        assert result.exception(60).report.outcome is rdmakafka.Outcome.UNKNOWN
        for call in (poll, *sends):
            assert isinstance(call.exception(60), rdmakafka.ClosedError)
    assert sender.statistics().unknown == 1


@contextlib.contextmanager
def interrupted():
    """Ctrl-C's handler runs a moment after the block begins."""
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.15)
        yield
    signal.signal(signal.SIGALRM, before)
    assert time.monotonic() - start < 30, "Only the timeout of 60 s ended the wait."


def test_ctrl_c_ends_each_wait(connector, caplog):
    sender = connector.open(memory=4096)
    with frozen_worker():
        delivery = sender.send(bytes(3000))
        with interrupted():
            connector.open(timeout=60)
        with interrupted():
            sender.send(bytes(3000), timeout=60)
        for wait in (delivery.result, sender.poll, sender.flush, sender.close):
            with interrupted():
                wait(60)
    assert "1 records of stream" in caplog.text
    with pytest.raises(rdmakafka.ClosedError):
        sender.send(b"")


@pytest.mark.parametrize(
    "code",
    [
        "sender = connect(); send(sender)",
        "send(connect()); os._exit(0)",
        """
import multiprocessing
def work():
    global sender
    sender = connect()
    send(sender)
multiprocessing.get_context("fork").Process(target=work).start()
""",
    ],
    ids=["at exit", "when dropped", "in multiprocessing"],
)
def test_a_sender_that_is_never_closed_flushes_and_reports_loss(run, read, code):
    send = "def send(s): s.send(b'', topic='forbidden'); s.send(b'last')\n"
    result = run(send + code)
    assert result.returncode == 0
    assert result.stderr.count("1 records of stream") == 1
    assert read(1)[0].value == b"last"


def test_a_forked_child_cannot_use_the_sender_but_can_open_its_own(run, read):
    result = run(
        """
        sender = connect()
        delivery = sender.send(b"before")
        delivery.result()
        if os.fork() == 0:
            for use in (
                lambda: sender.send(b""), lambda: sender.register(b"a"), sender.flush,
                sender.poll, sender.fileno, sender.statistics, sender.close, delivery.result,
            ):
                try:
                    use()
                    sys.exit("It did not raise.")
                except rdmakafka.ClosedError as error:
                    assert "parent process" in str(error)
            del sender, delivery, use
            with connect() as own:
                own.send(b"child")
            sys.exit(0)
        assert os.wait()[1] == 0
        sender.send(b"after").result()
        """
    )
    assert result.returncode == 0, result.stderr
    assert [message.value for message in read(3)] == [b"before", b"child", b"after"]


def test_numpy_is_optional(run, read):
    result = run("connect().send(bytearray(b'a')); assert 'numpy' not in sys.modules")
    assert (result.returncode, result.stderr) == (0, "")
    assert read(1)[0].value == b"a"


def test_a_forked_child_may_exit_inside_its_parents_block(run):
    result = run(
        """
        import warnings
        warnings.filterwarnings("ignore", ".*multi-threaded, use of fork")  # From Python 3.12
        with connect():
            if os.fork() == 0:
                sys.exit(0)
            assert os.wait()[1] == 0
        """
    )
    assert (result.returncode, result.stderr) == (0, "")
