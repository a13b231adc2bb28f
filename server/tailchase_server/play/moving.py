"""What a search for a room that is not on this server can find."""

from typing import NamedTuple

from tailchase_shared.protocol.messages import Reason, RefusedError


class Moved(NamedTuple):
    """The room is on another node."""

    code: str
    url: str


class MovingError(RefusedError):
    """The room is saved, and no server can take it up just yet."""

    def __init__(self) -> None:
        problem = "That room's server has stopped. Try again when its players are back."
        super().__init__(Reason.SHUTDOWN, problem)


class SearchError(RefusedError):
    """Nobody can say whether the room is saved."""

    def __init__(self) -> None:
        problem = "That room may be saved, but the server cannot reach its database. Try again."
        super().__init__(Reason.SHUTDOWN, problem)
