import csv
import json

import pytest
from msgspec.structs import replace

from tailchase_server.arena.batch import Batch
from tailchase_server.arena.export import print_csv, print_json
from tailchase_server.arena.game import play_game
from tailchase_server.arena.report import show_results
from tailchase_server.arena.schedule import round_robin
from tailchase_server.arena.summary import Played
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.settings import GameSettings

SETTINGS = GameSettings(width=7, height=7, max_ticks=50)


def tournament(bots, games, finished=None):
    batch = Batch(SETTINGS, bots, round_robin(len(bots), games, 0))
    played = [
        Played(lineup, play_game(SETTINGS, [bots[bot] for bot in lineup], seed))
        for seed, lineup in batch.schedule[:finished]
    ]
    return batch.summary(played, rated=True)


def named(*names):
    return [replace(built_in("greedy"), name=name) for name in names]


def test_a_tournament_credits_each_bot_whatever_its_seat(capsys):
    print_json(tournament([built_in("easy"), built_in("classic")], 20))
    report = json.loads(capsys.readouterr().out)
    winners = [g["bots"][g["winner"]] for g in report["games"] if g["winner"] is not None]
    easy, classic = report["summary"]["bots"]
    assert (easy["wins"], classic["wins"]) == (winners.count("easy"), winners.count("classic"))
    assert classic["against"] == {"easy": classic["score"]["value"]}
    assert classic["rating"]["value"] > 1500 > easy["rating"]["value"]
    assert sum(easy["deaths"].values()) >= easy["draws"]


def test_a_bot_against_itself_with_starts_swapped_is_exactly_even():
    assert tournament(named("a", "a"), 10).cross.score(0, 1) == 0.5


def test_names_stay_text_in_tables_and_spreadsheets(capsys):
    summary = tournament(named("[/]\x1b[2J", "=1+1"), 1)
    show_results(summary)
    table = capsys.readouterr().out
    assert "[/]\ufffd[2J" in table
    print_csv(summary)
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (row["seed"], row["bot_1"]) == ("0", "'=1+1")


def test_a_large_tournament_fits_80_columns_with_no_figure_cut(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    show_results(tournament(named(*(f"a_long_name_{n}.py" for n in range(10))), 1))
    table = capsys.readouterr().out
    assert max(map(len, table.splitlines())) <= 80
    assert "v 10" in table
    assert "…" not in table


@pytest.mark.parametrize("finished", [0, 1])
def test_a_tournament_cut_short_reports_the_bots_that_played(finished, capsys):
    summary = tournament(named("a", "b", "c"), 2, finished)
    print_json(summary)
    totals = json.loads(capsys.readouterr().out)["summary"]
    assert (totals["interrupted"], len(totals["bots"])) == (True, 2 * finished)
    show_results(summary)
    assert ("Rating" in capsys.readouterr().out) == bool(finished)
