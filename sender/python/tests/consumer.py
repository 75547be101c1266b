"""Reads Kafka for the tests, under Debian's Python, since theirs may have no client.

Usage: consumer.py TOPIC PARTITION. It first pickles None, once it is at the end. Then
it answers each line, a count, with so many messages.
"""

import os
import pickle
import sys

import confluent_kafka


def answer(reply):
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.flush()


consumer = confluent_kafka.Consumer(
    {
        "bootstrap.servers": os.environ["TEST_BROKER"],
        "group.id": "unused",
        "enable.auto.commit": False,
        "fetch.wait.max.ms": 10,
    }
)
place = confluent_kafka.TopicPartition(sys.argv[1], int(sys.argv[2]))
place.offset = consumer.get_watermark_offsets(place, 60)[1]
consumer.assign([place])
answer(None)
for line in sys.stdin:
    messages = consumer.consume(int(line), 60)
    assert [message.error() for message in messages] == [None] * int(line)
    answer([(m.value(), m.key(), m.headers(), m.timestamp()[1]) for m in messages])
