"""The standings as they are printed."""

import csv
import json

import pytest

from tailchase_server.ladder import export
from tailchase_shared.protocol.ladder import Standing, Standings


def standings(*names):
    rows = (
        Standing(1, name, -1200, 350, 1234567, 600000, 34567, 600000, 9876543) for name in names
    )
    return Standings(2, tuple(rows), games=7)


def cell(name, capsys):
    export.print_csv(standings(name))
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (row["rating"], row["mark"]) == ("-1200", "false")
    return row["name"]


@pytest.mark.parametrize(
    "name", ["=1+1", "@x", "-a", "\uff1d1", "007", "1e3", "3-4", "12:30 pm", "Mar1", "TRUE", "50%"]
)
def test_a_name_that_a_spreadsheet_would_convert_is_marked_as_text(name, capsys):
    assert cell(name, capsys) == f"'{name}"


@pytest.mark.parametrize("name", ["ada", "May", "r2d2", "e1", "team 7", "marvin2", 'a,"b"', "蛇"])
def test_any_other_name_is_left_as_it_is(name, capsys):
    assert cell(name, capsys) == name


def test_json_has_every_field_and_the_name_itself(capsys):
    export.print_json(standings("=1+1"))
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["name"], row["wins"], row["connected"]) == ("=1+1", 600000, False)
    assert set(row) == set(Standing.__struct_fields__)


def test_the_table_fits_80_columns_and_takes_no_name_for_markup(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    export.print_table(standings("[bold]x[/bold]!!", ":snake:"))
    title, *_, first, second = capsys.readouterr().out.splitlines()
    assert title == "Season 2, 7 games"
    assert first.split()[1:] == [
        *("[bold]x[/bold]!!", "-1200", "±", "350"),
        *("1234567", "600000", "34567", "600000", "9876543", "away"),
    ]
    assert ":snake:" in second
