"""The `tailchase` command, which is the only place where the client's parts are put together."""

import gc
import os
import signal
from contextlib import suppress


def main() -> None:
    # Until the interface is up there is nothing to clean up, so Ctrl+C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Collecting garbage during imports only slows the start. `run_app` turns it on again.
    gc.disable()
    _trust_the_window()
    from tailchase_client.cli.commands import command
    from tailchase_shared.cli.flags import run_command

    run_command(command)


def _trust_the_window() -> None:
    """Python, Rich and Textual all prefer COLUMNS and LINES, which go stale, to the window's size.
    They stay only where there is no window that knows its size."""
    with suppress(OSError):
        if all(os.get_terminal_size()):
            for name in ("COLUMNS", "LINES"):
                os.environ.pop(name, None)
