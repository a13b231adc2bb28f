"""The worker process in which a Python file plays."""

import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path

import tailchase_server
from tailchase._games.bot_file import load, stays_loaded
from tailchase._games.function_bot import FunctionBot
from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.faults import BotError
from tailchase_server.workers.main import HostedBots
from tailchase_server.workers.messages import Open, Reply, Request, Think, slow_load
from tailchase_shared.game.board import Board
from tailchase_shared.process import Parent

_MAX_TEXT = 4000
# How long the watchdog has to say where the file is stuck.
_WATCHDOG_SECONDS = 1.0
# An author need not see the frames of these packages.
_OUR_FOLDERS = tuple(
    f"{folder}{os.sep}" for folder in (Path(__file__).parent, *tailchase_server.__path__)
)


class Script(FunctionBot):
    """Runs the file's `move`. Whatever goes wrong is a BotError that shows only its own lines."""

    def __init__(self, request: Open, board: Board) -> None:
        path = Path(os.fsdecode(request.kind.file or b""))
        sys.argv = [str(path)]
        with _authors_code():
            if request.kind.handed_in:
                _run_as_handed_in(path)
            module = load(path, request.source, request.seed)
            self.stays_loaded = stays_loaded(module)
        # A file may give `move` another meaning as it plays.
        super().__init__(lambda *view: module.move(*view), board, request.seat, request.seed)

    def decide(self, board: Board, limits: Limits) -> Decision:
        with _authors_code():
            return super().decide(board, limits)


def _run_as_handed_in(path: Path) -> None:
    """It finds its data files as it did for its author, and a class's prints bury no report."""
    os.chdir(path.parent)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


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
    # Cached bytecode goes by whole seconds, and could hide an edit to a file the bot imports.
    sys.dont_write_bytecode = True
    parent, bots = Parent(), HostedBots(Script)
    for request in parent.messages(Request):
        match request:
            case Open(patience=patience):
                with _watchdog(parent, patience, slow_load(patience)):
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
