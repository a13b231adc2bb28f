"""A session with a server that knows more than the client does."""

from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace
from websockets.asyncio.server import serve

from tailchase_client.net.connection import Status
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.diff import Death, Diff, Outcome
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import known_rules
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.codec import decode_from_client, encode
from tailchase_shared.protocol.reasoning import Explanation, Insight, Layer, LayerKind
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary, SeatView
from tests.boards import make_board
from tests.screens import connector, in_lobby
from tests.wire import until

JOINED = m.Joined("CODE", 1, "token", RoomOptions(people=0))
STATE = m.RoomState(Phase.PLAYING, (SeatView("bot", 0),), owner=2, speed=8, match=1, round=1)
BOARD = m.BoardState(make_board([(3, 3), (2, 3)], food=[(7, 7)]).snapshot())
LISTED = m.Rooms((RoomSummary("CODE", "tron", 9, 9, 8, "voting", ("bot",), 0, 0, 0, False),), 1)
NEW_RULES = replace(JOINED, options=RoomOptions(GameSettings(rules="tron"), people=0))
NEW_CAUSE = m.Ticks(1, (Diff((None,), deaths=(Death(0, 99),)),))
NEW_ENDING = m.Ticks(1, (Diff((Direction.RIGHT,), outcome=Outcome(99)),))


@asynccontextmanager
async def newer_server(*on_join, on_resync=()):
    """Its port, and what it has heard."""
    heard = []
    replies = {
        m.Hello: [m.Welcome(1, "ada", ())],
        m.Browse: [LISTED],
        m.Join: on_join,
        m.Resync: on_resync,
        m.Leave: [m.Left()],
    }

    async def converse(socket):
        async for frame in socket:
            heard.append(message := decode_from_client(frame))
            for reply in (
                [m.Pong(0)] if isinstance(message, m.Ping) else replies.get(type(message), ())
            ):
                await socket.send(encode(reply))

    async with serve(converse, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], heard


def visit(port):
    return connector().session(Address("127.0.0.1", port))


async def test_a_room_with_new_rules_is_listed_and_asks_for_an_upgrade():
    async with newer_server(NEW_RULES, STATE, NEW_CAUSE) as (port, heard), in_lobby(port) as ada:
        await ada.click("CODE")
        await ada.see("Upgrade Tailchase to enter this room. Its rules are 'tron'.")
        await until(lambda: heard.count(m.Browse()) == 2)
        assert "Quick match" in ada.text
        assert ada.session.connection.status is Status.CONNECTED
        assert heard[0].rules == known_rules()
        assert heard.count(m.Leave()) == 1


@pytest.mark.parametrize("ticks", [NEW_CAUSE, NEW_ENDING], ids=["cause", "ending"])
async def test_a_game_that_cannot_be_followed_costs_only_its_room(ticks):
    async with (
        newer_server(JOINED, STATE, BOARD, on_resync=(ticks, ticks)) as (port, heard),
        visit(port) as session,
    ):
        room = await session.enter([m.Join("CODE")])
        room.send(m.Resync())
        assert "Upgrade Tailchase" in await until(lambda: room.ended)
        assert (await session.ask(m.Browse(), m.Rooms)).total == 1
        assert heard.count(m.Leave()) == 1


async def test_the_reason_is_given_when_the_room_ends_as_it_is_entered():
    async with newer_server(JOINED, STATE, BOARD, NEW_CAUSE) as (port, _), visit(port) as session:
        try:
            room = await session.enter([m.Join("CODE")])
            reason = await until(lambda: room.ended)
        except TailchaseError as error:
            reason = str(error)
        assert "Upgrade Tailchase" in reason


async def test_a_new_phase_or_kind_of_layer_is_shown_as_a_plain_one():
    insight = Insight((Layer("heat", "danger", (5,)),))
    reasoning = m.Reasoning(Explanation(0, 0, Direction.RIGHT, "why", (), 1, insight))
    async with (
        newer_server(JOINED, replace(STATE, phase="voting"), BOARD, reasoning) as (port, _),
        visit(port) as session,
    ):
        room = await session.enter([m.Join("CODE")])
        explanation = await until(lambda: room.reasoning(0))
        assert room.state.phase is Phase.PLAYING
        assert explanation.insight.layers == (Layer(LayerKind.AREA, "danger", (5,)),)


@pytest.mark.parametrize("request_name", ["join", None], ids=["named", "first release"])
async def test_only_its_own_refusal_fails_a_request(request_name):
    other = m.Error("not_allowed", "Not the owner.", request="lock")
    own = m.Error("no_room", "No such room.", request=request_name)
    async with newer_server(other, own) as (port, _), visit(port) as session:
        news = []
        session.listen(news.append)
        with pytest.raises(TailchaseError, match="No such room"):
            await session.enter([m.Join("CODE")])
        assert "Not the owner." in news
