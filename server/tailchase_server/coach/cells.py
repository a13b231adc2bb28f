"""Which cells are free, and when the others clear."""

from collections.abc import Iterable

from tailchase_server.bots.safety import obstacles
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell


def free_cells(board: Board, seat: int = 0) -> Bits:
    """The cells with no wall, and no body that can get in this snake's way."""
    return bit_grid(board.grid).playable & ~to_bits(obstacles(board, seat))


def clearing_times(board: Board, seats: Iterable[int]) -> dict[Cell, int]:
    """For each cell under these snakes, the first tick on which a head could enter it."""
    return {
        cell: tick
        for seat in seats
        for tick, cell in enumerate(reversed(board.snakes[seat].body), 1)
    }
