"""Scores as lines of text, for the screen and for `tailchase scores`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from rich.text import Text

from tailchase_client.drawing.tables import Column, Table
from tailchase_shared.protocol.messages import Result, Scores
from tailchase_shared.protocol.scores import Finisher, HighScore, Rating

PERSONAL_BEST = "New personal best"
_RANK = Column(right=True)
_SCORE_COLUMNS = (_RANK, Column(elastic=True), Column(right=True), Column(optional=True))
_RECORD_COLUMNS = (
    Column("Your duels with", elastic=True),
    *(Column(title, right=True) for title in ("Won", "Lost", "Drawn")),
)
_RATING_COLUMNS = (
    _RANK,
    Column("Player", elastic=True),
    Column("Rating", right=True),
    Column("Matches", right=True, optional=True),
)


class Styles(NamedTuple):
    heading: str = "bold"
    muted: str = "dim"
    own: str = "bold"


def result_parts(result: Result) -> Iterator[str]:
    """The phrases that describe a match's result, most important first."""
    yield result.note.rstrip(".")
    if result.personal_best:
        yield f"{PERSONAL_BEST}: {result.score:,} food"
    # After "does not count", this would read as a contradiction.
    if result.saved and not result.note:
        yield "result saved"
    if result.rating is not None:
        yield f"rating {result.rating} ({result.rating_change or 0:+})"
    if result.best and not result.personal_best:
        yield f"your best {result.best:,} food"


def _high_scores(scores: Scores, styles: Styles, width: int) -> Iterator[Text]:
    def cells(one: HighScore) -> tuple[str, ...]:
        return _rank(one.rank), _name(one.name, you=one.you), f"{one.score:,} food", _when(one.at)

    if not scores.tables:
        yield Text(" No high scores yet. Play alone or against the AI to set one.", styles.muted)
    rows = [cells(one) for listed in scores.tables for one in listed.scores]
    table = Table(_SCORE_COLUMNS, rows, width)
    for number, listed in enumerate(scores.tables):
        if number:
            yield Text()
        yield Text(f" {listed.game.title}", styles.heading)
        yield from (table.row(cells(one), styles.own * one.you) for one in listed.scores)


def _records(scores: Scores, styles: Styles, width: int) -> Iterator[Text]:
    rows = [(one.bot, str(one.wins), str(one.losses), str(one.draws)) for one in scores.records]
    table = Table(_RECORD_COLUMNS, rows, width)
    yield table.heading(styles.heading)
    for one, cells in zip(scores.records, rows, strict=True):
        yield table.row(cells, "" if one.wins or one.losses or one.draws else styles.muted)


def _ratings(scores: Scores, styles: Styles, width: int) -> Iterator[Text]:
    def cells(one: Rating) -> tuple[str, ...]:
        name = _name(one.name, bot=one.bot, you=one.you)
        return _rank(one.rank), name, str(one.rating), f"{one.matches:,}"

    if not scores.ratings:
        yield Text(" No ratings yet. Any match with a rival is rated.", styles.muted)
        return
    table = Table(_RATING_COLUMNS, [cells(one) for one in scores.ratings], width)
    yield table.heading(styles.heading)
    yield from (table.row(cells(one), styles.own * one.you) for one in scores.ratings)


def _recent(scores: Scores, styles: Styles, width: int) -> Iterator[Text]:
    if not scores.recent:
        yield Text(" No matches yet.", styles.muted)
    for match in scores.recent:
        aside = "" if match.counted else " (did not count)"
        yield Text(f" {_when(match.at)}  {match.game.title}{aside}", styles.muted)
        yield Text(f"   {_summary(match.players)}")


# Each section's title, and the function that gives its lines for a width.
SECTIONS: dict[str, Callable[[Scores, Styles, int], Iterator[Text]]] = {
    "High scores": _high_scores,
    "Against the AI": _records,
    "Ratings": _ratings,
    "Recent matches": _recent,
}


def _summary(players: Sequence[Finisher]) -> str:
    """How a match ended, in words. The players come in order of place."""
    match players:
        case [alone]:
            return f"{_finisher(alone)} ate {alone.score:,} food"
        case [first, second]:
            verb = "drew with" if first.place == second.place else "beat"
            how = ", who left" if second.left else f", {first.wins}-{second.wins} in rounds"
            return f"{_finisher(first)} {verb} {_finisher(second)}{how}"
    return "  ".join(f"{one.place}. {_finisher(one)}{' left' * one.left}" for one in players)


def _finisher(one: Finisher) -> str:
    name = "a guest" if one.name is None else _name(one.name, bot=one.bot)
    return name if one.rating_change is None else f"{name} [rating {one.rating_change:+}]"


def _name(name: str, *, bot: bool = False, you: bool = False) -> str:
    return f"{name} (bot)" if bot else f"{name} (you)" if you else name


def _rank(rank: int | None) -> str:
    return "-" if rank is None else f"{rank}."


def _when(seconds: int) -> str:
    with suppress(OverflowError, OSError, ValueError):
        return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
    return "?"
