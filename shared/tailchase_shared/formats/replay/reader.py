"""Playing back."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from tailchase_shared.errors import BoardError, SettingsError
from tailchase_shared.formats.replay.format import (
    MAX_BYTES_PER_SNAPSHOT,
    TICKS_PER_SNAPSHOT,
    Block,
    GameInfo,
    Kind,
    ReplayError,
    read_blocks,
)
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.reasoning import Explanation


@dataclass
class RecordedGame:
    """One game of a replay. `first` and `last` are positions in the replay."""

    number: int
    first: int
    last: int
    block: Block
    reasoning: list[Block] = field(default_factory=list)

    @cached_property
    def info(self) -> GameInfo:
        return self.block.read(GameInfo)


@dataclass
class _Segment:
    """A snapshot and the ticks that follow it."""

    game: RecordedGame
    position: int
    snapshot: Block
    blocks: list[Block] = field(default_factory=list)
    ticks: int = 0
    size: int = 0


class Replay:
    """Plays a recording back, forwards or backwards.

    All its games lie on one timeline, with a position for each board from 0 to `last`.
    Blocks are inflated only when reached, so `seek` too may raise ReplayError.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.games: list[RecordedGame] = []
        # The positions that show a death or an ending.
        self.marks: list[int] = []
        self.cut_short = True
        # The diff that led to `board`, unless that is a snapshot.
        self.last_diff: Diff | None = None
        self._segments: list[_Segment] = []
        self._reasoning_in = lru_cache(maxsize=4)(_read_reasoning)
        self._index(data)
        self._enter(self._segments[0])

    @property
    def last(self) -> int:
        return self.games[-1].last

    @property
    def position(self) -> int:
        return self._segment.position + self._applied

    @property
    def game(self) -> RecordedGame:
        return self._segment.game

    def seek(self, position: int) -> None:
        """Make `board` the board at that position, or at the nearest end."""
        position = max(0, min(position, self.last))
        found = bisect_right(self._segments, position, key=lambda segment: segment.position)
        segment = self._segments[found - 1]
        if segment is not self._segment or position < self.position:
            self._enter(segment)
        try:
            while self.position < position:
                self._step()
        except BoardError as error:
            raise ReplayError(f"It is damaged. {error}") from None

    def position_of(self, game: RecordedGame, tick: int) -> int | None:
        """None if that tick of the game was not recorded."""
        for segment in self._segments:
            if segment.game is game and 0 <= tick - segment.snapshot.tick <= segment.ticks:
                return segment.position + tick - segment.snapshot.tick
        return None

    def explanations(self) -> list[Explanation]:
        """What the bots were thinking on `board`, where that was recorded."""
        tick, blocks = self.board.tick, self.game.reasoning
        end = bisect_right(blocks, tick, key=lambda block: block.tick)
        # One tick's explanations may span a block for each seat.
        nearby = blocks[max(0, end - len(self.board.snakes)) : end]
        return [
            explanation
            for block in nearby
            if tick < block.tick + block.ticks
            for explanation in self._reasoning_in(block)
            if explanation.tick == tick
        ]

    def _step(self) -> None:
        """If it raises, nothing has changed. Only one block is held inflated."""
        if not self._diffs:
            self._diffs.extend(_read_diffs(self._unread[0]))
            self._unread.popleft()
        self.board.apply(self._diffs[0])
        self.last_diff = self._diffs.popleft()
        self._applied += 1

    def _enter(self, segment: _Segment) -> None:
        try:
            board = Board(segment.snapshot.read(Snapshot))
            rule_set(board.settings.rules)
        except BoardError as error:
            raise ReplayError(f"It is damaged. {error}") from None
        except SettingsError:
            raise ReplayError("It was played under newer rules: upgrade Tailchase.") from None
        if len(segment.game.info.players) != len(board.snakes):
            raise ReplayError("It is damaged: its players do not match its snakes.")
        self.board, self._segment, self._applied, self.last_diff = board, segment, 0, None
        self._unread, self._diffs = deque(segment.blocks), deque[Diff]()

    def _index(self, data: bytes) -> None:
        upcoming: Block | None = None
        for block in read_blocks(data):
            if block.kind == Kind.END:
                self.cut_short = False
                break
            if block.kind == Kind.GAME:
                upcoming = block
            elif block.kind == Kind.SNAPSHOT and upcoming is not None:
                self._add_game(upcoming, block)
                upcoming = None
            elif self.games:
                self._add_to_game(block)
        if not self.games:
            raise ReplayError("It ends before its first board.")

    def _add_game(self, info: Block, snapshot: Block) -> None:
        position = self.last + 1 if self.games else 0
        self.games.append(RecordedGame(len(self.games) + 1, position, position, info))
        self._segments.append(_Segment(self.games[-1], position, snapshot))

    def _add_to_game(self, block: Block) -> None:
        game, segment = self.games[-1], self._segments[-1]
        if block.kind == Kind.SNAPSHOT:
            # A snapshot of the board that the last diff made takes no position of its own.
            if block.tick != segment.snapshot.tick + segment.ticks:
                game.last += 1
            self._segments.append(_Segment(game, game.last, block))
        elif block.kind in (Kind.TICKS, Kind.FATAL_TICKS):
            segment.blocks.append(block)
            segment.ticks += block.ticks
            segment.size += block.size
            game.last += block.ticks
            if not block.ticks or segment.ticks > TICKS_PER_SNAPSHOT:
                raise ReplayError("It is damaged: it has an impossible number of ticks.")
            if segment.size > MAX_BYTES_PER_SNAPSHOT:
                raise ReplayError("It is damaged: its ticks inflate to an impossible size.")
            if block.kind == Kind.FATAL_TICKS:
                self.marks.append(game.last)
        elif block.kind == Kind.REASONING:
            game.reasoning.append(block)


def _read_diffs(block: Block) -> tuple[Diff, ...]:
    diffs = block.read(tuple[Diff, ...])
    if len(diffs) != block.ticks:
        raise ReplayError("It is damaged: a block does not have the ticks it states.")
    return diffs


def _read_reasoning(block: Block) -> tuple[Explanation, ...]:
    return block.read(tuple[Explanation, ...])
