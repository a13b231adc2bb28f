import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tailchase_server.arena.game import play_game
from tailchase_server.bots.specs import resolve
from tailchase_server.cli.arena import app
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings

PAGE = (Path(__file__).parents[2] / "docs/bots/own-bot.md").read_text(encoding="utf-8")
SECOND_STEP, LAST_STEP = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def new(name):
    return CliRunner().invoke(app, ["new", str(name)], catch_exceptions=False).output


def against_greedy(path, seed):
    bots = [resolve(str(path), 10_000), resolve("greedy")]
    seat = play_game(GameSettings(width=9, height=9), bots, seed).seats[0]
    assert seat.effort.faults == []
    return seat


def test_the_starter_eats_and_so_does_its_first_edit(tmp_path):
    path = tmp_path / "bots" / "first.py"
    assert f"run {path} greedy" in new(path.with_suffix(""))
    assert against_greedy(path, 0).length > 3
    starter = path.read_text()
    path.write_text(starter[: starter.index("    path = ")] + SECOND_STEP)
    assert against_greedy(path, 0).length > 3


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "mine.py").write_text("precious")
    with pytest.raises(TailchaseError, match="already exists"):
        new(tmp_path / "mine.py")
    assert (tmp_path / "mine.py").read_text() == "precious"
    with pytest.raises(TailchaseError, match="not a name"):
        new("")


def test_the_finished_bot_beats_greedy(tmp_path):
    (tmp_path / "mybot.py").write_text(LAST_STEP)
    assert sum(against_greedy(tmp_path / "mybot.py", seed).points for seed in range(7)) > 3.5


@pytest.mark.parametrize("rules", [name for name in RULE_SETS if name.startswith("battlesnake")])
@pytest.mark.parametrize("bot", ["greedy", "classic"])
def test_the_basic_bots_play_battlesnake_sensibly(bot, rules):
    games = [play_game(GameSettings(rules, 11, 11), [resolve(bot)], seed) for seed in range(3)]
    assert all(game.seats[0].effort.failed_moves == 0 for game in games)
    assert all(game.seats[0].length >= 10 and game.ticks >= 30 for game in games)
