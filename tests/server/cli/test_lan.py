"""The server behind "Host a game"."""

import errno
import socket

import pytest

from tailchase_server.cli.lan import free_port
from tailchase_shared.errors import TailchaseError


def test_a_system_that_gives_no_port_is_explained(monkeypatch):
    def refuse(address):
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(socket, "create_server", refuse)
    with pytest.raises(TailchaseError, match="No port could be opened: permission denied"):
        free_port(8765)
