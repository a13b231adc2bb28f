"""Living within the system's limit on open files, of which each connection takes one."""

import logging
import sys
from contextlib import suppress

log = logging.getLogger(__name__)

# For pipes to child processes, results, URL bots and imports. Under a low limit, it is half.
_RESERVED_FILES = 256
# The other sockets are for those who are still connecting, resuming or being refused.
_ADMITTED_SHARE = 0.75


def connection_limits(max_connections: int) -> tuple[int, int]:
    """How many clients can be admitted, and how many sockets can be open to clients in all."""
    wanted = 2 * (max_connections + _RESERVED_FILES)
    files = allow_open_files(wanted)
    sockets = files - min(_RESERVED_FILES, files // 2)
    clients = min(max_connections, int(sockets * _ADMITTED_SHARE))
    if clients < max_connections:
        log.warning(
            f"The system allows {files} open files, so the server takes {clients} connections and "
            f"not {max_connections}. Raise the hard limit (ulimit -Hn) to {wanted}."
        )
    return clients, sockets


def allow_open_files(wanted: int) -> int:
    """Raise this process's limit as far as it may, and return how many it can now have open."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
