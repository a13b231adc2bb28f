"""Results for people: tables that fit 80 columns."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tailchase_server.arena.statistics import Estimate
from tailchase_server.arena.summary import Absence, CrossTable, Played, Standing, Summary
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.game.settings import GameSettings


def plain_console(*, stderr: bool = False) -> Console:
    """A console that takes no text for markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


class CompileLog:
    """Says that the work waits for a compiler, and then a line for each quarter that is done."""

    def __init__(self, console: Console) -> None:
        self._console, self._quarter = console, -1

    def show(self, percent: int) -> None:
        if percent // 25 > self._quarter and percent < 100:
            self._quarter = percent // 25
            self._console.print(f"Compiling the AI for its first use: {percent}%")


def show_results(summary: Summary, *, brief: bool = False) -> None:
    """If `brief`, a cross table that is too wide for the screen is left out."""
    if not summary.games:
        return
    console, by_bot, cross = plain_console(), summary.standings(), summary.cross
    if cross is not None:
        by_bot = dict(sorted(by_bot.items(), key=lambda item: -cross.ratings[item[0]].value))
    rows = list(by_bot.values())
    console.print(title(summary.settings, summary.games), style="bold")
    if cross is not None:
        tables = _cross_tables(by_bot, cross, console.width)
        if brief and len(tables) > 2:
            del tables[1:]
    else:
        tables = [_scores(rows) if summary.seats > 1 else _alone(rows[0])]
    for table in (*tables, _conduct(rows)):
        console.print()
        console.print(table)
    endings = summary.endings()
    console.print()
    console.print("Endings:", ", ".join(f"{_spaced(end)} {n:,}" for end, n in endings.items()))
    console.print("Ticks a game:", with_margin(summary.ticks(), 1))
    if summary.absences:
        console.print()
        console.print(_absences(summary.absences))


def show_bots(kinds: Iterable[BotKind]) -> None:
    table = _table()
    table.add_column("How it plays")
    for kind in kinds:
        table.add_row(kind.name, kind.summary)
    console = plain_console()
    console.print(table)
    console.print("\nA Python file (mybot.py) or a Battlesnake's URL is a bot too.")


def title(settings: GameSettings, games: Sequence[Played]) -> str:
    first, last = games[0].result.seed, games[-1].result.seed
    parts = [
        "1 game" if len(games) == 1 else f"{len(games):,} games",
        settings.rules,
        settings.size + (" wrapped" if settings.wrap else ""),
        *([f"{len(settings.walls)} walls"] if settings.walls else []),
        f"seed {first}" if first == last else f"seeds {first} to {last}",
    ]
    return ", ".join(parts)


def _alone(row: Standing) -> Table:
    table = _table("Filled", "95% interval", "Length")
    table.add_row(row.name, *_percent(row.score), with_margin(row.length, 1))
    return table


def _scores(rows: Sequence[Standing]) -> Table:
    table = _table("Score", "95% interval", "Won", "Drawn", "Lost", "Length")
    for row in rows:
        counts = (f"{count:,}" for count in (row.wins, row.draws, row.losses))
        table.add_row(row.name, *_percent(row.score), *counts, with_margin(row.length, 1))
    return table


def _cross_tables(by_bot: dict[int, Standing], cross: CrossTable, width: int) -> list[Table]:
    """Ratings, then each row's score against each column, in as many parts as the width needs."""
    ranks = {bot: str(rank) for rank, bot in enumerate(by_bot, start=1)}
    labels = {bot: f"{ranks[bot]} {row.name}" for bot, row in by_bot.items()}
    tables = [_table("Rating", "Score", "95% interval", "Won", "Drawn", "Lost")]
    for bot, row in by_bot.items():
        counts = (f"{count:,}" for count in (row.wins, row.draws, row.losses))
        rating = with_margin(cross.ratings[bot], 0)
        tables[0].add_row(labels[bot], rating, *_percent(row.score), *counts)
    bots, at_once = list(by_bot), max(1, width // 10)
    for rivals in (bots[start : start + at_once] for start in range(0, len(bots), at_once)):
        tables.append(_table(*(f"v {ranks[rival]}" for rival in rivals)))
        for bot in bots:
            scores = (cross.score(bot, rival) for rival in rivals)
            tables[-1].add_row(labels[bot], *("-" if s is None else f"{s:.0%}" for s in scores))
    return tables


def _conduct(rows: Sequence[Standing]) -> Table:
    """How long each bot thought, how often it failed and how it died."""
    table = _table("ms a move", "Slowest", "Failed")
    table.add_column("Deaths")
    for row in rows:
        causes = sorted(row.deaths.items(), key=lambda item: -item[1])
        table.add_row(
            row.name,
            f"{row.ms_per_move:.3f}",
            f"{row.slowest_ms:.1f}",
            Text(f"{row.failed_moves:,}", style="bold red" if row.failed_moves else ""),
            ", ".join(f"{_spaced(cause)} {count:,}" for cause, count in causes) or "none",
        )
    return table


def _absences(absences: Sequence[Absence]) -> Table:
    table = _table()
    table.add_column("Status", style="bold red", no_wrap=True)
    table.add_column("Why it could not play", overflow="fold")
    for absence in absences:
        table.add_row(*absence)
    return table


def _table(*figures: str) -> Table:
    """A long name folds, and never squeezes a figure."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Bot", style="cyan", overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _percent(score: Estimate) -> tuple[str, str]:
    return f"{score.value:.1%}", f"{score.low:.1%} to {score.high:.1%}"


def with_margin(estimate: Estimate, decimals: int) -> str:
    text = f"{estimate.value:,.{decimals}f}"
    if estimate.high is None:
        return text
    return f"{text} ± {estimate.high - estimate.value:,.{decimals}f}"


def _spaced(word: str) -> str:
    return "head-on" if word == "head_on" else word.replace("_", " ")
