"""The process in which a Python bot runs."""

import faulthandler
import inspect
import linecache
import os
import random
import signal
import sys
import threading
import traceback
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import dropwhile
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any, BinaryIO

from msgspec import json

import tailchase
from tailchase._api import cell_at
from tailchase_server.bots.external.pipe import GRACE_SECONDS, LOAD_SECONDS, Answer, Ask, Load
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction

_MAX_TEXT = 4000
_WORDS = {direction.word: direction for direction in DIRECTIONS}
# Holds every file whose frames an author need not see.
_OUR_FOLDERS = (str(Path(__file__).parents[2]), str(Path(tailchase.__file__).parent))


class _MisuseError(Exception):
    """A mistake that no traceback would help with."""


class _Script:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._path = Path(os.fsdecode(load.path))
        self._module = ModuleType("__bot__")

    def load(self) -> Answer:
        sys.path.insert(0, str(self._path.parent))
        sys.argv = [str(self._path)]
        # Cached bytecode goes by whole seconds, and could hide an edit to a file the bot imports.
        sys.dont_write_bytecode = True
        random.seed(self._load.seed)
        self._module.__file__ = str(self._path)
        sys.modules[self._module.__name__] = self._module
        source = self._load.source
        if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise _MisuseError(f"{self._path.name} is UTF-16. Save it as UTF-8.")
        code = compile(source, self._path, "exec")
        # Tracebacks quote the lines that run, even once the file has been edited.
        lines = [f"{line.decode('utf-8-sig', 'replace')}\n" for line in source.splitlines()]
        linecache.cache[code.co_filename] = len(source), None, lines, code.co_filename
        exec(code, vars(self._module))
        if not _takes_board_and_snake(vars(self._module).get("move")):
            raise _MisuseError(f"{self._path.name} must define move(board, me).{self._hint()}")
        return Answer()

    def _hint(self) -> str:
        if inspect.iscoroutinefunction(vars(self._module).get("move")):
            return " It cannot be async."
        if b"apiversion" in self._load.source:
            return " A Battlesnake server runs by itself: start it, and give its URL."
        return ""

    def answer(self, ask: Ask) -> Answer:
        board, seat = Board(ask.snapshot), self._load.seat
        view = tailchase.Board(board, seat, ask.seconds)
        choice = self._module.move(view, view.snakes[board.living().index(seat)])
        decision = choice if isinstance(choice, tailchase.Decision) else tailchase.Decision(choice)
        move = _direction(decision.move)
        path = _walked(board, board.snakes[seat].head, move, decision.path)
        return Answer(move, _text(str(decision.reason)), tuple(path))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The bot must not get at the pipes: it reads an empty input, and prints to standard error.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(questions, answers, lines), daemon=True).start()

    script = _Script(json.decode(lines.get(), type=Load))
    task: Callable[[], Answer] = script.load
    patience = LOAD_SECONDS
    with suppress(OSError):
        while True:
            # This watchdog needs no interpreter lock, so it ends even a hang in compiled code,
            # and even if nobody is left to kill this process.
            faulthandler.dump_traceback_later(patience + GRACE_SECONDS, exit=True, file=nowhere)
            answer = _attempt(task)
            faulthandler.cancel_dump_traceback_later()
            _send(answer, answers)
            ask = json.decode(lines.get(), type=Ask)
            task, patience = partial(script.answer, ask), ask.patience
    os._exit(0)


def _send(answer: Answer, answers: BinaryIO) -> None:
    answers.write(json.encode(answer) + b"\n")
    answers.flush()


def _listen(questions: BinaryIO, answers: BinaryIO, lines: SimpleQueue[bytes]) -> None:
    """The pipe closes when the bot has hung, and however the parent ends."""
    try:
        for line in questions:
            lines.put(line)
        with suppress(OSError):
            _send(Answer(fault=_whereabouts()), answers)
    finally:
        os._exit(0)


def _whereabouts() -> str:
    """The lines of the author's code that are running now."""
    stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
    # What comes before our first frame is Python starting up.
    since_start = dropwhile(lambda frame: not _is_ours(frame.filename), stack)
    theirs = [frame for frame in since_start if not _is_ours(frame.filename)]
    return _text("".join(["Stuck at (most recent call last):\n", *traceback.format_list(theirs)]))


def _takes_board_and_snake(move: Any) -> bool:
    try:
        inspect.signature(move, follow_wrapped=False).bind("board", "me")
    except TypeError:
        return False
    except ValueError:
        # Compiled functions may have no signature to read.
        return True
    return not inspect.iscoroutinefunction(move)


def _attempt(task: Callable[[], Answer]) -> Answer:
    try:
        return task()
    except _MisuseError as error:
        return Answer(fault=_text(str(error)))
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
        return Answer(fault=_text("".join(report.format())))


def _is_ours(filename: str) -> bool:
    return any(filename.startswith(folder + os.sep) for folder in _OUR_FOLDERS)


def _direction(move: object) -> Direction:
    if isinstance(move, Direction):
        return move
    if isinstance(move, str) and move.lower() in _WORDS:
        return _WORDS[move.lower()]
    if isinstance(move, tailchase.Point):
        raise _MisuseError("move() gave a point. Return board.direction(me.head, point) instead.")
    raise _MisuseError(
        f'move() gave {move!r:.40}, not "up", "down", "left", "right" or a Decision with one.'
    )


def _walked(board: Board, head: Cell, move: Direction, points: Iterable[object]) -> Iterator[Cell]:
    """The path for as long as it could be walked, beginning with the move. It may list the head."""
    grid = board.grid
    cells = [cell_at(grid, point) for point in points][: grid.area]
    if cells[:1] == [head]:
        del cells[0]
    if (last := grid.step(head, move)) is None:
        return
    yield last
    for cell in cells[1:] if cells[:1] == [last] else ():
        if cell is None or grid.direction(last, cell) is None:
            return
        yield (last := cell)


def _text(text: str) -> str:
    """Short enough, and fit to be encoded."""
    if len(text) > _MAX_TEXT:
        text = text[: _MAX_TEXT // 2] + "\n...\n" + text[-_MAX_TEXT // 2 :]
    return text.encode(errors="replace").decode()


if __name__ == "__main__":
    main()
