"""What the room screen says around a board."""

from rich.text import Text

from tailchase_client.drawing.captions import banner, compile_bar, fitting, rules_title, time_left
from tailchase_client.drawing.next_match_text import start_timer
from tailchase_client.drawing.outcomes import OutcomeText, match_result
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.score_text import PERSONAL_BEST, result_parts
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.prediction import Frame
from tailchase_shared.game.board import Board
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.rooms import Phase

_PAST_BEST = "past your best of"
# By then the server has said if the wait is for a connected bot.
_SLOW_SECONDS = 3


class RoomText:
    """Words the message and the status line for one frame of a room."""

    def __init__(self, room: ClientRoom, palette: Palette) -> None:
        self._room, self._state, self._palette = room, room.state, palette
        self._you = room.you

    def message(self, frame: Frame) -> Text | None:
        """The line under the board, if the room has something to say."""
        state, palette, board = self._state, self._palette, frame.board
        if state.hold is not None:
            return Text(state.hold)
        if state.compiled is not None:
            return compile_bar(state.compiled, palette)
        if state.phase is Phase.PREPARING:
            seconds = int(self._room.state_age)
            if busy := [seat.name for seat in state.seats if seat.busy]:
                return Text(f"Waiting for {busy[0]} to finish another game… {seconds} s")
            why = f" {seconds} s. A bot that needs compiling is slow only once."
            return Text(f"Preparing the AI…{why if seconds >= _SLOW_SECONDS else ''}")
        if frame.counting_down and not state.paused:
            round_ = (
                f"Round {state.round}" if max(state.wins_needed, state.round) > 1 else "Get ready"
            )
            return banner(round_, palette.accent, self._goal(board))
        if board.outcome is not None:
            return self._result(board)
        if state.paused and self._room.options.people:
            return banner("Paused", palette.accent, "Steer to go on." * self._room.is_steering)
        if self._you is not None and (death := board.snakes[self._you].death) is not None:
            return banner("Out", palette.bad, self._wording(board).death(death))
        if self._room.own_seats and not self._room.own_snakes:
            return Text("You have a seat in the next match.")
        return None

    def fault(self) -> Text | None:
        for seat in self._state.seats:
            if seat.fault:
                return Text(f"{seat.name}: {seat.fault[-1]}", self._palette.bad)
        return None

    def status(self, board: Board, connection: str | None, width: int) -> Text:
        """As many parts as fit. `connection` is the round trip, on a shared server."""
        state, room = self._state, self._room
        # Between people's matches, the timer is on the line about the next one.
        between = room.options.people and state.phase is Phase.FINISHED
        parts = [None if between else start_timer(room)]
        if room.result is not None:
            parts += result_parts(room.result)
        elif state.phase is not Phase.FINISHED:
            parts.append(self._against_best(board))
        if not room.options.people:
            parts += ["paused" if state.paused else f"speed {state.speed}", f"tick {board.tick:,}"]
        elif state.speed != room.options.speed:
            parts.append(f"speed {state.speed}")
        if board.outcome is None:
            parts.append(time_left(board, state.speed))
        if connection is not None:
            watching = f"{state.spectators} watching" if state.spectators else None
            parts += [connection, f"room {room.code}", watching, "locked" if state.locked else None]
        parts.append(f"{rules_title(board.settings.rules)} {board.settings.size}")
        text = Text(fitting(map(Text, filter(None, parts)), width).plain, self._palette.muted)
        if room.result is not None and room.result.note:
            text.highlight_words([room.result.note.rstrip(".")], self._palette.accent)
        for record in (rf"{PERSONAL_BEST}: \S+ food", rf"\S+ food, {_PAST_BEST} \S+"):
            text.highlight_regex(record, f"bold {self._palette.good}")
        return text

    def _against_best(self, board: Board) -> str | None:
        best = self._room.best
        if not best or self._you is None:
            return None
        food = board.snakes[self._you].score
        return f"{food:,} food, {_PAST_BEST if food > best else 'your best is'} {best:,}"

    def _goal(self, board: Board) -> str:
        rules = rule_set(board.settings.rules)
        target = rules.food_target(board)
        if len(board.snakes) == 1:
            return "Eat, grow, and fill the board." if target is None else rules.summary
        if target is not None:
            return f"First to {target} food wins. Snakes pass through each other."
        return rules.summary

    def _wording(self, board: Board) -> OutcomeText:
        late = self._room.predictor.died_late if self._room.predictor else ()
        return OutcomeText(board, [seat.name for seat in self._state.seats], self._you, late)

    def _result(self, board: Board) -> Text:
        assert board.outcome is not None
        state, wording, winner = self._state, self._wording(board), board.outcome.winner
        headline = wording.headline(" the round" if state.wins_needed > 1 else "")
        cause = wording.cause(self._room.deaths)
        if state.phase is Phase.FINISHED and len(board.snakes) > 1:
            winner, players = state.champion, state.seats[: len(board.snakes)]
            headline, why = match_result(players, winner, state.wins_needed, wording)
            cause = why or cause
            if state.void:
                headline, cause = "The match is void", "A player did not come back."
        won = winner is not None and winner == self._you
        lost = self._you is not None and not won and (winner is not None or len(board.snakes) == 1)
        palette = self._palette
        return banner(
            headline, palette.good if won else palette.bad if lost else palette.accent, cause
        )
