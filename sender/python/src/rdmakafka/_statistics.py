"""A sender's counts."""

from dataclasses import dataclass

# Their places in the C library's enum rdmakafka_statistic, which the fields follow.
RESUMED_AFTER = 0
LAST_ACCEPTED = 2
LAST_SETTLED = 3
MAX_RECORD_BYTES = 11


@dataclass(frozen=True)
class Statistics:
    resumed_after: int
    """How many records of the input to skip."""
    resume_doubt: int
    """The last of those that may be missing from Kafka, or 0."""
    last_accepted: int
    last_settled: int
    committed: int
    dropped: int
    refused: int
    unknown: int
    resent: int
    """Records sent again after a break."""
    connections: int
    """Times that a task let the sender in."""
    back_pressure: int
    """Sends that found no room at once."""
    max_record_bytes: int
    """The connector refuses a record above this."""
