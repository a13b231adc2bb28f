"""The worker process in which a Python file plays."""

import inspect
import linecache
import os
import random
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path
from types import ModuleType
from typing import Any

import tailchase_server
from tailchase import _api as api
from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.faults import BotError, one_line
from tailchase_server.workers.main import HostedBots
from tailchase_server.workers.messages import Open, Reply, Request, Think
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction
from tailchase_shared.process import Parent

_MAX_TEXT = 4000
# How long the watchdog has to say where the file is stuck.
_WATCHDOG_SECONDS = 1.0
_WORDS = {direction.word: direction for direction in DIRECTIONS}
# An author need not see the frames of these packages.
_OUR_FOLDERS = tuple(
    f"{folder}{os.sep}" for folder in (Path(__file__).parent, *tailchase_server.__path__)
)


class Script(Bot):
    """Runs the file's `move`. Whatever goes wrong is a BotError that shows only its own lines."""

    def __init__(self, request: Open, board: Board) -> None:
        super().__init__(board, request.seat, request.seed)
        path = Path(os.fsdecode(request.kind.file or b""))
        random.seed(request.seed)
        with _authors_code():
            self._module = _load(path, request.source)

    def decide(self, board: Board, limits: Limits) -> Decision:
        # The file may keep its board, so it gets one that no later tick changes.
        view = api.Board(Board(board.snapshot()), self.seat, limits.seconds or 0.0)
        with _authors_code():
            choice = self._module.move(view, view.snakes[board.living().index(self.seat)])
            decision = choice if isinstance(choice, api.Decision) else api.Decision(choice)
            move = _direction(decision.move)
            path = tuple(_walked(board, board.snakes[self.seat].head, move, decision.path))
            return Decision(move, one_line(str(decision.reason)) or f"It chose {move.word}", path)

    def fallback_path(self, board: Board, decision: Decision) -> Sequence[Cell]:
        """A late move continues straight, whatever was planned."""
        return ()


def _load(path: Path, source: bytes) -> ModuleType:
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    # Cached bytecode goes by whole seconds, and could hide an edit to a file the bot imports.
    sys.dont_write_bytecode = True
    module = sys.modules["__bot__"] = ModuleType("__bot__")
    module.__file__ = str(path)
    if b"\0" in source:
        raise BotError(f"{path.name} is UTF-16. Save it as UTF-8.")
    code = compile(source, path, "exec")
    # Tracebacks quote the lines that run, even once the file has been edited.
    lines = [f"{line.decode('utf-8-sig', 'replace')}\n" for line in source.splitlines()]
    linecache.cache[code.co_filename] = len(source), None, lines, code.co_filename
    exec(code, vars(module))
    move = vars(module).get("move")
    if not _takes_board_and_snake(move):
        raise BotError(f"{path.name} must define move(board, me).{_hint(move, source)}")
    return module


def _takes_board_and_snake(move: Any) -> bool:
    try:
        inspect.signature(move, follow_wrapped=False).bind("board", "me")
    except TypeError:
        return False
    except ValueError:
        # Compiled functions may have no signature to read.
        return True
    return not inspect.iscoroutinefunction(move)


def _hint(move: object, source: bytes) -> str:
    if inspect.iscoroutinefunction(move):
        return " It cannot be async."
    if b"apiversion" in source:
        return " A Battlesnake server runs by itself: start it, and give its URL."
    return ""


def _direction(move: object) -> Direction:
    if isinstance(move, Direction):
        return move
    if isinstance(move, str) and move.lower() in _WORDS:
        return _WORDS[move.lower()]
    if isinstance(move, api.Point):
        raise BotError("move() gave a point. Return board.direction(me.head, point) instead.")
    raise BotError(
        f'move() gave {move!r:.40}, not "up", "down", "left", "right" or a Decision with one.'
    )


def _walked(board: Board, head: Cell, move: Direction, points: Iterable[object]) -> Iterator[Cell]:
    """The path for as long as it could be walked, beginning with the move. It may list the head."""
    grid = board.grid
    cells = [api.cell_at(grid, point) for point in points][: grid.area]
    if cells[:1] == [head]:
        del cells[0]
    if (last := grid.step(head, move)) is None:
        return
    yield last
    for cell in cells[1:] if cells[:1] == [last] else ():
        if cell is None or grid.direction(last, cell) is None:
            return
        yield (last := cell)


@contextmanager
def _authors_code() -> Iterator[None]:
    try:
        yield
    except BotError as error:
        raise BotError(_text(str(error))) from None
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not _is_ours(frame)]
        raise BotError(_text("".join(report.format()))) from None


@contextmanager
def _watchdog(parent: Parent, patience: float, gist: str) -> Iterator[None]:
    """If the body takes too long, tell the parent where it is stuck, and end the process."""

    def give_up() -> None:
        stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
        # What comes before our first frame is Python starting up.
        since_start = dropwhile(lambda frame: not _is_ours(frame), stack)
        theirs = traceback.format_list([frame for frame in since_start if not _is_ours(frame)])
        fault = "".join(["Stuck at (most recent call last):\n", *theirs, gist])
        parent.send(Reply(fault=_text(fault), last_words=True))
        os._exit(0)

    timer = threading.Timer(patience, give_up)
    timer.start()
    # Compiled code can keep the timer from running, and there may be no parent left to step in.
    parent.exit_after(patience + _WATCHDOG_SECONDS)
    try:
        yield
    finally:
        timer.cancel()
        parent.exit_after(None)


def _is_ours(frame: traceback.FrameSummary) -> bool:
    return frame.filename.startswith(_OUR_FOLDERS)


def _text(text: str) -> str:
    """Short enough, and fit to be encoded."""
    if len(text) > _MAX_TEXT:
        text = text[: _MAX_TEXT // 2] + "\n...\n" + text[-_MAX_TEXT // 2 :]
    return text.encode(errors="replace").decode()


def main() -> None:
    parent, bots = Parent(), HostedBots(Script)
    for request in parent.messages(Request):
        match request:
            case Open(patience=patience):
                with _watchdog(parent, patience, f"Loading took over {patience:g} s."):
                    reply = bots.answer(request)
            case Think(patience=patience):
                with _watchdog(parent, patience, "It hung."):
                    reply = bots.answer(request)
            case _:
                reply = bots.answer(request)
        if reply is not None:
            parent.send(reply)
    # The file may have started threads that would keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
