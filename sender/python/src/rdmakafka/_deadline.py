"""Timeouts, cut into calls so short that Ctrl-C and a close are answered promptly."""

import math
import time

from ._errors import InvalidArgumentError

_LONGEST_CALL_SECONDS = 0.1


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        """Takes seconds. None waits for ever, and so does confluent_kafka's -1."""
        if timeout is None or timeout == -1:
            timeout = math.inf
        if not timeout >= 0:
            raise InvalidArgumentError(
                f"A timeout is None, or 0 or more seconds, not {timeout}."
            )
        self._end = time.monotonic() + timeout

    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def has_passed(self) -> bool:
        return self.remaining() == 0

    def next_call_ms(self) -> int:
        return math.ceil(1000 * min(self.remaining(), _LONGEST_CALL_SECONDS))
