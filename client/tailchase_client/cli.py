"""The entry point of `tailchase`: what must happen before anything slow is imported."""

import gc
import signal


def main() -> None:
    # Until the interface is up there is nothing to tidy, so Ctrl+C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports make no garbage, and looking for it would slow the start. `running` turns it on.
    gc.disable()
    from tailchase_client.commands import command
    from tailchase_shared.cli.flags import run_command

    run_command(command)
