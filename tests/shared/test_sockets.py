import asyncio
import socket
import sys

import pytest

from tailchase_shared.sockets import socket_problem


async def test_a_refusal_is_told_without_asyncios_words():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionRefusedError) as raised:
            await asyncio.open_connection(*deaf.getsockname())
    assert "refused" in socket_problem(raised.value)


def test_a_resolvers_number_is_not_taken_for_the_systems():
    on_macos = socket.gaierror(8, "nodename nor servname provided, or not known")
    assert socket_problem(on_macos) == "unknown host"


def test_windows_own_words_are_kept(monkeypatch):
    refused = OSError(22, "The remote computer refused the network connection.")
    with monkeypatch.context() as simulated:
        simulated.setattr(sys, "platform", "win32")
        words = socket_problem(refused)
    assert words == "the remote computer refused the network connection"
