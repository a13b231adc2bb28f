"""Handing a board to the kernels, and reading their frames back."""

import numpy as np

from tailchase_server.search.hunter.layout import layout_of
from tailchase_server.search.hunter.state import MAX_PLY, NOWHERE, fields, new_state
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor
from tailchase_shared.game.snapshot import MAX_HEALTH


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

    def load(self, board: Board, seats: list[int], choosers: int) -> None:
        layout, record = self.layout, self.record
        self.seats = seats
        record["snake_count"], record["choosers"] = len(seats), choosers
        limit = self.rules.tick_limit(board)
        record["plies_left"] = MAX_PLY + 1 if limit is None else limit - board.tick
        bodies = [self._load_snake(board, index, seat) for index, seat in enumerate(seats)]
        words = slice(layout.words + 1)
        self._frames["open"][0, words] = layout.floor & ~layout.bitboard(*bodies)
        self._frames["food"][0, words] = layout.bitboard(board.food)
        if board.hazards != self._hazards:
            self._load_hazards(board)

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
        self._snakes[0, index] = (
            len(cells) - 1,
            0,
            head,
            NOWHERE,
            snake.length,
            stacked,
            health,
            0,
        )
        return cells

    def _load_hazards(self, board: Board) -> None:
        layout, damage = self.layout, board.settings.hazard_damage
        self._hazards = board.hazards
        layers = np.bincount(np.array(board.hazards, np.intp), minlength=board.grid.area)
        self.record["damage"][layout.spots] = np.clip(
            layers * float(damage), -MAX_HEALTH, MAX_HEALTH
        )
        self.record["hazards"][: layout.words + 1] = layout.bitboard(board.hazards * (damage > 0))
