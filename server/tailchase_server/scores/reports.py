"""What a player is told about their stored result."""

from msgspec.structs import replace

from tailchase_server.scores import counting
from tailchase_server.store.results import Entrant, MatchResult, Receipt
from tailchase_shared.protocol.messages import Result


def with_receipt(report: Result, result: MatchResult, entrant: Entrant, receipt: Receipt) -> Result:
    before = receipt.best_before
    return replace(
        report,
        saved=True,
        note=report.note or _caveat(result, entrant, receipt),
        score=entrant.score,
        best=None if before is None else max(before, entrant.score),
        personal_best=before is not None and entrant.score > before,
        rating=receipt.rating,
        rating_change=receipt.rating_change,
        rank=receipt.rank,
    )


def _caveat(result: MatchResult, entrant: Entrant, receipt: Receipt) -> str:
    if receipt.guest:
        why = "your client sent no secret" if entrant.identity is None else "your name is taken"
        return f"You played as a guest: {why}."
    if not entrant.may_gain:
        return f"A stand-in steered for over {counting.STAND_IN_SECONDS:g} s, so you gain nothing."
    if receipt.rating is not None or len(result.entrants) == 1:
        return ""
    if sum(other.identity == entrant.identity for other in result.entrants) > 1:
        return "Not rated: one player had two seats."
    if entrant.unrated:
        return f"Not rated: {entrant.unrated}."
    idle = next((other.name for other in result.entrants if other.unrated), None)
    return f"Not rated: {idle} did not take part." if idle else "Not rated: no rated rival."
