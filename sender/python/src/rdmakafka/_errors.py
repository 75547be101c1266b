"""The package's exceptions."""

import errno

from ._reports import DeliveryReport


class Error(Exception):
    """The base of the package's exceptions."""


class InvalidArgumentError(Error, ValueError):
    """An argument or a setting is wrong."""


class RecordTooLargeError(Error, ValueError):
    """The record can never fit."""


class BufferFullError(Error, BufferError):
    """There was no room within the timeout. The record was not taken."""


class TimedOutError(Error, TimeoutError):
    """No task let the sender in, or records did not settle, within the timeout."""


class ClosedError(Error):
    """The sender is closed, or belongs to the parent process."""


class UnreachableError(Error):
    """The sender has given up: no worker let it in within retry_timeout_ms."""


class AccessDeniedError(Error):
    """The sender has given up: the connector's allow-list or secret keeps it out."""


class FencedError(Error):
    """The sender has given up: a newer one has taken the stream."""


class ResumeError(Error):
    """The stream cannot be resumed with this label."""


class DeliveryError(Error):
    """Records are not known to be in Kafka. `report` is that of the first."""

    def __init__(self, message: str, report: DeliveryReport) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


_CLASSES: dict[int, type[Error]] = {
    errno.EINVAL: InvalidArgumentError,
    errno.EMSGSIZE: RecordTooLargeError,
    errno.ETIMEDOUT: TimedOutError,
    errno.EBADF: ClosedError,
    errno.EHOSTUNREACH: UnreachableError,
    errno.EACCES: AccessDeniedError,
    errno.ESTALE: FencedError,
    errno.ENOENT: ResumeError,
}


def error_for(code: int, text: str) -> Error:
    """The extension calls this with the C library's errno value and explanation."""
    return _CLASSES.get(code, Error)(text.replace("rdmakafka_register", "register"))


def error_of(report: DeliveryReport) -> DeliveryError | None:
    if report.committed:
        return None
    outcome = report.outcome.name.lower()
    return DeliveryError(f"Record {report.number}, {outcome}: {report.reason}", report)
