"""Everything that one frame shows of a game, whether live or replayed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tailchase_client.model.history import LengthHistory
from tailchase_client.model.playback import Playback
from tailchase_client.model.projection import Projection
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Death
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.names import fit_name
from tailchase_shared.protocol.reasoning import Explanation, Layer
from tailchase_shared.protocol.rooms import SeatView

# How long a dead snake stays in view while the game goes on.
_FALLEN_TICKS = 4


@dataclass
class Scene:
    board: Board
    # At least one for each snake.
    seats: Sequence[SeatView]
    own: Sequence[int] = ()
    wins_needed: int = 1
    # Snakes that are drawn otherwise than the board has them, and the food that they leave.
    projected: Mapping[int, Projection] = field(default_factory=dict)
    food: Collection[Cell] | None = None
    # Dead snakes that are still shown, with their fatal cell.
    fallen: Sequence[Death] = ()
    # Seats whose head flashes because they have just eaten.
    fed: Sequence[int] = ()
    crash: bool = False
    countdown: int | None = None
    # What the countdown writes beside each of `own`.
    pointers: Sequence[str] = ()
    # The seat whose reasoning is shown, and that reasoning if there is any for this tick.
    explained: int | None = None
    explanation: Explanation | None = None
    # Layers that are no bot's reasoning, such as a hint. They are drawn beneath it.
    marks: Sequence[Layer] = ()
    # An earlier run's snake, head first, which is not on the board.
    ghost: Sequence[Cell] = ()
    # Up to four characters to write on a cell, over whatever is there.
    labels: Mapping[Cell, str] = field(default_factory=dict)
    history: LengthHistory = field(default_factory=LengthHistory)

    def snake(self, seat: int) -> Projection:
        """A living snake as it is drawn."""
        snake = self.board.snakes[seat]
        return self.projected.get(seat) or Projection(snake.body, snake.heading)


def replay_scene(playback: Playback) -> Scene:
    """The board that a replay has reached, without anyone's reasoning."""
    board, info = playback.replay.board, playback.replay.game.info
    # A tournament names its bots after files, which can be of any length.
    fitted = tuple(replace(player, name=fit_name(player.name)) for player in info.players)
    players = zip(replace(info, players=fitted).distinct_names, fitted, strict=True)
    seats = [SeatView(name, player.colour) for name, player in players]
    own = [seat for seat in range(len(seats)) if seat == info.own_seat]
    return Scene(board, seats, own, fallen=fallen(board, playback.deaths, board.tick, ()))


def fallen(board: Board, deaths: Sequence[Death], tick: int, own: Sequence[int]) -> list[Death]:
    """Which dead snakes to show, given the latest deaths and their tick."""
    if board.outcome is None:
        return list(deaths) if 0 <= board.tick - tick < _FALLEN_TICKS else []
    if deaths and tick == board.tick:
        return list(deaths)
    return [death for seat in own if (death := board.snakes[seat].death) is not None]
