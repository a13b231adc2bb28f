"""Solving puzzles, one after another."""

import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.worker import Worker

from tailchase_client.drawing.captions import fitting
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.puzzle_text import puzzle_message, puzzle_scene, rules_notes
from tailchase_client.model.keys import steering_keys
from tailchase_client.model.puzzle_attempt import PuzzleAttempt, Stage
from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.net.coach import Coach
from tailchase_client.storage.puzzle_library import Entry, PuzzleLibrary
from tailchase_client.storage.puzzle_progress import Result
from tailchase_client.tui.screens.page import Page
from tailchase_client.tui.screens.puzzles.chooser import NO_BLUNDERS, PuzzleChooser
from tailchase_client.tui.widgets.game_view import GameView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.puzzle import Puzzle
from tailchase_shared.game.turns import MAX_QUEUED_TURNS
from tailchase_shared.protocol.coach.puzzles import JudgeMoves, MakePuzzle

_STEP_SECONDS = 0.45
_UNPROVABLE = "No move in this blunder of yours can be proven better than another."
# Each command's letter, and the key for it where that letter steers.
_SPARE_KEYS = {"T": "Space", "V": "End", "R": "Home", "N": "PgDn", "C": "Tab", "X": "Del"}


class PuzzleScreen(Page[None]):
    """Offers one puzzle after another, and records how each goes. The coach judges every move of a
    position while the player thinks, and keys that come sooner wait their turn."""

    BINDINGS: ClassVar = [
        Binding("enter", "go_on"),
        Binding("t,T,space", "hint"),
        Binding("v,V,end", "reveal"),
        Binding("r,R,home,backspace", "restart"),
        Binding("n,N,pagedown", "next"),
        Binding("c,C,tab", "choose"),
        Binding("x,X,delete", "remove"),
        Binding("left,comma", "step(-1)"),
        Binding("right,full_stop", "step(1)"),
    ]

    def __init__(self, wanted: Wanted, first: Entry | None = None) -> None:
        super().__init__()
        self._wanted, self._first = wanted, first
        self._library, self._coach = PuzzleLibrary(self.say), Coach()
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
        self._work(self._begin)

    async def on_unmount(self) -> None:  # type: ignore[override]
        await self._coach.stop()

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
            commands = {"N": "skip", "X": "remove", "C": "choose"} if own else {"C": "choose"}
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
        message = self.news or puzzle_message(puzzle, self.palette, own=self._is_own)
        self._view.show(puzzle_scene(puzzle), message, partial(self._status, puzzle))

    def on_key(self, event: events.Key) -> None:
        pressed = event.character.lower() if event.is_printable and event.character else event.key
        keys = steering_keys(self.app.preferences.keys, 1)
        if pressed in keys and self.puzzle is not None and self.puzzle.stage is Stage.SOLVING:
            event.stop()
            self._when_judged(partial(PuzzleAttempt.move, move=keys[pressed][1]))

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
            self._library.record(self._entry, Result.TRIED)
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
        return self._entry is not None and self._entry.kind is Kind.BLUNDERS

    def _status(self, puzzle: PuzzleAttempt, width: int) -> Text:
        assert self._entry is not None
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
        self._entry, self.puzzle, self._step_at = entry, None, None
        self._waiting.clear()
        self._excuse = NO_BLUNDERS if entry is None else "Making a puzzle of your blunder…"
        if entry is not None:
            self._seen.add(entry.id)
            if isinstance(entry.source, Puzzle):
                self.puzzle = PuzzleAttempt(entry.source)
        self._work(self._consult)
        self.redraw()

    async def _consult(self) -> None:
        """Ask the coach for whatever is lacking, and then act on the keys that have waited."""
        source = self._entry.source if self._entry else None
        if self.puzzle is None and source is not None and not isinstance(source, Puzzle):
            made = await self._coach.ask(MakePuzzle(source.snapshot, source.seat))
            self.puzzle = PuzzleAttempt(made.puzzle) if made.puzzle else None
            self._excuse = _UNPROVABLE
            self.redraw()
        while (puzzle := self.puzzle) is not None and puzzle.stage is Stage.SOLVING:
            if puzzle.needs_verdicts:
                played = puzzle.played
                puzzle.learn(
                    played, (await self._coach.ask(JudgeMoves(puzzle.puzzle, played))).moves
                )
            elif self._waiting:
                self._apply(puzzle, self._waiting.popleft())
            else:
                break
        self._waiting.clear()

    def _work(self, task: Callable[[], Awaitable[None]]) -> None:
        """Run the task in place of the one before."""

        async def run() -> None:
            try:
                await task()
            except TailchaseError as error:
                self._waiting.clear()
                self._excuse = str(error)
                self.say(str(error))

        self._worker: Worker[None] = self.run_worker(run, group="coach", exclusive=True)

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
            if self._worker.is_finished:
                self._work(self._consult)

    def _change(self, act: Callable[[PuzzleAttempt], None]) -> None:
        if self.puzzle is not None:
            self._apply(self.puzzle, act)
            if self.puzzle.needs_verdicts:
                self._work(self._consult)

    def _apply(self, puzzle: PuzzleAttempt, act: Callable[[PuzzleAttempt], None]) -> None:
        assert self._entry is not None
        act(puzzle)
        self.say("")
        self._step_at = time.monotonic() + _STEP_SECONDS
        if puzzle.stage is Stage.SOLVED:
            self._library.record(self._entry, Result.HELPED if puzzle.helped else Result.CLEAN)
        elif puzzle.stage is not Stage.SOLVING:
            self._library.record(self._entry, Result.TRIED)

    def _play_on(self, puzzle: PuzzleAttempt) -> None:
        """Take the next step of a refutation or a solution, if it is due."""
        if self._step_at is None or puzzle.at_end:
            return
        if (now := time.monotonic()) >= self._step_at:
            self._step_at = now + _STEP_SECONDS
            puzzle.step(1)
        self.redraw(self._step_at - now)
