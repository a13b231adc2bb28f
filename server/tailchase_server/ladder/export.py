"""The standings as a command prints them: a table, CSV or JSON."""

import csv
import io
import json
import sys

from msgspec.structs import asdict
from rich import box
from rich.console import Console
from rich.table import Table

from tailchase_shared.protocol.ladder import Standing, Standings
from tailchase_shared.protocol.names import spreadsheet_name
from tailchase_shared.words import counted

# Public: only ever add to the end.
COLUMNS = (
    *("name", "rank", "rating", "margin", "games", "wins", "draws", "losses", "failed_moves"),
    *("version", "provisional", "mark", "connected"),
)


def print_json(standings: Standings) -> None:
    print(json.dumps([_row(standing) for standing in standings.rows]))


def print_csv(standings: Standings) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a file in its code page, which cannot hold every name.
        sys.stdout.reconfigure(encoding="utf-8")
    writer = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for standing in standings.rows:
        row = _row(standing)
        truths = {key: str(value).lower() for key, value in row.items() if isinstance(value, bool)}
        writer.writerow(row | truths | {"name": spreadsheet_name(standing.name)})


def print_table(standings: Standings) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(_title(standings), style="bold")
    if not standings.rows:
        console.print("No bot has entered.")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("Bot", style="cyan", overflow="fold")
    for heading in ("Rating", "Games", "Won", "Drawn", "Lost", "Failed"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("", no_wrap=True)
    for row in standings.rows:
        rank = "?" if row.provisional else str(row.rank or "")
        rating = str(row.rating) if row.mark else f"{row.rating} ± {row.margin}"
        counts = (row.games, row.wins, row.draws, row.losses, row.failed_moves)
        away = not row.connected and standings.ended_at is None
        note = "mark" if row.mark else "away" if away else ""
        table.add_row(rank, row.name, rating, *map(str, counts), note)
    console.print()
    console.print(table)
    if any(row.provisional for row in standings.rows):
        console.print("\n? Its latest version has played too few games for a rank.")


def _title(standings: Standings) -> str:
    state = "ended" if standings.ended_at is not None else "" if standings.open else "entry closed"
    parts = f"Season {standings.season}", state, counted(standings.games, "game"), standings.rules
    return ", ".join(filter(None, parts))


def _row(standing: Standing) -> dict[str, object]:
    fields = asdict(standing)
    return {column: fields[column] for column in COLUMNS}
