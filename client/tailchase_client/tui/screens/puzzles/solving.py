"""Solving puzzles, one after another."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from tailchase_client.drawing.captions import fitting
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.puzzle_text import puzzle_message, puzzle_scene, rules_notes
from tailchase_client.model.keys import steering_keys
from tailchase_client.model.puzzle_attempt import PuzzleAttempt, Stage
from tailchase_client.model.puzzle_choice import Wanted
from tailchase_client.storage.puzzle_library import Entry, PuzzleLibrary
from tailchase_client.storage.puzzle_progress import PuzzleResult
from tailchase_client.tui.screens.coach_page import CoachPage
from tailchase_client.tui.screens.puzzles.chooser import PuzzleChooser, no_puzzles
from tailchase_client.tui.widgets.game_view import GameView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.game.turns import MAX_QUEUED_TURNS
from tailchase_shared.protocol.coach.puzzles import JudgeMoves

_STEP_SECONDS = 0.45
# Each command's letter, and the key for it where that letter steers.
_SPARE_KEYS = {"T": "Space", "V": "End", "R": "Home", "N": "PgDn", "C": "Tab", "X": "Del"}


class PuzzleScreen(CoachPage):
    """Offers one puzzle after another, and records how each goes. The coach judges every move of a
    position while the player thinks, and keys that come sooner wait their turn."""

    BINDINGS: ClassVar = [
        Binding("enter", "go_on"),
        Binding("t,T,space", "hint"),
        Binding("v,V,end", "reveal"),
        Binding("r,R,home", "restart"),
        Binding("n,N,pagedown", "next"),
        Binding("c,C,tab", "choose"),
        Binding("x,X,delete", "remove"),
        Binding("left,comma", "step(-1)"),
        Binding("right,full_stop", "step(1)"),
    ]

    def __init__(self, wanted: Wanted, first: Entry | None = None) -> None:
        super().__init__()
        self._wanted, self._first = wanted, first
        self._library = PuzzleLibrary(self.app.report_unsaved)
        self._view, self._notice = GameView(), Lines(id="notice", centred=True)
        self._entry: Entry | None = None
        self.puzzle: PuzzleAttempt | None = None
        # What is shown in place of a board while there is no puzzle.
        self._excuse = ""
        self._seen: set[str] = set()
        self._waiting: deque[Callable[[PuzzleAttempt], None]] = deque()
        # When the line that is being played out takes its next step.
        self._step_at: float | None = None

    def content(self) -> ComposeResult:
        yield self._view
        yield self._notice

    def on_mount(self) -> None:
        self.consult(self._begin)

    def coach_failed(self, problem: str) -> None:
        self._waiting.clear()
        self.say(problem)

    def hints(self) -> Hints:
        stage, own = self.puzzle.stage if self.puzzle else None, self._is_own
        if stage is Stage.SOLVING:
            yield "Arrows", "move"
            commands = {"T": "hint", "V": "solution", "N": "skip", "C": "choose"}
            commands |= {"R": "retry"} if self.puzzle and self.puzzle.played else {}
        elif stage is Stage.REFUTED:
            yield from (("Enter", "try again"), ("←→", "step"))
            commands = {"V": "solution", "N": "skip", "R": "retry"}
        elif stage is not None:
            yield from (("Enter", "next puzzle"), ("←→", "step"))
            commands = {"R": "retry", **({"X": "remove"} if own else {}), "C": "choose"}
        else:
            commands = {"C": "choose"}
        steering = steering_keys(self.app.preferences.keys, 1) if stage is Stage.SOLVING else {}
        for letter, words in commands.items():
            yield _SPARE_KEYS[letter] if letter.lower() in steering else letter, words

    def draw(self) -> None:
        puzzle = self.puzzle
        self._view.display, self._notice.display = puzzle is not None, puzzle is None
        if puzzle is None:
            text = self.news or Text(self._excuse)
            self._notice.show(*text.wrap(self.app.console, max(1, self.size.width)))
            return
        self._play_on(puzzle)
        message = puzzle_message(puzzle, self.palette, own=self._is_own)
        self._view.show(puzzle_scene(puzzle), message, partial(self._status, puzzle))

    def on_key(self, event: events.Key) -> None:
        steering = self.steering(event)
        if steering and self.puzzle is not None and self.puzzle.stage is Stage.SOLVING:
            event.stop()
            self._when_judged(partial(PuzzleAttempt.move, move=steering[1]))

    def action_go_on(self) -> None:
        if self.puzzle is not None and self.puzzle.stage is Stage.REFUTED:
            self._change(PuzzleAttempt.take_back)
        elif self.puzzle is not None and self.puzzle.stage is not Stage.SOLVING:
            self.action_next()

    def action_hint(self) -> None:
        self._help_with(PuzzleAttempt.give_hint)

    def action_reveal(self) -> None:
        self._help_with(PuzzleAttempt.reveal)

    def action_restart(self) -> None:
        self._waiting.clear()
        self._change(PuzzleAttempt.restart)

    def action_step(self, ticks: int) -> None:
        if self.puzzle is not None and self.puzzle.stage is not Stage.SOLVING:
            self._step_at = None
            self.puzzle.step(ticks)
            self.say("")

    def action_next(self) -> None:
        if self._entry is not None:
            self._library.record(self._entry, PuzzleResult.TRIED)
            self._open_next()

    def action_remove(self) -> None:
        solving = self.puzzle is not None and self.puzzle.stage is Stage.SOLVING
        if self._entry is not None and self._is_own and not (solving and self._view.fits):
            self._library.remove_blunder(self._entry)
            self._open_next()

    def action_choose(self) -> None:
        self.attempt(self._choose)

    @property
    def _is_own(self) -> bool:
        return self._entry is not None and self._entry.is_own

    def _status(self, puzzle: PuzzleAttempt, width: int) -> Text:
        assert self._entry is not None
        if news := self.news:
            news = news.copy()
            news.truncate(width, overflow="ellipsis")
            return news
        solved, total = self._library.tally(self._wanted)
        parts = [puzzle.puzzle.grade.capitalize(), *rules_notes(puzzle.board)]
        parts += ["judging…" if self._waiting else f"{solved} of {total} solved"]
        parts += [] if self._is_own else [f"puzzle {self._entry.id}"]
        return Text(fitting(map(Text, parts), width).plain, self.palette.muted)

    async def _begin(self) -> None:
        await self._library.load()
        self._open(self._first or self._library.next(self._wanted))

    async def _choose(self) -> None:
        wanted = await self.open(PuzzleChooser(self._library, self._wanted))
        if wanted is not None:
            self._wanted = wanted
            self._open_next()

    def _open_next(self) -> None:
        self.say("")
        self._open(self._library.next(self._wanted, self._seen))

    def _open(self, entry: Entry | None) -> None:
        self._entry, self._step_at = entry, None
        self._waiting.clear()
        if entry is None:
            self.puzzle, self._excuse = None, no_puzzles(self._wanted)
        else:
            self._seen.add(entry.id)
            self.puzzle = PuzzleAttempt(entry.puzzle)
        self.consult(self._judge)
        self.redraw()

    async def _judge(self) -> None:
        """Ask the coach for whatever is lacking, and then act on the keys that have waited."""
        while (puzzle := self.puzzle) is not None and puzzle.stage is Stage.SOLVING:
            if puzzle.needs_verdicts:
                played = puzzle.played
                puzzle.learn(
                    played, (await self.coach.ask(JudgeMoves(puzzle.puzzle, played))).moves
                )
            elif self._waiting:
                self._apply(puzzle, self._waiting.popleft())
            else:
                break
        self._waiting.clear()

    def _help_with(self, help_: Callable[[PuzzleAttempt], None]) -> None:
        if self.puzzle is not None and self.puzzle.stage is Stage.REFUTED:
            self.puzzle.take_back()
        if self.puzzle is not None and self.puzzle.stage is Stage.SOLVING:
            self._when_judged(help_)

    def _when_judged(self, act: Callable[[PuzzleAttempt], None]) -> None:
        assert self.puzzle is not None
        if not self._view.fits:
            return
        if not self.puzzle.needs_verdicts:
            self._change(act)
        elif len(self._waiting) < MAX_QUEUED_TURNS:
            self._waiting.append(act)
            self.redraw()
            # After a failure, this asks again.
            if not self.is_consulting:
                self.consult(self._judge)

    def _change(self, act: Callable[[PuzzleAttempt], None]) -> None:
        if self.puzzle is not None:
            self._apply(self.puzzle, act)
            if self.puzzle.needs_verdicts:
                self.consult(self._judge)

    def _apply(self, puzzle: PuzzleAttempt, act: Callable[[PuzzleAttempt], None]) -> None:
        assert self._entry is not None
        act(puzzle)
        self.say("")
        self._step_at = time.monotonic() + _STEP_SECONDS
        if puzzle.stage is Stage.SOLVED:
            self._library.record(
                self._entry, PuzzleResult.HELPED if puzzle.helped else PuzzleResult.CLEAN
            )
        elif puzzle.stage is not Stage.SOLVING:
            self._library.record(self._entry, PuzzleResult.TRIED)

    def _play_on(self, puzzle: PuzzleAttempt) -> None:
        """Take the next step of a refutation or a solution, if it is due."""
        if self._step_at is None or puzzle.at_end:
            return
        if (now := time.monotonic()) >= self._step_at:
            self._step_at = now + _STEP_SECONDS
            puzzle.step(1)
        self.redraw(self._step_at - now)
