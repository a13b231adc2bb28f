"""Reading a server's bot ladder."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tailchase_client.net.session import Session
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.protocol.ladder import (
    AskHistory,
    AskReplay,
    AskStandings,
    GameRecord,
    GameReplay,
    History,
    Standings,
    WatchStandings,
)
from tailchase_shared.protocol.messages import Feature, Message, Reason, RefusedError

Answer = TypeVar("Answer", Standings, History, GameReplay)

RETRY_SECONDS = 1.0


class LadderGame(NamedTuple):
    record: GameRecord
    replay: Replay


def check_ladder(session: Session) -> None:
    """An older server would close the connection on being asked."""
    if Feature.LADDER not in session.connection.welcome.features:
        raise TailchaseError("This server runs no ladder. Its host can start one with --ladder.")


class Ladder:
    """Asks whichever node runs the ladder. Each request raises TailchaseError if it fails, and
    never takes the late answer to an earlier one for its own."""

    def __init__(self, session: Session) -> None:
        self.session = session
        # Why the session's standings are not being kept up to date.
        self.problem: str | None = None

    async def follow(self) -> None:
        """Keep the session's standings up to date until cancelled, across reconnections and a
        move of the ladder to another node. It rests while the player is in a room."""
        session = self.session
        try:
            while True:
                if session.room is not None:
                    self._stop_watching()
                elif not session.has_live_standings:
                    await self._watch()
                await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._stop_watching()
            session.standings = None

    async def standings(self, season: int | None = None) -> Standings:
        def fits(answer: Standings) -> bool:
            present = season is None and answer.ended_at is None
            return present or answer.season == season or answer.problem is not None

        return await self._ask(AskStandings(season), Standings, fits)

    async def history(self, name: str, season: int, before: int | None = None) -> History:
        request = AskHistory(name, season, before)
        return await self._ask(request, History, lambda answer: answer.asked == name)

    async def game(self, number: int | None = None) -> LadderGame:
        """That game, or the featured one."""
        answer = await self._ask(AskReplay(number), GameReplay, lambda one: one.asked == number)
        replay, record = Replay(answer.replay), answer.game
        if record is None or len(record.players) != len(replay.game.info.players):
            raise ReplayError("The replay does not match its game.")
        return LadderGame(record, replay)

    async def _watch(self) -> None:
        try:
            await self._ask(WatchStandings(), Standings, lambda answer: answer.ended_at is None)
        except TailchaseError as error:
            self.problem = str(error)
        else:
            self.problem, self.session.has_live_standings = None, True
        self.session.tell(None)

    def _stop_watching(self) -> None:
        if self.session.has_live_standings:
            self.session.has_live_standings = False
            self.session.connection.send(WatchStandings(watching=False))

    async def _ask(
        self, request: Message, kind: type[Answer], fits: Callable[[Answer], bool]
    ) -> Answer:
        """Someone who pages quickly waits for the server's rate limit, and is not refused."""
        while True:
            check_ladder(self.session)
            try:
                answer = await self.session.ask(request, kind, fits)
            except RefusedError as refusal:
                if refusal.code != Reason.TOO_FAST:
                    raise
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if answer.problem is not None:
                    raise TailchaseError(answer.problem)
                return answer
