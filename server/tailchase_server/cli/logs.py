"""Logging that neither blocks a tick nor passes on control characters."""

import json
import logging
import queue
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from logging.handlers import QueueHandler, QueueListener

from tailchase_shared.protocol.names import printable
from tailchase_shared.token_bucket import TokenBucket

_QUEUED_RECORDS = 10_000
_ASYNCIO_RECORDS_PER_SECOND = 0.1
_ASYNCIO_RECORD_BURST = 10


class LogFormatter(logging.Formatter):
    """Writes plain lines or JSON. No text in a record can start a line or reach the terminal."""

    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), printable(record.getMessage())
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        lines = [printable(line) for line in trace.splitlines()]
        if self._as_json:
            entry = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps({**entry, "traceback": lines} if lines else entry)
        return "\n    ".join([f"{time} {level:7} {message}", *lines])


class _DroppingHandler(QueueHandler):
    """When whatever reads the log has stopped, new records are lost."""

    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self.queue.put_nowait(record)


@contextmanager
def logging_to_stderr(level: str, *, as_json: bool) -> Iterator[None]:
    records: queue.Queue[logging.LogRecord] = queue.Queue(_QUEUED_RECORDS)
    handler = _DroppingHandler(records)
    handler.setFormatter(LogFormatter(as_json=as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("tailchase_server").setLevel(level.upper())
    # asyncio logs every try at what keeps failing, such as an accept with no file to spare.
    allowance = TokenBucket(_ASYNCIO_RECORDS_PER_SECOND, _ASYNCIO_RECORD_BURST)
    handler.addFilter(lambda record: record.name != "asyncio" or allowance.take())
    writer = QueueListener(records, logging.StreamHandler())
    writer.start()
    try:
        yield
    finally:
        with suppress(queue.Full):
            writer.stop()
