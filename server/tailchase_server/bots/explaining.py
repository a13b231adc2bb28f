"""A decision as the frame that shows it in the overlay."""

from tailchase_server.bots.base import Decision
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Reasoning
from tailchase_shared.protocol.reasoning import Explanation, Insight


def reasoning_frame(
    decision: Decision, seat: int, tick: int, seconds: float, insight: Insight | None = None
) -> bytes:
    """It can be large, so it is encoded where the bot thinks, and a server only passes it on."""
    move, reason, path = decision
    micros = round(seconds * 1e6)
    return encode(
        Reasoning(Explanation(seat, tick, move, reason, tuple(path), micros, insight or Insight()))
    )
