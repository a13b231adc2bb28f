"""A tournament as one HTML file, with no script and nothing to fetch.

The page is built as a tree of elements, so that no name or traceback can become markup.
"""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from tailchase_server.arena.report import title, with_margin
from tailchase_server.arena.statistics import MEAN_RATING, Estimate
from tailchase_server.arena.summary import CrossTable, Summary
from tailchase_server.arena.tournament.journal import Conditions
from tailchase_server.arena.tournament.table import Record, Row
from tailchase_shared.words import counted

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# This many columns of the cross table fit across a sheet of A4.
_RIVALS_A_TABLE = 32


def as_html(name: str, table: Sequence[Row], summary: Summary, conditions: Conditions) -> bytes:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", f"Tournament: {name}"),
        _tag("style", style),
    )
    records = [row.record for row in table if row.record]
    assert summary.cross is not None
    main = _tag(
        "main",
        _tag("h1", "Tournament: ", _tag("bdi", name)),
        *_introduction(table, summary, conditions),
        *_standings(table, records),
        *_cross_tables(records, summary.cross),
        *_failures(table),
    )
    page = tostring(_tag("html", head, _tag("body", main), lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode(errors="replace")


def _introduction(
    table: Sequence[Row], summary: Summary, conditions: Conditions
) -> Iterator[Element]:
    games = title(summary.settings, summary.games) if summary.games else "no games"
    yield _tag("p", f"{counted(len(table), 'bot')}, {games}, {conditions.timeout_ms:,} ms a move.")
    if any(row.status == "incomplete" for row in table):
        warning = "This tournament is not finished. The same command plays the remaining games."
        yield _tag("p", warning, class_="notice")
    if missing := sum(row.entrant.problem is not None for row in table):
        link = _tag("a", "Failures", href="#failures")
        text = f"{counted(missing, 'bot')} could not play. "
        yield _tag("p", text, link, " has the reasons.", class_="notice")


def _standings(table: Sequence[Row], records: Sequence[Record]) -> Iterator[Element]:
    low = min((record.rating.low or 0 for record in records), default=0)
    high = max((record.rating.high or 0 for record in records), default=0)
    counts = ("Games", "Won", "Drawn", "Lost", "Score", "Failed moves")
    headings = ("Rank", "Bot", "Rating", "95% interval", *counts)
    body = []
    for number, row in enumerate(table):
        name = _tag("bdi", row.entrant.name)
        if row.gist:
            name = _tag("a", name, href=f"#bot-{number}")
        note = "" if row.status == "played" else _tag("small", f" {row.status}")
        cells = [_tag("td", row.gist or "No games yet.", colspan=str(len(headings) - 2))]
        rank = _tag("td", str(row.record.rank) if row.record else "")
        figures = _figures(row.record, low, high) if row.record else cells
        body.append(_tag("tr", rank, _tag("th", name, note, scope="row"), *figures))
    yield _tag("h2", "Standings")
    yield _table("Standings", "standings", [_tag("th", h, scope="col") for h in headings], body)
    yield _tag(
        "p",
        f"Ratings are fitted to all games at once, with a mean of {MEAN_RATING:,}. A lead of 400 "
        "means odds of ten to one. Where two intervals overlap widely, these games do not show "
        "which bot is better. Score is the share of points: 1 for a win, and a half for a draw.",
        class_="legend",
    )


def _figures(record: Record, low: float, high: float) -> list[Element]:
    own = record.standing
    counts = (own.games, own.wins, own.draws, own.losses)
    return [
        _tag("td", with_margin(record.rating, 0)),
        _tag("td", _interval(record.rating, low, high), class_="interval"),
        *(_tag("td", f"{count:,}") for count in counts),
        _tag("td", f"{own.score.value:.1%}"),
        _tag("td", f"{own.failed_moves:,}", class_="failed" if own.failed_moves else ""),
    ]


def _interval(rating: Estimate, low: float, high: float) -> Element:
    """A line with a dot on it, on a scale from `low` to `high` that all the rows share."""
    middle, start, end = (f"{((value or 0) - low) / (high - low):.1%}" for value in rating)
    return _tag(
        "svg",
        _tag("title", f"{rating.low:,.0f} to {rating.high:,.0f}"),
        _tag("line", x1=start, x2=end, y1="50%", y2="50%"),
        _tag("circle", cx=middle, cy="50%", r="3.5"),
        role="img",
    )


def _cross_tables(records: Sequence[Record], cross: CrossTable) -> Iterator[Element]:
    if not records:
        return
    numbered = list(enumerate(records, start=1))
    legend = (
        "Each cell is the percentage of the points that its row's bot took from the bot whose "
        "number heads the column."
    )
    section = _tag("section", _tag("h2", "Cross table"), _tag("p", legend, class_="legend"))
    for start in range(0, len(records), _RIVALS_A_TABLE):
        rivals = numbered[start : start + _RIVALS_A_TABLE]
        headings = [_tag("th", str(n), scope="col", title=r.standing.name) for n, r in rivals]
        body = [
            _tag(
                "tr",
                _tag("th", f"{number} ", _tag("bdi", record.standing.name), scope="row"),
                *(_score(record, rival, cross) for _, rival in rivals),
            )
            for number, record in numbered
        ]
        label = f"Cross table, from column {start + 1}"
        section.append(_table(label, "cross", [_tag("th", "Bot", scope="col"), *headings], body))
    yield section


def _score(record: Record, rival: Record, cross: CrossTable) -> Element:
    if (score := cross.score(record.bot, rival.bot)) is None:
        return _tag("td", class_="self") if record is rival else _tag("td", "–")
    return _tag(
        "td",
        f"{100 * score:.0f}",
        class_="won" if score > 0.5 else "lost",
        style=f"--depth:{abs(2 * score - 1):.2f}",
        title=f"{record.standing.name} against {rival.standing.name}",
    )


def _failures(table: Sequence[Row]) -> Iterator[Element]:
    yield _tag("h2", "Failures", id="failures")
    if not any(row.gist for row in table):
        yield _tag("p", "Every bot made all of its own moves.")
    for number, row in enumerate(table):
        if row.gist:
            heading = _tag("h3", _tag("bdi", row.entrant.name), id=f"bot-{number}")
            source = _tag("p", _tag("bdi", row.entrant.source), class_="legend")
            yield _tag("article", heading, source, *_reasons(row))


def _reasons(row: Row) -> Iterator[Element]:
    if problem := row.entrant.problem:
        yield _tag("p", "It is absent." if problem.status == "absent" else "It does not load.")
        yield _tag("pre", problem.text)
    if row.record and row.record.faults:
        standing = row.record.standing
        yield _tag("p", f"{standing.failed_moves:,} of {counted(standing.moves, 'move')} failed.")
        for fault in row.record.faults:
            yield _tag("p", "Against ", _tag("bdi", fault.rival), f", with seed {fault.seed}:")
            yield _tag("pre", fault.text)


def _table(label: str, kind: str, headings: Sequence[Element], body: Sequence[Element]) -> Element:
    """On a narrow screen it scrolls sideways, by keys too."""
    table = _tag("table", _tag("thead", _tag("tr", *headings)), _tag("tbody", *body), class_=kind)
    return _tag("div", table, class_="scroll", role="region", aria_label=label, tabindex="0")


def _tag(tag: str, /, *children: Element | str, **attributes: str) -> Element:
    """Strings become text. In an attribute's name `_` stands for `-`, or at the end for nothing."""
    named = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value}
    element = Element(tag, named)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element
