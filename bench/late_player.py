"""A stand-in for a competent person: every move reaches the board two ticks after it is chosen.

It knows where its own queued moves will take it. It does not know what rivals do meanwhile, or
where new food appears. Seat `LATE_PLAYER` wherever the arena's code takes a bot.
"""

from collections import deque
from itertools import islice

from tailchase_server.bots.base import Bot, Decision
from tailchase_server.bots.catalog import BotKind
from tailchase_server.search.bitboard import bit_grid, to_bits
from tailchase_shared.game.rules import rule_set

DELAY = 2

LATE_PLAYER = BotKind("player", "Reacts two ticks late.", "bench.late_player:LatePlayer")


class LatePlayer(Bot):
    def __init__(self, board, seat, seed):
        super().__init__(board, seat, seed)
        self._bits = bit_grid(board.grid)
        self._queued = deque([board.snakes[seat].heading] * DELAY)

    def decide(self, board, limits):
        self._queued.append(self._choose(board))
        return Decision(self._queued.popleft(), "Chosen two ticks ago")

    def _choose(self, board):
        bits, grid, heading = self._bits, board.grid, self._queued[-1]
        body, food = self._after_queued_moves(board)
        free = bits.playable & ~to_bits(islice(body, max(len(body) - 1, min(len(body), 2))))
        free, likely, possible = self._rivals(board, free, len(body))
        # With no food in sight, the middle is nearest to wherever it appears.
        goals = to_bits(food or [grid.cell(grid.width // 2, grid.height // 2)])
        rings = bits.rings(goals, free)

        def appeal(option):
            move, cell = option
            room = bits.flood(1 << cell, free & ~likely)
            enough = len(body) if room >> body[-1] & 1 else min(room.bit_count(), len(body))
            steps = next((n for n, ring in enumerate(rings) if ring >> cell & 1), grid.area)
            return not likely >> cell & 1, enough, not possible >> cell & 1, -steps, move == heading

        options = [(move, cell) for move, cell in grid.exits(body[0]) if free >> cell & 1]
        return max(options, key=appeal)[0] if options else heading

    def _after_queued_moves(self, board):
        body, food = deque(board.snakes[self.seat].body), set(board.food)
        for move in self._queued:
            head = board.grid.step(body[0], move)
            if head is None:
                break
            body.appendleft(head)
            if head in food:
                food.remove(head)
            else:
                body.pop()
        return body, food

    def _rivals(self, board, free, length):
        """The cells left free, those a rival takes by going straight, and those it could take."""
        likely = possible = 0
        if not rule_set(board.settings.rules).solid:
            return free, likely, possible
        for seat in board.living():
            if seat == self.seat:
                continue
            rival = board.snakes[seat]
            free &= ~to_bits(islice(rival.body, max(1, rival.length - DELAY)))
            # Its body matters for DELAY steps; its head for one more, unless it would lose.
            reach = DELAY + (rival.length >= length)
            possible |= sum(self._bits.rings(1 << rival.head, free)[: reach + 1])
            cell = rival.head
            for _ in range(reach):
                if (cell := board.grid.step(cell, rival.heading)) is None:
                    break
                likely |= 1 << cell
        return free, likely, possible
