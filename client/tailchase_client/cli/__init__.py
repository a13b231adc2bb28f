"""The `tailchase` command, which is the only place where the client's parts are put together."""

import gc
import signal


def main() -> None:
    # Until the interface is up there is nothing to clean up, so Ctrl+C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Collecting garbage during imports only slows the start. `run_app` turns it on again.
    gc.disable()
    from tailchase_client.cli.commands import command
    from tailchase_shared.cli.flags import run_command

    run_command(command)
