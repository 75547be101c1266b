from typing import final

def version() -> str: ...
def address(memory: memoryview, /) -> int: ...
def open(
    stream: str, workers: str, settings: tuple[str, ...], timeout_ms: int, /
) -> Handle: ...
@final
class Handle:
    def send(
        self,
        value: bytes | memoryview | None,
        key: bytes | None,
        headers: tuple[tuple[str, bytes | None], ...] | None,
        timestamp: int | None,
        topic: str | None,
        partition: int | None,
        copy: bool,
        timeout_ms: int,
        /,
    ) -> int:
        """Returns the record's number, or 0 if there was no room."""
    def wait(self, number: int, timeout_ms: int, /) -> None:
        """Returns when the record has settled, or the time is up."""
    def take_report(self, reports: list[tuple[int, int, str]], /) -> bool:
        """Appends (last, outcome, reason), so that Ctrl-C cannot lose it.

        With none waiting, it clears the descriptor and returns False, or raises why
        the sender has given up.
        """
    def register(self, memory: memoryview, /) -> None: ...
    def unregister(self, memory: memoryview, /) -> None: ...
    def statistic(self, which: int, /) -> int: ...
    def trouble(self) -> str: ...
    def fileno(self) -> int: ...
    def check_process(self) -> None:
        """Raises in a forked child."""
    def seal(self) -> None:
        """Refuses further sends, and waits for those under way."""
    def close(self) -> None:
        """Waits for the calls under way, and frees the sender without a flush."""
