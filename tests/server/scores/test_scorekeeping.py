"""Matches over real sockets, and what a server with a store makes of them."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from msgspec.structs import replace

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.scores import counting
from tailchase_server.store.database import Database
from tailchase_server.store.standings import read_scores
from tailchase_shared.process import Child
from tailchase_shared.protocol import local
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.scores import Record
from tests.stores import ADA, BOB, DRAWN, FEAST, Node, free_port, scores
from tests.wire import ENDLESS, PATIENCE, metric, until, workers

pytestmark = pytest.mark.usefixtures("data_dir")


async def rivals(net, **options):
    ada, bob = await net.client("ada", secret=ADA), await net.client("bob", secret=BOB)
    await bob.join(await ada.create(**{"settings": ENDLESS, "people": 2, "speed": 60, **options}))
    return ada, bob


async def playing(net, **options):
    ada, bob = await rivals(net, **options)
    await asyncio.gather(ada.steer(), bob.steer())
    return ada, bob


async def feast(client, **options):
    await client.create(settings=FEAST, speed=60, **options)
    return await client.next(m.Result)


async def test_personal_bests_seeds_and_names(net):
    await net.serve(store=True)
    ada = await net.client("ada", secret=ADA)
    seeded = await feast(ada, seed=1)
    assert (seeded.saved, seeded.best, "seed" in seeded.note) == (True, None, True)
    first = await feast(ada)
    assert first.saved
    assert first.personal_best
    assert first.best == first.score == ada.board.snakes[0].score > 0
    assert (first.code, first.match, first.note) == (ada.joined.code, 1, "")

    second_terminal = await net.client("Ada", secret=ADA)
    assert not (await feast(second_terminal)).personal_best
    impostor = await net.client("ADA", secret=BOB)
    assert "someone else's" in (await impostor.next(m.Notice)).message
    assert "guest" in (await feast(impostor)).note
    assert "no secret" in (await feast(await net.client("cy"))).note
    (table,) = (await scores(ada)).tables
    assert [(one.name, one.you) for one in table.scores] == [("ada", True)]
    assert not any(isinstance(one, m.Notice) for one in ada.heard + second_terminal.heard)


async def best(client):
    await client.send(m.AskBest())
    return await client.next(m.Best)


async def test_a_best_is_that_of_the_askers_own_category(net):
    await net.serve(store=True)
    ada, bob = await net.client("ada", secret=ADA), await net.client("bob", secret=BOB)
    alone = await feast(ada)
    assert await best(ada) == m.Best(alone.code, 1, alone.score)
    await bob.join(alone.code, seats=0)
    assert (await best(bob)).score is None
    impostor = await net.client("ada", secret=BOB)
    await feast(impostor)
    assert (await best(impostor)).score is None

    # The bot that takes the empty seat is a rival like any other.
    duel = await feast(bob, bots=("easy",), rounds=1)
    for player, score in ((ada, None), (bob, duel.score)):
        await player.create(settings=FEAST, speed=60, people=2, substitute="easy")
        await player.phase("waiting")
        await player.send(m.Start())
        await player.until(lambda player=player: player.state.match == 1)
        assert (await best(player)).score == score


async def test_quitting_is_a_loss(net):
    await net.serve(store=True, timing={"between_rounds": 60})
    ada, bob = await playing(net)
    await ada.phase("playing")
    await bob.send(m.Leave())
    await ada.phase("finished")
    assert (await ada.next(m.Result)).rating_change > 0 > (await bob.next(m.Result)).rating_change

    # Both leave between rounds, which closes the room. The first to go has lost.
    ada, bob = await playing(net, settings=DRAWN, speed=5)
    await ada.phase("round_over")
    for client in (ada, bob):
        await client.send(m.Leave())
        await client.next(m.Left)
    assert (await bob.next(m.Result)).rating_change > 0 > (await ada.next(m.Result)).rating_change

    await ada.create(settings=ENDLESS, bots=("easy",))
    await ada.phase("playing")
    await ada.send(m.Leave())
    seen = await scores(ada)
    assert seen.records[0] == Record("easy", losses=1)
    assert [(one.name, one.left) for one in seen.recent[0].players] == [
        ("easy", False),
        ("ada", True),
    ]
    assert len(seen.recent) == 3


async def test_removing_a_rival_and_a_stand_in_gain_nothing(net, monkeypatch):
    monkeypatch.setattr(counting, "STAND_IN_SECONDS", 0.1)
    await net.serve(store=True)
    ada, bob = await playing(net)
    await ada.phase("playing")
    await ada.send(m.Kick(bob.joined.member))
    assert (await ada.next(m.Result)).rating_change < 0 < (await bob.next(m.Result)).rating_change
    assert (ada.state.phase, ada.state.champion, ada.state.seats[0].tally) == ("finished", None, 0)

    ada, bob = await playing(net)
    await ada.phase("playing")
    ada.cut()
    await bob.until(lambda: bob.state.seats[0].stand_in)
    await bob.ticks(12)
    ada = await net.client("ada", secret=ADA, resume=ada.joined.token)
    await bob.send(m.Leave())
    told = await ada.next(m.Result)
    assert (told.rating_change, "stand-in" in told.note) == (0, True)

    await ada.create(2, settings=DRAWN, people=2, speed=60)
    told = await ada.next(m.Result)
    assert (told.saved, told.rating, "two seats" in told.note) == (True, None, True)


@pytest.mark.parametrize("half_open", [False, True])
async def test_a_player_who_was_away_at_the_end_gets_their_result(net, half_open):
    await net.serve(store=True)
    ada, bob = await playing(net)
    await ada.phase("playing")
    (ada.socket.transport.pause_reading if half_open else ada.cut)()
    await bob.send(m.Leave())
    await bob.next(m.Result)
    back = await net.client("ada", secret=ADA, resume=ada.joined.token)
    told = await back.next(m.Result)
    assert (told.code, told.match, told.saved) == (ada.joined.code, 1, True)
    assert told.rating_change > 0


@pytest.mark.parametrize("practice", [False, True])
async def test_your_own_bot_is_not_rated_but_a_hosts_is(net, tmp_path, practice):
    (tmp_path / "mine.py").write_text("def move(board, me): return me.heading")
    await net.serve(store=True, practice=practice, bot=(f"mine={tmp_path / 'mine.py'}",))
    ada = await net.client("ada", secret=ADA)
    await ada.create(settings=ENDLESS, bots=("mine",))
    await ada.steer()
    await ada.phase("playing")
    await ada.send(m.Leave())
    told = await ada.next(m.Result)
    assert (told.saved, told.rating is None, "your own" in told.note) == (True, practice, practice)


async def test_a_match_that_ends_in_a_drain_gives_its_result_before_the_server_stops(net):
    server = await net.serve(store=True)
    ada, bob = await rivals(net)
    await ada.phase("playing")
    await asyncio.gather(server.drain(), bob.send(m.Leave()))
    await net.stop(server)
    assert (await ada.next(m.Result)).saved


async def test_an_early_exit_and_a_shutdown_store_nothing(net):
    server = await net.serve(store=True, timing={"first_countdown": 0.3})
    ada, bob = await rivals(net)
    await bob.phase("countdown")
    await bob.send(m.Leave())
    await ada.phase("finished")
    await bob.create(settings=ENDLESS, bots=("easy",))
    await bob.phase("playing")
    await server.lobby.close()
    assert (await scores(ada)).recent == ()


async def test_results_wait_for_a_damaged_database_and_outlive_the_stores_process(net, data_dir):
    file, others = data_dir / "scores.db", set(psutil.Process().children())
    sound = file.read_bytes()
    file.write_text("not a database" * 20)
    await net.serve(store=True, practice=True)
    ada = await net.client("ada")
    assert f"{file} is damaged" in (await ada.next(m.Notice)).message
    assert f"{file} is damaged" in (await scores(ada)).problem
    (store,) = set(psutil.Process().children()) - others
    store.kill()
    told = await feast(ada)
    assert (told.saved, "once the database is back" in told.note) == (True, True)
    file.write_bytes(sound)
    assert (await scores(ada)).tables[0].scores[0].score == told.score

    await ada.create(settings=ENDLESS, bots=("easy",), speed=30)
    await ada.send(m.Explain((1,)))
    await ada.next(m.Reasoning)
    await ada.send(m.Leave())
    assert "overlay" in (await ada.next(m.Result)).note
    assert (await scores(ada)).records[0] == Record("easy")


async def test_ticks_go_on_while_the_database_is_locked(net, data_dir):
    await net.serve(store=True)
    ada, _ = await rivals(net)
    cy = await net.client("cy", secret=b"cy" * 8)
    with closing(sqlite3.connect(data_dir / "server.db", timeout=PATIENCE)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        await cy.create(settings=FEAST, speed=60)
        await until(lambda: list(data_dir.glob("server.waiting/*.json")))
        await ada.ticks(10)
        assert not any(isinstance(one, m.Result) and one.best for one in cy.heard)
    assert (await scores(cy)).tables[0].scores[0].you


async def test_a_best_waits_for_nobody_elses_result(net, data_dir):
    await net.serve(store=True)
    ada, cy = await net.client("ada", secret=ADA), await net.client("cy", secret=b"cy" * 8)
    alone = await feast(ada)
    with closing(sqlite3.connect(data_dir / "server.db", timeout=PATIENCE)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        await cy.create(settings=FEAST, speed=60)
        await cy.phase("finished")
        assert (await best(ada)).score == alone.score
        await cy.settle()
        assert not any(isinstance(one, m.Result) for one in cy.heard)


async def test_a_saved_result_survives_kill_9(net):
    async with Node(public=False) as node:
        told = await feast(await net.client("ada", node.port, secret=ADA))
        helpers = psutil.Process(node.process.pid).children()
        for process in helpers:
            process.kill()
    assert told.saved
    await net.serve(store=True)
    seen = await scores(await net.client("ada", secret=ADA))
    assert [(one.score, one.you) for one in seen.tables[0].scores] == [(told.score, True)]


async def test_two_local_games_share_a_new_database_and_exiting_loses(net, data_dir):
    file = data_dir / "scores.db"
    file.unlink()

    async def play_then_exit():
        server = await Child.start(local.SERVER_MODULE, local.Answer)
        server.send(local.Start("", (), timeout_ms=500))
        ada = await net.client("ada", (await server.receive()).port)
        await ada.create(settings=ENDLESS, bots=("easy",))
        assert (await scores(ada)).problem is None
        await ada.phase("playing")
        helpers = psutil.Process(server.pid).children()
        assert await server.stop(PATIENCE) == 0
        await until(lambda: not any(helper.is_running() for helper in helpers))

    await asyncio.gather(play_then_exit(), play_then_exit())
    seen = read_scores(Database(file), "ada", counting.LOCAL_IDENTITY)
    assert seen.records[0] == Record("easy", losses=2)


def test_a_host_hears_what_is_wrong_and_never_the_password():
    url = f"postgresql://ada:hunter2@127.0.0.1:{free_port()}/snakes"
    start = "from tailchase_server.cli.server import main; main()"
    ran = subprocess.run(
        [sys.executable, "-c", start, "--port", "0", "--database", url, "--log-level", "debug"],
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 1
    assert ran.stderr.startswith("Error: Cannot use the database postgresql://127.0.0.1:")
    assert "hunter2" not in ran.stdout + ran.stderr


def test_the_servers_own_process_loads_no_database_library():
    check = (
        "import sys, tailchase_server.cli.hosting, tailchase_server.cli.local;"
        "sys.exit(sorted({'sqlalchemy', 'alembic', 'openskill'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("way", [m.Ready(), m.Start()])
async def test_nobody_is_rated_in_a_rematch_that_they_did_not_accept(net, way):
    await net.serve(store=True)
    ada, bob = await playing(net, settings=DRAWN, speed=5)
    assert None not in [(await one.next(m.Result)).rating for one in (ada, bob)]
    await ada.send(way)
    await ada.steer(2)
    told = await bob.next(m.Result)
    assert (told.match, told.saved, told.rating) == (2, True, None)
    assert "not accepted" in told.note
    told = await ada.next(m.Result)
    assert (told.rating, told.note) == (None, "Not rated: bob did not take part.")


async def test_a_match_in_which_you_never_steered_is_listed_but_not_rated(net):
    await net.serve(store=True)
    ada, bob = await rivals(net)
    await ada.steer()
    await ada.phase("playing")
    await ada.send(m.Leave())
    told = await bob.next(m.Result)
    assert (told.saved, told.rating, told.note) == (True, None, "Not rated: you never steered.")
    assert len((await scores(bob)).recent) == 1


async def test_watching_bots_think_changes_nothing_for_them(net, tmp_path):
    (tmp_path / "mine.py").write_text("def move(board, me): return me.heading")
    await net.serve(store=True, bot=(f"mine={tmp_path / 'mine.py'}",))
    eve = await net.client("eve")
    await eve.create(0, settings=replace(DRAWN, max_ticks=10), people=0, bots=("mine", "easy"))
    await eve.send(m.Explain((0, 1)))
    await eve.next(m.Reasoning)
    await eve.until(lambda: eve.state.match == 2)
    assert "mine" in [one.name for one in (await scores(eve)).ratings]


async def test_players_hear_that_their_bot_is_starved_and_the_match_does_not_count(net):
    await net.serve(store=True)
    ada, before = await net.client("ada", secret=ADA), metric("starved_matches_total")
    await ada.create(settings=ENDLESS, bots=("greedy",), speed=60)
    await ada.steer()
    await ada.ticks(2)
    workers()[0].suspend()
    assert "will not count" in (await ada.next(m.Notice)).message
    await ada.send(m.Leave())
    told = await ada.next(m.Result)
    assert (told.saved, told.rating, "too busy" in told.note) == (True, None, True)
    assert metric("starved_matches_total") == before + 1
    assert metric("bot_budget_seconds_count", bot="greedy") > 0


async def test_a_hosts_bot_with_a_levels_name_keeps_a_rating_of_its_own(net):
    await net.serve(store=True, bot=("Tough=greedy",))
    eve = await net.client("eve")
    await eve.create(0, settings=replace(DRAWN, max_ticks=10), people=0, bots=("tough", "easy"))
    await eve.until(lambda: eve.state and eve.state.match == 2)
    (own,) = [one for one in (await scores(eve)).ratings if one.name == "tough"]
    assert own.matches and own.rating < RATINGS["normal"]


async def test_a_person_with_a_levels_name_is_scored_apart_from_it(net):
    await net.serve(store=True)
    person = await net.client("Tough", secret=ADA)
    await person.create(settings=ENDLESS, bots=("tough",))
    await person.steer()
    await person.ticks(1)
    await person.send(m.Leave())
    told = await person.next(m.Result)
    seen = await scores(person)
    namesakes = {one.bot: one.rating for one in seen.ratings if one.name.lower() == "tough"}
    assert namesakes == {True: RATINGS["tough"], False: told.rating}
    assert [(one.bot, one.losses) for one in seen.records if one.losses] == [("tough", 1)]
