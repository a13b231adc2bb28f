"""The session host: the process that runs the client for each ssh login to a server.

The server's ssh gateway runs it as a child. It loads the client once, and forks for each session.
Sessions thus share most of their memory, and none can hold up another.
"""

import asyncio
import gc
import os
import resource
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from tailchase_client.cli.ssh_session import play
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Parent
from tailchase_shared.protocol.ssh import OpenSession, SessionOpened


def main() -> None:
    parent = Parent()
    # The system then reaps the sessions. The gateway sees their ends on their terminals.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # A collection in a session would write to every object, and so copy the memory that it shares.
    gc.collect()
    gc.freeze()
    for order in parent.messages(OpenSession):
        with suppress(OSError):
            _fork(order)
        parent.send(SessionOpened())


def _fork(order: OpenSession) -> None:
    terminal = os.open(order.terminal, os.O_RDWR | os.O_NOCTTY)
    try:
        if os.fork() == 0:
            _run_session(order, terminal)
    finally:
        os.close(terminal)


def _run_session(order: OpenSession, terminal: int) -> NoReturn:
    try:
        with os.fdopen(os.dup(sys.stderr.fileno()), "w") as log:
            try:
                _take_over(terminal, order.variables)
                asyncio.run(play(order))
            except TailchaseError as error:
                print(error, flush=True)
            except (Exception, SystemExit):
                traceback.print_exc(file=log)
                print("Tailchase has failed. Please tell the server's host.", flush=True)
    finally:
        # Whatever has happened, a session never returns to the session host's loop.
        os._exit(0)


def _take_over(terminal: int, variables: dict[str, str]) -> None:
    """Become the terminal's program, which its closing ends."""
    try:
        os.login_tty(terminal)
    except OSError:
        # The player has gone already.
        os._exit(0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Ctrl+\ must leave no core file on the host.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ.update(variables)
    # Textual draws on the original stream. On this one it would print the host's source files.
    sys.stdout, sys.stderr = sys.__stdout__, open(os.devnull, "w")  # noqa: PTH123, SIM115


if __name__ == "__main__":
    main()
