"""Socket errors in words."""

import os
import socket
import sys


def socket_problem(error: OSError) -> str:
    """A phrase in lower case, such as "connection refused"."""
    if isinstance(error, socket.gaierror):
        return "unknown host"
    # asyncio swaps the system's words for its own, so they are looked up again. That cannot be
    # done on Windows, where `os.strerror` does not know the sockets' numbers.
    if error.errno and sys.platform != "win32":
        return os.strerror(error.errno).lower()
    words = (error.strerror or "the network failed").rstrip(".")
    return words[0].lower() + words[1:]
