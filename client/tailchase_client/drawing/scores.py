"""Scores as lines of text, for the screen and for `tailchase scores`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from rich.text import Text

from tailchase_client.drawing.tables import table_row
from tailchase_shared.messages import Result, Scores
from tailchase_shared.scores import Finisher

PERSONAL_BEST = "New personal best"
_SCORE_COLUMNS = (-5, 22, -6, -18)
_RECORD_COLUMNS = (18, -6, -6, -6)
_RATING_COLUMNS = (-5, 22, -6, -8)


class Styles(NamedTuple):
    heading: str = "bold"
    muted: str = "dim"
    own: str = "bold"


def result_parts(result: Result) -> Iterator[str]:
    """What came of a match, most important first."""
    if result.personal_best:
        yield f"{PERSONAL_BEST}: {result.score:,}"
    if result.saved:
        yield "saved"
    yield result.note
    if result.rating is not None:
        yield f"rating {result.rating} ({result.rating_change or 0:+})"
    if result.best and not result.personal_best:
        yield f"your best {result.best:,}"


def _high_scores(scores: Scores, styles: Styles) -> Iterator[Text]:
    if not scores.tables:
        yield Text(" No high scores yet. Play alone or against the AI to set one.", styles.muted)
    for number, table in enumerate(scores.tables):
        if number:
            yield Text()
        yield Text(f" {table.game.title}", styles.heading)
        for one in table.scores:
            cells = (_rank(one.rank), _name(one.name, you=one.you), f"{one.score:,}", _when(one.at))
            yield _row(cells, _SCORE_COLUMNS, styles.own * one.you)


def _records(scores: Scores, styles: Styles) -> Iterator[Text]:
    yield _row(("Your duels with", "Won", "Lost", "Drawn"), _RECORD_COLUMNS, styles.heading)
    for one in scores.records:
        counts = (one.wins, one.losses, one.draws)
        yield _row((one.bot, *map(str, counts)), _RECORD_COLUMNS, styles.muted * (not any(counts)))


def _ratings(scores: Scores, styles: Styles) -> Iterator[Text]:
    if not scores.ratings:
        yield Text(" No ratings yet. Any match with a rival is rated.", styles.muted)
        return
    yield _row(("", "Player", "Rating", "Matches"), _RATING_COLUMNS, styles.heading)
    for one in scores.ratings:
        name = _name(one.name, bot=one.bot, you=one.you)
        cells = (_rank(one.rank), name, str(one.rating), f"{one.matches:,}")
        yield _row(cells, _RATING_COLUMNS, styles.own * one.you)


def _recent(scores: Scores, styles: Styles) -> Iterator[Text]:
    if not scores.recent:
        yield Text(" No matches yet.", styles.muted)
    for match in scores.recent:
        aside = "" if match.counted else " (did not count)"
        yield Text(f" {_when(match.at)}  {match.game.title}{aside}", styles.muted)
        yield Text(f"   {_story(match.players)}")


SECTIONS: dict[str, Callable[[Scores, Styles], Iterator[Text]]] = {
    "High scores": _high_scores,
    "Against the AI": _records,
    "Ratings": _ratings,
    "Recent matches": _recent,
}


def _story(players: Sequence[Finisher]) -> str:
    """They come in order of place."""
    match players:
        case [alone]:
            return f"{_finisher(alone)} scored {alone.score:,}"
        case [first, second]:
            verb = "drew with" if first.place == second.place else "beat"
            how = ", who left" if second.left else f", {first.wins}-{second.wins}"
            return f"{_finisher(first)} {verb} {_finisher(second)}{how}"
    return "  ".join(f"{one.place}. {_finisher(one)}{' left' * one.left}" for one in players)


def _finisher(one: Finisher) -> str:
    name = "a guest" if one.name is None else _name(one.name, bot=one.bot)
    return name if one.rating_change is None else f"{name} [{one.rating_change:+}]"


def _row(cells: Sequence[str], widths: Sequence[int], style: str) -> Text:
    row = table_row(cells, widths)
    row.stylize(style)
    return row


def _name(name: str, *, bot: bool = False, you: bool = False) -> str:
    return f"{name} (bot)" if bot else f"{name} (you)" if you else name


def _rank(rank: int | None) -> str:
    return "-" if rank is None else f"{rank}."


def _when(seconds: int) -> str:
    with suppress(OverflowError, OSError, ValueError):
        return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
    return "?"
