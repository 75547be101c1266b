"""Connectors in a real worker, which PythonIT starts and names in TEST_* variables."""

import collections
import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time
import urllib.request
import uuid
from pathlib import Path

import pytest

import rdmakafka

SECRET = "a secret that is long enough"

Message = collections.namedtuple("Message", "value key headers timestamp")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def call_connect(method, path, body=None):
    request = urllib.request.Request(
        f"{os.environ['TEST_CONNECT']}/connectors/{path}",
        body and json.dumps(body).encode(),
        {"Content-Type": "application/json"},
        method=method,
    )
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


class Connector:
    def __init__(self, port, topic, changes, **settings):
        self.topic, self.workers, self.settings = topic, f"127.0.0.1:{port}", settings
        config = json.loads(Path(os.environ["TEST_CONFIG"]).read_text())["config"]
        config |= {
            "topic": topic,
            "rdma.transport": "fabric",
            "rdma.listen.address": "127.0.0.1",
            "rdma.listen.port": str(port),
        }
        call_connect("PUT", f"{topic}/config", config | changes)
        with self.open() as sender:
            sender.send(b"This creates the topic.")

    def open(self, stream=None, **settings):
        return rdmakafka.Sender(
            stream or uuid.uuid4().hex,
            [self.workers],
            transport="fabric",
            **self.settings | settings,
        )

    @contextlib.contextmanager
    def reading(self, partition=0):
        """Gives a function that returns so many of the records that come from now on."""
        script = Path(__file__).with_name("consumer.py")
        command = ["/usr/bin/python3", script, self.topic, str(partition)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe) as consumer:

            def read(count):
                consumer.stdin.write(b"%d\n" % count)
                consumer.stdin.flush()
                return [Message(*fields) for fields in pickle.load(consumer.stdout)]

            pickle.load(consumer.stdout)
            yield read


@pytest.fixture(scope="session")
def guarded():
    """It has a secret, two partitions, and the default limit on a record."""
    changes = {
        "rdma.secret": SECRET,
        "rdma.max.record.bytes": "1048576",
        "topic.creation.default.partitions": "2",
    }
    port = int(os.environ["TEST_PORT"]) + 1
    connector = Connector(port, uuid.uuid4().hex, changes, secret=SECRET)
    yield connector
    call_connect("DELETE", connector.topic)


@pytest.fixture(scope="session")
def connector(guarded):
    changes = {"rdma.allowed.topics": guarded.topic, "rdma.allowed.partitions": "2"}
    connector = Connector(int(os.environ["TEST_PORT"]), uuid.uuid4().hex, changes)
    yield connector
    call_connect("DELETE", connector.topic)


@pytest.fixture
def sender(connector):
    sender = connector.open()
    yield sender
    with contextlib.suppress(rdmakafka.DeliveryError):
        sender.close(0)


@pytest.fixture
def read(connector):
    with connector.reading() as read:
        yield read


@contextlib.contextmanager
def frozen_worker():
    """Nothing settles meanwhile."""
    pid = int(os.environ["TEST_WORKER_PID"])

    def is_stopped(thread):
        with contextlib.suppress(OSError):
            return (thread / "stat").read_text().rpartition(") ")[2][0] == "T"
        return True

    os.kill(pid, signal.SIGSTOP)
    try:
        wait_until(lambda: all(map(is_stopped, Path(f"/proc/{pid}/task").iterdir())))
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@pytest.fixture
def run(connector):
    """Runs a program of its own, in which connect() opens a sender."""

    def run(code):
        start = (
            "import os, sys, rdmakafka\n"
            "def connect(): return rdmakafka.Sender("
            f"os.urandom(8).hex(), {connector.workers!r}, transport='fabric')\n"
        )
        return subprocess.run(
            [sys.executable, "-c", start + textwrap.dedent(code)],
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
