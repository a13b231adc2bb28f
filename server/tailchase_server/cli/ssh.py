"""The ssh gateway's process.

The server runs it as a child and sends one `Start`. It answers, and then serves until its input
closes, so it cannot outlive the server.
"""

import asyncio
import warnings
from collections.abc import Iterator

from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.ssh.messages import Failed, Start, Started
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Parent


async def _serve(order: Start, parent: Parent, messages: Iterator[Start]) -> None:
    # asyncssh names old algorithms as it loads, and cryptography would warn of each in the log.
    warnings.filterwarnings("ignore", module="asyncssh")
    from tailchase_server.ssh.gateway import Gateway

    async with Gateway(order).listening() as port:
        parent.send(Started(port))
        await asyncio.to_thread(next, messages, None)


def main() -> None:
    parent = Parent()
    messages = parent.messages(Start)
    if (order := next(messages, None)) is not None:
        try:
            with logging_to_stderr(order.rules.log_level, as_json=order.rules.log_json):
                asyncio.run(_serve(order, parent, messages))
        except TailchaseError as error:
            parent.send(Failed(str(error)))


if __name__ == "__main__":
    main()
