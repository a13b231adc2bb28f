"""Scores and sites, from the real client."""

import csv
import io
import json
import re
import subprocess
import sys

import pytest

from tailchase_client.cli.score_export import print_csv, print_json
from tailchase_client.drawing.score_text import SECTIONS, Styles
from tailchase_client.tui.app import TailchaseApp
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_client.tui.screens.scores import ScoresScreen
from tailchase_server.scores.counting import LOCAL_IDENTITY
from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.standings import read_scores
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.rooms import RoomOptions
from tailchase_shared.protocol.scores import Category, PastMatch
from tests.screens import connector, preferring
from tests.stores import (
    FEAST,
    Node,
    bot,
    free_port,
    new_postgres_database,
    on_postgres,
    person,
    result,
)
from tests.wire import ENDLESS, until

DUEL = RoomOptions(ENDLESS, people=2, speed=10)


def shown(app):
    strips = app.screen._compositor.render_strips()
    return " ".join(" ".join(strip.text for strip in strips).replace("│", " ").split())


@pytest.fixture
def played(data_dir):
    database = Database(data_dir / "scores.db")
    for name in ("=1+1", "[/]蛇"):
        winner = person(name, identity=LOCAL_IDENTITY, wins=3, score=7)
        file_result(database, result(winner, bot("easy", 2)))
    return read_scores(database, "=1+1", LOCAL_IDENTITY)


def test_the_command_prints_local_scores(played):
    start = "from tailchase_client.cli import main; main()"
    command = [sys.executable, "-c", start, "scores", "--name", "=1+1"]
    printed = " ".join(subprocess.check_output(command, encoding="utf-8").split())
    assert "survival 38x18, speed 8, vs easy 1. =1+1 (you) 7" in printed
    assert "easy 1 0 0 normal 0 0 0" in printed
    assert re.search(r"\[/\]蛇 \[rating \+\d+\] beat easy \(bot\), 3-0", printed)


def test_names_stay_text_in_csv_and_exact_in_json(played, capsys):
    print_csv(played)
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert {row["name"] for row in rows if row["bot"] != "True"} == {"'=1+1", "[/]蛇"}
    assert {row["section"] for row in rows} == {"high_score", "record", "rating", "recent"}
    assert int(rows[-2]["rating_change"]) > 0
    print_json(played)
    printed = json.loads(capsys.readouterr().out)
    assert [one["name"] for one in printed["high_scores"][0]["scores"]] == ["=1+1", "[/]蛇"]
    assert printed["records"][0] == {"bot": "easy", "wins": 1, "losses": 0, "draws": 0}
    assert printed["recent"][0]["counted"] is True


def test_impossible_scores_from_a_server_are_still_shown(capsys):
    scores = m.Scores(recent=(PastMatch(2**63, Category("", -1, 0, 0), ()),))
    assert next(SECTIONS["Recent matches"](scores, Styles(), 80)).plain.startswith(" ?")
    print_json(scores)
    assert json.loads(capsys.readouterr().out)["recent"][0]["at"] is None


async def test_a_personal_best_is_announced_and_reaches_the_lobbys_scores(net, data_dir):
    server = await net.serve(store=True)
    store = preferring(name="[/]ada")
    async with connector(store).session(parse_address(f"127.0.0.1:{server.port}")) as session:
        app = TailchaseApp(store, lambda: LobbyScreen(session))
        async with app.run_test(size=(80, 24)) as pilot:
            room = await session.enter([m.Create(RoomOptions(FEAST, speed=60))])
            await app.push_screen(RoomScreen(session, room))
            await until(lambda: "saved" in shown(app))
            assert f"New personal best: {room.board.snakes[0].score} food · result saved" in shown(
                app
            )
            await pilot.press("escape", "s")
            await until(lambda: isinstance(app.screen, ScoresScreen) and "(you)" in shown(app))
            assert "survival 8x8, speed 60, food 100 1. [/]ada (you)" in shown(app)
            await pilot.press("left")
            await until(lambda: "[/]ada ate" in shown(app))


async def test_a_site_keeps_a_players_identity_and_takes_them_in_when_a_node_stops(net, data_dir):
    ports = free_port(), free_port()
    one, two = [
        await net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}")
        for port in ports
    ]
    async with (
        connector().session(parse_address(f"localhost:{ports[0]}")) as first,
        connector().session(parse_address(f"127.0.0.1:{ports[1]}")) as second,
    ):
        room = await second.enter([m.Create(DUEL, stay=True)])
        await first.enter([m.Join(room.code, seats=0)])
        assert first.connection.login.address.port == ports[1]
        assert len({member.identity for member in two.lobby.rooms[0].members.values()}) == 1

        first.leave()
        await until(lambda: len(two.lobby.rooms[0].members) == 1)
        await first.enter([m.Create(DUEL)])
        assert len(one.lobby.rooms) == len(two.lobby.rooms) == 1

        await net.stop(two)
        await until(lambda: second.connection.login.address.port == ports[0])
        await until(lambda: len(one.lobby.rooms) == 2 and not one.lobby.find(room.code).on_hold)
        assert (room.ended, second.room) == (None, room)
        # Its code still ends with the mark of the node that stopped.
        assert (await first.enter([m.Join(room.code)])).code == room.code


async def test_the_players_of_a_killed_node_play_the_round_again_on_another(tmp_path):
    with new_postgres_database() as url:
        async with (
            Node("--database", url, "--data-dir", tmp_path) as other,
            Node("--database", url, "--data-dir", tmp_path) as doomed,
            connector().session(parse_address(doomed.url)) as session,
            connector().session(parse_address(doomed.url)) as unlucky,
        ):
            endless = m.Create(RoomOptions(ENDLESS, speed=10), stay=True)
            room, lost = await session.enter([endless]), await unlucky.enter([endless])
            app = TailchaseApp(preferring(), lambda: RoomScreen(unlucky, lost))
            async with app.run_test(size=(120, 60)):
                saved = "SELECT 1 FROM saved_rooms WHERE match != ''"
                await until(lambda: len(on_postgres(url, saved)) == 2)
                await until(lambda: room.board and room.board.tick > 20)
                await doomed.kill()
                on_postgres(url, f"DELETE FROM saved_rooms WHERE code = '{lost.code}'")
                board = room.board
                await until(lambda: "Reconnecting" in shown(app))
                await until(lambda: isinstance(app.screen, LobbyScreen))
                await until(lambda: "could not be taken up" in shown(app))
            await until(lambda: room.board not in (board, None) and room.is_running)
            assert (room.ended, room.you, room.state.round) == (None, 0, 1)
            assert session.connection.login.address.port == other.port
