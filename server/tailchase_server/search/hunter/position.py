"""Handing a board to the kernels, and reading their frames back."""

import numpy as np

from tailchase_server.search.hunter.alpha_beta import play_principal_variation
from tailchase_server.search.hunter.choices import choose
from tailchase_server.search.hunter.layout import layout_of
from tailchase_server.search.hunter.moves import open_ways
from tailchase_server.search.hunter.state import ME, MY_SIDE, NOWHERE, fields, new_state
from tailchase_server.search.hunter.table import ROOT_KEY, key_after
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor
from tailchase_shared.game.snapshot import MAX_HEALTH

_ENDLESS = 1 << 30


class Position:
    """Owns the kernels' state for one game. `load` copies a board in, and never changes it."""

    def __init__(self, board: Board) -> None:
        self.rules = rule_set(board.settings.rules)
        self.layout = layout_of(board.grid)
        self.state = new_state()
        self.record = fields(self.state)
        # The seat of each of the kernels' snakes.
        self.seats: list[int] = []
        self._frames = self.record["frames"]
        self._snakes = self._frames["snakes"]
        self._hazards: tuple[Cell, ...] = ()
        self.layout.describe(self.state)
        self.record["has_health"] = isinstance(self.rules, Battlesnake)
        self.record["constricts"] = isinstance(self.rules, Constrictor)

    def seats_from(self, board: Board, seat: int) -> list[int]:
        """A seat, then the rivals that can get in its way, nearest first."""
        if not self.rules.solid:
            return [seat]
        head = board.snakes[seat].head
        rivals = [other for other in board.living() if other != seat]
        rivals.sort(key=lambda other: board.grid.distance(head, board.snakes[other].head))
        return [seat, *rivals]

    def load(self, board: Board, seats: list[int]) -> None:
        layout, record = self.layout, self.record
        self.seats = seats
        record["snake_count"], record["reduces"] = len(seats), len(seats) > 1
        self._frames["rivals"][0], self._frames["nearest"][0] = (
            len(seats) - 1,
            ME + (len(seats) > 1),
        )
        limit = self.rules.tick_limit(board)
        record["plies_left"] = _ENDLESS if limit is None else limit - board.tick
        bodies = [self._load_snake(board, index, seat) for index, seat in enumerate(seats)]
        words = slice(layout.words + 1)
        self._frames["open"][0, words] = layout.floor & ~layout.bitboard(*bodies)
        self._frames["food"][0, words] = layout.bitboard(board.food)
        if board.hazards != self._hazards:
            self._load_hazards(board)

    def open_moves(self, board: Board) -> list[Direction]:
        """The moves that the hunter may survive, straight ahead first."""
        seat, ways = self.seats[ME], open_ways(self.state, 0, ME)
        moves = [way for way in DIRECTIONS if ways >> way & 1 and not board.is_reversal(seat, way)]
        return sorted(moves, key=lambda way: way != board.snakes[seat].heading)

    def play_line(self, move: Direction) -> int:
        """Fill the frames with what the last search expects after a move. Returns its plies."""
        choose(self.state, 0, MY_SIDE, int(move))
        return play_principal_variation(self.state, key_after(ROOT_KEY, 0, MY_SIDE, int(move)))

    def heads(self, index: int, plies: int) -> list[Cell]:
        """Where the frames take a snake's head, up to and including a cell it dies on."""
        line = self._snakes[: plies + 1, index]
        moves = zip(line["at"][1:].tolist(), line["length"].tolist(), strict=False)
        return [self.layout.cell_at[spot] for spot, alive in moves if alive and spot != NOWHERE]

    def lengths(self, ply: int) -> list[int]:
        lengths: list[int] = self._snakes["length"][ply, : len(self.seats)].tolist()
        return lengths

    def _load_snake(self, board: Board, index: int, seat: int) -> list[Cell]:
        snake = board.snakes[seat]
        cells = list(dict.fromkeys(snake.body))
        self.record["trails"][index, : len(cells)] = self.layout.spots[cells[::-1]]
        head, stacked = self.layout.spot_of[snake.head], snake.length - len(cells)
        health = snake.health or 0
        ends, moves, meals = (len(cells) - 1, 0), (head, NOWHERE), (0, 0)
        # In the order of `Snake`'s fields: one assignment is much quicker than one for each.
        self._snakes[0, index] = (*ends, *moves, snake.length, stacked, health, *meals, NOWHERE)
        return cells

    def _load_hazards(self, board: Board) -> None:
        layout, damage = self.layout, board.settings.hazard_damage
        self._hazards = board.hazards
        layers = np.bincount(np.array(board.hazards, np.intp), minlength=board.grid.area)
        self.record["damage"][layout.spots] = np.clip(
            layers * float(damage), -MAX_HEALTH, MAX_HEALTH
        )
        self.record["hazards"][: layout.words + 1] = layout.bitboard(board.hazards * (damage > 0))
