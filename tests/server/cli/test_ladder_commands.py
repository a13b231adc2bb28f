"""`standings` and `ladder`, against a real server."""

import asyncio
import csv
import errno
import json
import socket
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from tailchase_server.cli import ladder as commands
from tailchase_server.cli.arena import app
from tailchase_server.ladder.key import KEY_FILE, KEY_VARIABLE
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.dial_in import WithdrawBot
from tests.ladder import serve, student

pytestmark = pytest.mark.usefixtures("patient_ladder")


@pytest.fixture
def run(net):
    async def command(*arguments, **environment):
        """What it printed, or the error's text."""
        line = [*map(str, arguments), "--server", f"127.0.0.1:{net.server.port}"]
        result = await asyncio.to_thread(CliRunner().invoke, app, line, env=environment)
        return result.stdout if result.exception is None else f"Error: {result.exception}"

    return command


async def test_a_teacher_on_the_servers_machine_needs_no_set_up(net, data_dir, run):
    await serve(net, ladder_key="", ladder_share=10)
    bot = await student(net, "=rude")
    await bot.games(2)
    await bot.send(WithdrawBot())
    by_name = {
        row["name"]: row for row in csv.DictReader((await run("standings", "--csv")).split())
    }
    assert (set(by_name), by_name["greedy"]["mark"]) == ({"'=rude", "greedy"}, "true")
    row = by_name["'=rude"]
    assert int(row["games"]) == sum(int(row[key]) for key in ("wins", "draws", "losses")) >= 2

    assert "Renamed =rude to kind" in await run("ladder", "rename", "=rude", " kind ")
    assert "Entry is closed" in await run("ladder", "close")
    assert "Season 1, entry closed" in await run("standings")
    assert "Entry is open" in await run("ladder", "open")
    assert "Season 2 has begun" in await run("ladder", "new-season")
    assert "Removed kind" in await run("ladder", "remove", "kind")
    old = json.loads(await run("standings", "--json", "--season", 1))
    assert {row["name"] for row in old} == {"kind", "greedy"}
    assert "Restored kind" in await run("ladder", "restore", "kind")
    assert "is free" in await run("ladder", "release", "kind")
    assert await run("ladder", "remove", "who") == "Error: No bot on the ladder is called who."
    assert "Error: There is no season 9" in await run("standings", "--season", 9)


async def test_anyone_else_needs_the_key(net, data_dir, run, tmp_path, monkeypatch):
    await serve(net, ladder_key="", password="class")
    monkeypatch.setenv("TAILCHASE_HOME", str(tmp_path / "student"))
    assert "Error: This server needs a password" in await run("standings")
    monkeypatch.setenv("TAILCHASE_PASSWORD", "class")
    assert "Error: This needs the ladder's key" in await run("ladder", "close")
    assert "not this ladder's key" in await run("ladder", "close", **{KEY_VARIABLE: "class"})
    assert "closed" not in await run("standings")

    file = data_dir / KEY_FILE
    assert "Entry is closed" in await run("ladder", "close", **{KEY_VARIABLE: file.read_text()})
    assert "Entry is open" in await run("ladder", "open", "--key-file", file)
    assert "Entry is closed" in await run("ladder", "close", "--data-dir", data_dir)
    # The key of a server here is not offered to one elsewhere.
    monkeypatch.setattr(commands, "_is_this_machine", lambda address: False)
    assert "needs the ladder's key" in await run("ladder", "open", "--data-dir", data_dir)


def test_at_a_terminal_a_new_season_is_confirmed(monkeypatch):
    given = []
    monkeypatch.setattr(commands.HostFlags, "give", lambda self, action: given.append(action))
    monkeypatch.setattr(
        commands, "sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    )
    for answer, status, orders in (("\n", 1, []), ("y\n", 0, ["season"])):
        result = CliRunner().invoke(app, ["ladder", "new-season"], input=answer)
        assert (result.exit_code, given) == (status, orders)


def test_only_the_machines_own_addresses_are_taken_for_it(monkeypatch):
    assert commands._is_this_machine(parse_address("localhost:1"))

    def not_ours(probe, place):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(socket.socket, "bind", not_ours)
    assert not commands._is_this_machine(parse_address("192.0.2.1"))


async def test_a_server_without_a_ladder_is_named(net, run):
    await net.serve()
    assert "runs no ladder" in await run("standings")
    assert "not both" in await run("standings", "--csv", "--json")
