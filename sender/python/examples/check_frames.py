#!/usr/bin/env python3
"""Rebuilds and checks what send_frames.py sent. Usage: check_frames.py BROKER TOPIC"""

import sys
import zlib

import confluent_kafka

import rdmakafka

FRAMES = 10


def check_frames(broker: str, topic: str) -> None:
    consumer = confluent_kafka.Consumer(
        {"bootstrap.servers": broker, "group.id": "check", "enable.auto.commit": False}
    )
    start = confluent_kafka.TopicPartition(topic, 0, confluent_kafka.OFFSET_BEGINNING)
    consumer.assign([start])
    checked = 0
    while checked < FRAMES:
        message = consumer.poll(60)
        if message is None or message.error():
            sys.exit(f"Frame {checked} did not come: {message and message.error()}")
        if message.key() == b"camera-7":
            frame = rdmakafka.to_array(message.value(), message.headers())
            if zlib.crc32(frame.data) != int(dict(message.headers())["crc32"]):
                sys.exit(f"Frame {checked} is damaged.")
            print(f"Frame {checked}: {frame.shape} {frame.dtype}, up to {frame.max()}")
            checked += 1
    consumer.close()
    print(f"All {FRAMES} frames are intact.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    check_frames(sys.argv[1], sys.argv[2])
