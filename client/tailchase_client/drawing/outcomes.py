"""Deaths, and the endings of games and matches, in words."""

from collections.abc import Collection, Sequence

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Ending
from tailchase_shared.protocol.rooms import MAX_DRAWS, SeatView

_ALONE = {
    Cause.WALL: "hit the wall",
    Cause.LEFT: "left the match",
    Cause.STARVED: "starved",
    Cause.HAZARD: "ran out of health in a hazard",
}


class OutcomeText:
    """Words the deaths and the outcome of one game, and calls the player in seat `you` "you"."""

    def __init__(
        self, board: Board, names: Sequence[str], you: int | None, late: Collection[int] = ()
    ) -> None:
        """`late` holds the seats that died with a turn that reached the server late."""
        self._board, self._you, self._late = board, you, late
        self._names = ["you" if seat == you else name for seat, name in enumerate(names)]

    def winner(self, seat: int | None, what: str) -> str:
        """A headline such as "You win the round"."""
        if seat is None:
            return "Draw"
        return f"You win{what}" if seat == self._you else f"{self._names[seat]} wins{what}"

    def headline(self, what: str = "") -> str:
        outcome, snakes = self._board.outcome, self._board.snakes
        assert outcome is not None
        if len(snakes) > 1:
            return self.winner(outcome.winner, what)
        if outcome.ending is Ending.FILLED:
            return "Board filled"
        if outcome.ending is Ending.TARGET:
            return "Finished"
        return "Stalled" if outcome.ending is Ending.STALLED else "Game over"

    def cause(self, last_deaths: Sequence[Death]) -> str:
        """Why the game ended as it did."""
        board = self._board
        assert board.outcome is not None
        ending, winner, first = board.outcome.ending, board.outcome.winner, board.snakes[0]
        own = None if self._you is None else board.snakes[self._you].death
        if ending is Ending.FILLED:
            return f"All {first.length:,} cells in {board.tick:,} ticks."
        if ending is Ending.TARGET and len(board.snakes) == 1:
            return f"All {first.score} food in {board.tick:,} ticks."
        if ending is Ending.STALLED:
            return self._sentence(0, f"circled without eating, at length {first.length:,}")
        if len(board.snakes) == 1 and first.death is not None:
            return f"{self.death(first.death)} Food {first.score:,}, length {first.length:,}."
        if own is not None and own not in last_deaths:
            return self.death(own)
        if ending is Ending.TARGET:
            target = f"reached {max(snake.score for snake in board.snakes)} food"
            return f"Both {target} together." if winner is None else self._sentence(winner, target)
        if ending is Ending.TIME:
            longest = "the longest snakes were level" if winner is None else "the longest wins"
            return f"Time ran out, and {longest}."
        deaths = last_deaths or [snake.death for snake in board.snakes if snake.death is not None]
        told = sorted(deaths, key=lambda death: death != own)[:2]
        sentences = [*map(self._death, told), *map(self._lateness, told)]
        return " ".join(filter(None, dict.fromkeys(sentences)))

    def death(self, death: Death) -> str:
        return f"{self._death(death)} {self._lateness(death)}".rstrip()

    def _lateness(self, death: Death) -> str:
        whose = "Your" if death.seat == self._you else f"{self._names[death.seat]}'s"
        return f"{whose} turn reached the server late." if death.seat in self._late else ""

    def _death(self, death: Death) -> str:
        seat, by = death.seat, death.by
        if death.cause in _ALONE:
            return self._sentence(seat, _ALONE[death.cause])
        if death.cause is Cause.SELF or by is None:
            whose = "your" if seat == self._you else "their"
            return self._sentence(seat, f"ran into {whose} own body")
        if death.cause is Cause.BODY:
            return self._sentence(seat, f"ran into {self._names[by]}")
        snakes = self._board.snakes
        if not snakes[by].alive and snakes[by].length == snakes[seat].length:
            first, second = sorted((seat, by), key=lambda one: (one != self._you, one))
            return self._sentence(first, f"and {self._names[second]} met head-on at equal length")
        return self._sentence(seat, f"met {self._names[by]} head-on and lost on length")

    def _sentence(self, seat: int, rest: str) -> str:
        return f"{'You' if seat == self._you else self._names[seat]} {rest}."


def match_result(
    players: Sequence[SeatView], champion: int | None, wins_needed: int, wording: OutcomeText
) -> tuple[str, str | None]:
    """A finished match's headline, and why it ended unless its last round says that."""
    if champion is None:
        headline, level = "The match is drawn" if wins_needed > 1 else "Draw", False
    else:
        rivals = [*players[:champion], *players[champion + 1 :]]
        wins, next_best = players[champion].wins, max(seat.wins for seat in rivals)
        level = any(seat.wins == wins and not seat.left for seat in rivals)
        tally = f" the match {wins}-{next_best}" if wins_needed > 1 else ""
        headline = wording.winner(champion, tally)
        if wins >= wins_needed:
            # It was played to its end, whoever has left since.
            return headline, None
    stayed = [seat for seat in players if not seat.left]
    people = any(seat.member is not None for seat in stayed)
    if people and len(stayed) > 1 and all(seat.wins < wins_needed for seat in stayed):
        if level:
            return headline, f"{MAX_DRAWS} draws end it. Shares of them break the tie."
        return headline, f"A match ends after {MAX_DRAWS} drawn rounds."
    gone = [seat.name for seat in players if seat.left]
    return headline, f"{', '.join(gone)} left the match." if gone else None
