"""The coach: a child process of the client, which answers one request at a time."""

import os
import pkgutil
import threading
import traceback
from collections.abc import Callable
from queue import SimpleQueue

from tailchase_server.search.progress import reported_to
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Parent
from tailchase_shared.protocol.coach import Answer, Ask, Compiling, Done, Reply, Request
from tailchase_shared.protocol.coach.analysis import Analyse
from tailchase_shared.protocol.coach.lessons import ShowStep
from tailchase_shared.protocol.coach.puzzles import JudgeMoves

# A handler is a generator of answers. It can be cancelled wherever it yields, so long work also
# yields None now and then. It is imported on first use, since some load numba.
HANDLERS: dict[type, str] = {
    Analyse: "tailchase_server.coach.analysis.analyst:analyse",
    ShowStep: "tailchase_server.coach.lessons:show_step",
    JudgeMoves: "tailchase_server.coach.puzzles.best_play:judge_moves",
}


def _answer(
    request: Request, send: Callable[[Answer | Compiling], None], cancelled: Callable[[], bool]
) -> Done:
    try:
        with reported_to(lambda percent: send(Compiling(percent))):
            for answer in pkgutil.resolve_name(HANDLERS[type(request)])(request):
                if cancelled():
                    break
                if answer is not None:
                    send(answer)
    except TailchaseError as error:
        return Done(str(error))
    except Exception as error:
        traceback.print_exc()
        return Done(f"The coach failed with {type(error).__name__}.")
    return Done()


def _serve(ask: Ask, parent: Parent, cancelled: Callable[[], bool]) -> None:
    def send(content: Answer | Compiling | Done) -> None:
        parent.send(Reply(ask.number, content))

    if ask.request is not None:
        send(Done() if cancelled() else _answer(ask.request, send, cancelled))


def main() -> None:
    parent = Parent()
    waiting: SimpleQueue[Ask] = SimpleQueue()

    def read() -> None:
        try:
            for ask in parent.messages(Ask):
                waiting.put(ask)
        except Exception:
            traceback.print_exc()
        # The main thread may be deep in a search that nobody wants any more.
        os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    while True:
        _serve(waiting.get(), parent, cancelled=lambda: not waiting.empty())


if __name__ == "__main__":
    main()
