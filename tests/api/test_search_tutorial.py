import re
import sys
from pathlib import Path

import pytest

import tailchase

PAGE = (Path(__file__).parents[2] / "docs/bots/search.md").read_text(encoding="utf-8")
BOT, TESTS, FINDING, REGRESSION = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "searcher.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("searcher", None)


def run(code):
    exec(code, names := {})
    return names


@pytest.mark.parametrize("name", re.findall(r"def (test_\w+)", TESTS))
def test_the_tutorials_own_tests_pass(name):
    run(TESTS)[name]()


@pytest.mark.parametrize("rivals", [0, 3])
def test_the_searcher_eats_alone_and_in_a_crowd(rivals):
    game = tailchase.play("searcher.py", *["easy"] * rivals, size=(9, 9), max_ticks=40)
    assert game.lengths[0] > 4


def test_the_loss_becomes_a_test_that_fails_for_the_reason_given():
    names = run(FINDING + REGRESSION)
    with pytest.raises(AssertionError):
        names["test_it_keeps_out_of_the_trap"]()
    searcher, board = sys.modules["searcher"], names["loss"][77]
    assert searcher.worst_case(board, board.me, "right", 6) <= -searcher.WIN
