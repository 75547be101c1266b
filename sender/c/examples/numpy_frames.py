#!/usr/bin/env python3
"""Sends NumPy frames with zero copy. Usage: numpy_frames.py HOST:PORT [name=value]..."""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

import numpy

FRAMES = 20
BUFFERS = 4

library = ctypes.CDLL("librdmakafka.so.0")
for name, arguments in {
    "open": [c_char_p, c_char_p, POINTER(c_char_p), c_int, POINTER(c_void_p)],
    "register": [c_void_p, c_void_p, c_size_t],
    "send_zero_copy": [c_void_p, c_void_p, c_size_t, c_void_p, c_int, c_void_p],
    "wait": [c_void_p, c_uint64, c_int],
    "flush": [c_void_p, c_int],
    "close": [c_void_p, c_int, c_void_p],
}.items():
    getattr(library, "rdmakafka_" + name).argtypes = arguments
library.rdmakafka_error.restype = c_char_p


def check(code: int) -> None:
    if code != 0:
        raise OSError(code, library.rdmakafka_error().decode())


def send_frames(workers: str, settings: list[str]) -> None:
    # The array must outlive the sender.
    ring = numpy.empty((BUFFERS, 128, 128), dtype="<f4")
    last_record = [c_uint64() for _ in ring]
    texts = (c_char_p * (len(settings) + 1))(*(text.encode() for text in settings))
    sender = c_void_p()
    check(
        library.rdmakafka_open(b"numpy", workers.encode(), texts, 60_000, byref(sender))
    )
    try:
        check(library.rdmakafka_register(sender, ring.ctypes.data, ring.nbytes))
        for number in range(FRAMES):
            frame, record = ring[number % BUFFERS], last_record[number % BUFFERS]
            check(library.rdmakafka_wait(sender, record, 60_000))
            frame.fill(number)
            check(
                library.rdmakafka_send_zero_copy(
                    sender, frame.ctypes.data, frame.nbytes, None, 60_000, byref(record)
                )
            )
        check(library.rdmakafka_flush(sender, 60_000))
    finally:
        library.rdmakafka_close(sender, 0, None)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    send_frames(sys.argv[1], sys.argv[2:])
    print(f"Kafka has {FRAMES} frames.")
