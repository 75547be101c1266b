"""Sends numbered messages with this package or with confluent_kafka, until Kafka has all.

It prints the elapsed time and the whole process's CPU time, in microseconds, after the
first fifth, which warms it up. Messages of 1 MiB or more are NumPy arrays. NOISE is a
file from the testbed's class Numbered.

Usage: cost.py COUNT NOISE rdmakafka WORKERS [name=value]...
       cost.py COUNT NOISE confluent_kafka TOPIC [name=value]...
"""

import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PERIOD = 251
HEADER = struct.Struct(">IQ")

Send = Callable[[Iterator[object]], None]


def small(noise: bytes, numbers: range) -> Iterator[object]:
    size = len(noise) - PERIOD
    tails = [noise[shift + HEADER.size : shift + size] for shift in range(PERIOD)]
    pack = HEADER.pack
    return (pack(0, number) + tails[number % PERIOD] for number in numbers)


def arrays(noise: bytes, numbers: range) -> Iterator[object]:
    """Each is a view, so that making it costs next to nothing."""
    import numpy

    memory = bytearray(noise)
    for number in numbers:
        shift = number % PERIOD
        HEADER.pack_into(memory, shift, 0, number)
        yield numpy.frombuffer(memory, numpy.uint8, len(noise) - PERIOD, shift)
        memory[shift : shift + HEADER.size] = noise[shift : shift + HEADER.size]


def measure(send_all: Send, count: int, noise: bytes) -> None:
    messages = arrays if len(noise) > 1 << 20 else small
    send_all(messages(noise, range(count // 5)))
    start, cpu = time.monotonic(), time.process_time()
    system = os.times().system
    send_all(messages(noise, range(count // 5, count)))
    print(f"elapsed {(time.monotonic() - start) * 1e6:.0f}.")
    print(f"cpu {(time.process_time() - cpu) * 1e6:.0f}.")
    print(f"system {(os.times().system - system) * 1e6:.0f}.")


def ours(workers: str, settings: dict[str, Any]) -> Send:
    import rdmakafka

    sender = rdmakafka.Sender("bench", workers, **settings)

    def send_all(messages: Iterator[object]) -> None:
        for message in messages:
            sender.send(message)
        sender.flush()

    return send_all


def theirs(topic: str, settings: dict[str, Any]) -> Send:
    import confluent_kafka

    # Their cheapest way: only a failure is reported.
    settings["delivery.report.only.error"] = True
    settings["on_delivery"] = lambda error, _: sys.exit(str(error))
    producer = confluent_kafka.Producer(settings)

    def send_all(messages: Iterator[object]) -> None:
        for message in messages:
            while True:
                try:
                    producer.produce(topic, message)
                    break
                except BufferError:
                    producer.poll(0.005)
        if producer.flush(600):
            sys.exit("The last records were not delivered.")

    return send_all


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    contender = {"rdmakafka": ours, "confluent_kafka": theirs}[sys.argv[3]]
    send = contender(sys.argv[4], dict(text.split("=", 1) for text in sys.argv[5:]))
    measure(send, int(sys.argv[1]), Path(sys.argv[2]).read_bytes())
