"""What became of a record."""

import enum
from dataclasses import dataclass


class Outcome(enum.Enum):
    COMMITTED = 0
    """Kafka has it."""
    DROPPED = 1
    """A transform or an error policy dropped it."""
    REFUSED = 2
    """The connector refused it."""
    UNKNOWN = 3
    """Kafka may or may not have it."""


@dataclass(frozen=True, slots=True)
class DeliveryReport:
    number: int
    """The record's place in its stream, from 1."""
    outcome: Outcome
    reason: str = ""

    @property
    def committed(self) -> bool:
        return self.outcome is Outcome.COMMITTED
