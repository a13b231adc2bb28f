"""A puzzle as a scene, and the words around it."""

from collections.abc import Iterator

from rich.text import Text

from tailchase_client.drawing.captions import banner, rules_title
from tailchase_client.drawing.outcomes import OutcomeText
from tailchase_client.drawing.overlay import ARROWS
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.puzzle_attempt import HintLevel, PuzzleAttempt, Stage
from tailchase_shared.game.board import Board
from tailchase_shared.game.puzzle import PLAYER, Goal
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Constrictor
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.protocol.rooms import SeatView
from tailchase_shared.words import counted


def puzzle_scene(attempt: PuzzleAttempt) -> Scene:
    board, marks = attempt.board, []
    if attempt.hint is not HintLevel.NONE:
        marks.append(Layer(LayerKind.GHOST, "hint", (attempt.hinted_cell,), seat=PLAYER))
    if attempt.sequel is not None and attempt.at_end:
        marks.append(Layer(LayerKind.AREA, "pocket", attempt.sequel.pocket, seat=PLAYER))
    seats = [SeatView(name, colour) for colour, name in enumerate(_names(board))]
    crash = not board.snakes[PLAYER].alive
    return Scene(board, seats, [PLAYER], fallen=attempt.deaths, crash=crash, marks=marks)


def puzzle_message(attempt: PuzzleAttempt, palette: Palette, *, own: bool) -> Text:
    """`own` is whether the position is from one of the player's games."""
    if attempt.stage is Stage.SOLVED:
        headline = "Solved with help" if attempt.helped else "Solved"
        return banner(headline, palette.good, _success(attempt))
    if attempt.sequel is not None and attempt.stage is Stage.REFUTED:
        return banner(f"Going {attempt.sequel.move.word} fails", palette.bad, _failure(attempt))
    if attempt.stage is Stage.REVEALED:
        ways = (diff.moves[PLAYER] for diff in attempt.line)
        arrows = " ".join(ARROWS[way] for way in ways if way is not None)
        return banner("Solution", palette.accent, f"{arrows}  {_success(attempt)}")
    if attempt.hint is HintLevel.CELL:
        return banner("Hint", palette.accent, "A solution passes through the marked cell.")
    if attempt.hint is HintLevel.MOVE:
        return banner("Hint", palette.accent, f"Go {attempt.best.move.word}.")
    if attempt.played:
        return banner("Good move", palette.good, _next_task(attempt))
    moves = attempt.puzzle.moves
    if attempt.puzzle.goal is Goal.TRAP:
        task = f"Make the rival crash within {counted(moves, 'move')}, whatever it does."
        return banner(f"Trap it in {moves}", palette.accent, task)
    task = "Find a move that keeps" if moves == 1 else f"Find {moves} moves that keep"
    rivals = ("", ", whatever the rival does", ", whatever the rivals do")
    ending = rivals[min(len(attempt.board.snakes) - 1, 2)]
    return banner(
        "Your blunder" if own else "Get out", palette.accent, f"{task} you alive{ending}."
    )


def rules_notes(board: Board) -> Iterator[str]:
    """The rules, and whatever matters about them that the board does not show."""
    if isinstance(rule_set(board.settings.rules), Constrictor):
        yield "Constrictor: tails never move"
    else:
        yield rules_title(board.settings.rules)
        for seat in board.living():
            if len(board.covered[seat]) < board.snakes[seat].length:
                whose = "your" if seat == PLAYER else f"{_names(board)[seat]}'s"
                yield f"{whose} tail stays put"
    if board.grid.wrap:
        yield "edges wrap"


def _names(board: Board) -> list[str]:
    rivals = range(1, len(board.snakes))
    return ["You", *(f"Rival {seat}" if len(rivals) > 1 else "Rival" for seat in rivals)]


def _next_task(attempt: PuzzleAttempt) -> str:
    left, replies = attempt.puzzle.moves - len(attempt.played), attempt.played[-1].moves[1:]
    reply = (
        f"Rival went {replies[0].word}. " if len(replies) == 1 and replies[0] is not None else ""
    )
    if attempt.puzzle.goal is Goal.TRAP:
        return f"{reply}Now trap it in {left}."
    return f"{reply}Find {left} more to get out."


def _crashes(attempt: PuzzleAttempt) -> str:
    wording = OutcomeText(attempt.board, _names(attempt.board), PLAYER)
    return wording.death(attempt.deaths[0])


def _step(attempt: PuzzleAttempt) -> str:
    return f"Move {attempt.shown} of {len(attempt.line)}." if attempt.shown else "The start."


def _success(attempt: PuzzleAttempt) -> str:
    if not attempt.at_end:
        return _step(attempt)
    return _crashes(attempt) if attempt.deaths else "You got out."


def _failure(attempt: PuzzleAttempt) -> str:
    assert attempt.sequel is not None
    board, cells = attempt.board, len(attempt.sequel.pocket)
    if not attempt.at_end:
        return _step(attempt)
    if cells:
        return f"You are sealed in, with {counted(cells, 'cell')} left."
    if board.snakes[PLAYER].alive:
        return f"Rival is still alive after {counted(attempt.puzzle.moves, 'move')}."
    return f"Move {attempt.shown}: {_crashes(attempt)}"
