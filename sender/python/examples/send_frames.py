#!/usr/bin/env python3
"""Sends detector frames of 8 MiB. Usage: send_frames.py HOST:PORT [fabric]"""

import sys
import zlib

import numpy

import rdmakafka

FRAMES = 10


def send_frames(workers: str, fabric: bool) -> None:
    noise = numpy.random.default_rng()
    with rdmakafka.Sender(
        "camera-7", workers, transport="fabric" if fabric else "verbs"
    ) as sender:
        for _ in range(FRAMES):
            frame = noise.integers(4096, size=(2048, 2048), dtype=numpy.uint16)
            checksum = str(zlib.crc32(frame.data))
            sender.send(frame, key="camera-7", headers={"crc32": checksum})
    print(f"Kafka has {FRAMES} frames.")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["fabric"]):
        sys.exit(__doc__)
    send_frames(sys.argv[1], fabric=len(sys.argv) > 2)
