"""What a client and its coach process say on their pipes. Each feature has a module here."""

from msgspec import Struct

from tailchase_shared.protocol.coach.analysis import Analyse, Finding
from tailchase_shared.protocol.coach.lessons import ShowStep, Step
from tailchase_shared.protocol.coach.puzzles import JudgeMoves, MoveVerdicts

# The module that the client runs as a child process.
COACH_MODULE = "tailchase_server.cli.coach"

Request = Analyse | JudgeMoves | ShowStep
Answer = Finding | MoveVerdicts | Step


class Ask(Struct, frozen=True):
    """Every message to the coach. Without a request, it cancels the one before."""

    number: int
    request: Request | None = None


class Compiling(Struct, frozen=True, tag=True):
    percent: int


class Done(Struct, frozen=True, tag=True):
    """The last reply to a request. `refusal` says why it could not be answered in full."""

    refusal: str | None = None


class Reply(Struct, frozen=True):
    """Every message from the coach. `number` is that of the `Ask`."""

    number: int
    content: Answer | Compiling | Done
