"""What the room screen says around a daily run."""

from rich.text import Text

from tailchase_client.drawing.captions import banner, fitting
from tailchase_client.drawing.daily_text import against_par
from tailchase_client.drawing.match_card import MatchCard
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.room_text import RoomText
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.daily.ghosts import Ghost
from tailchase_client.model.daily.live_run import LiveRun
from tailchase_client.model.daily.standing import Standing
from tailchase_client.model.prediction import Frame
from tailchase_shared.game.board import Board
from tailchase_shared.game.daily.course import FOOD
from tailchase_shared.game.rules import DAILY
from tailchase_shared.protocol.rooms import Phase
from tailchase_shared.words import counted

_SPLIT_WIDTH = 4
_WIDEST_GAP = 99
_CARD_COLUMNS = (Column(), Column(right=True))
_CARD_WIDTH = 30


class DailyRunText(RoomText):
    """Words one frame of a daily run: the splits against its ghost, and how it ended. `ranked` is
    whether the server ranks runs."""

    def __init__(
        self,
        room: ClientRoom,
        palette: Palette,
        live: LiveRun,
        ghost: Ghost | None,
        *,
        ranked: bool,
    ) -> None:
        super().__init__(room, palette)
        self._live, self._ghost, self._ranked = live, ghost, ranked
        # Without a ghost, the splits are against par.
        self._rival = ghost or Ghost("par", live.before.par)
        self._gaps = live.gaps(self._rival.run)

    def message(self, frame: Frame) -> Text | None:
        board, palette, before = frame.board, self._palette, self._live.before
        counting_down = frame.counting_down and not self._state.paused
        if counting_down or self._state.phase is Phase.PREPARING:
            if before.day != before.today:
                return banner("Practice", palette.accent, f"{before.day} is over. {DAILY.summary}")
            return banner("Get ready", palette.accent, DAILY.summary)
        if board.outcome is not None and board.snakes[0].alive:
            headline = "New best" if self._live.is_best and before.best else "Finished"
            result = f"{board.tick:,} ticks, {against_par(board.tick, before.par.ticks)}."
            if self._ghost is not None and self._ghost.run != before.par:
                result += f" {self._gap(board.tick - self._ghost.run.ticks)}."
            return banner(headline, palette.good, result)
        if (said := super().message(frame)) is not None or not self._gaps:
            return said
        food = max(self._gaps)
        gap = self._gaps[food]
        return Text.assemble(f"Food {food}: ", (self._gap(gap), self._style(gap)))

    def status(self, board: Board, connection: str | None, width: int) -> Text:
        before, result, palette = self._live.before, self._room.result, self._palette
        note = ""
        if self._ranked and result is not None and board.snakes[0].alive:
            note = result.note.rstrip(".")
        elif self._ranked and self._live.paused and board.outcome is None:
            note = "A paused run is not ranked"
        parts = [
            f"Daily {before.day}",
            f"par {before.par.ticks}",
            None if before.best is None else f"your best {before.best.ticks:,}",
            "no ghost" if self._ghost is None else f"ghost: {self._ghost.label}",
            connection,
            connection and f"room {self._room.code}",
        ]
        muted = (Text(part, palette.muted) for part in parts if part)
        return fitting([*[Text(note, palette.accent)] * bool(note), *muted], width)

    def splits(self, width: int) -> Text:
        """The gap at each food, or at as many of the latest as fit."""
        shown = max(1, min(FOOD, width // _SPLIT_WIDTH))
        last = max(shown, *self._gaps, 0)
        line = Text()
        for food in range(last - shown + 1, last + 1):
            if (gap := self._gaps.get(food)) is None:
                line.append("·".center(_SPLIT_WIDTH), self._palette.muted)
            else:
                figure = f"{max(-_WIDEST_GAP, min(gap, _WIDEST_GAP)):+}" if gap else "0"
                line.append(figure.center(_SPLIT_WIDTH), self._style(gap))
        return line

    def card(self, now: Standing) -> MatchCard | None:
        """`now` includes this run."""
        ticks, result = self._live.ticks, self._room.result
        if ticks is None:
            return None
        rows = [
            ("This run", f"{ticks:,}"),
            ("Your best", "none yet" if now.best is None else f"{now.best.ticks:,}"),
            ("Par", f"{now.par.ticks}"),
            ("Streak", counted(now.streak.days, "day")),
        ]
        if self._ranked and result is not None and result.rank is not None:
            rows.append(("Your rank", f"{result.rank:,}"))
        table = Table(_CARD_COLUMNS, rows, _CARD_WIDTH)
        return MatchCard("Daily run", [table.row(row) for row in rows])

    def _gap(self, ticks: int) -> str:
        if not ticks:
            return f"Level with {self._rival.label}"
        way = "behind" if ticks > 0 else "ahead of"
        return f"{counted(abs(ticks), 'tick')} {way} {self._rival.label}"

    def _style(self, gap: int) -> str:
        return self._palette.bad if gap > 0 else f"bold {self._palette.good}" if gap else ""
