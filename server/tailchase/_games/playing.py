"""Playing a game in the caller's process."""

import io
import os
from collections.abc import Sequence
from time import perf_counter

from tailchase._api.values import whole_number
from tailchase._games.errors import as_value_error
from tailchase._games.game import Game
from tailchase._games.players import DEFAULT_SECONDS, Bot, Player, PythonPlayer, seat_player
from tailchase._games.settings import DEFAULTS, game_settings
from tailchase_server.arena.record import Recorder
from tailchase_shared.formats.replay import Replay, ReplayWriter
from tailchase_shared.game import game as engine
from tailchase_shared.game.board import Board
from tailchase_shared.game.settings import MAX_SEED, check_range
from tailchase_shared.protocol.reasoning import Explanation


def play(
    *bots: Bot,
    seed: int = 0,
    rules: str = DEFAULTS.rules,
    size: tuple[int, int] | None = None,
    wrap: bool = False,
    map: str | os.PathLike[str] | None = None,
    start_length: int = DEFAULTS.start_length,
    food: int = DEFAULTS.food,
    max_ticks: int = DEFAULTS.max_ticks,
    seconds: float = DEFAULT_SECONDS,
) -> Game:
    """Play one game to its end on this thread, as `tailchase-arena run` would on the same seed.

    Each bot is a `move` function, a built-in bot's name or a file's path, and they are seated in
    order. A bot's exception comes straight through. `seconds` is what `board.seconds` says, but no
    clock runs, so a debugger may take its time.
    """
    settings = game_settings(
        len(bots),
        rules=rules,
        size=size,
        wrap=wrap,
        map=map,
        start_length=start_length,
        food=food,
        max_ticks=max_ticks,
    )
    seed = whole_number("The seed", seed)
    with as_value_error():
        check_range("The seed", seed, 0, MAX_SEED)
        game = engine.Game(settings, len(bots), seed)
    players = [seat_player(bot, game, seat, seconds) for seat, bot in enumerate(bots)]
    return Game(_record(game, players), 0, 0, seconds)


def _record(game: engine.Game, players: Sequence[Player]) -> Replay:
    board, file = game.board, io.BytesIO()
    writer = ReplayWriter(file)
    recorder = Recorder(writer, [player.name for player in players], game.seed)
    recorder.start(board)
    while board.outcome is None:
        decided = {seat: _decide(players[seat], board, seat) for seat in board.living()}
        moves = [decided[seat].move if seat in decided else None for seat in range(len(players))]
        # A built-in bot's paths would be most of the replay.
        own = [one for one in decided.values() if isinstance(players[one.seat], PythonPlayer)]
        recorder.tick(board, game.advance(moves), own)
    writer.finish()
    return Replay(file.getvalue())


def _decide(player: Player, board: Board, seat: int) -> Explanation:
    began = perf_counter()
    move, reason, path = player.decide(board)
    micros = round((perf_counter() - began) * 1e6)
    return Explanation(seat, board.tick, move, reason, tuple(path), micros)
