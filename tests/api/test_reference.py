import re
from pathlib import Path

import pytest

import tailchase

PAGE = (Path(__file__).parents[2] / "docs/bots/library.md").read_text(encoding="utf-8")


def test_the_reference_names_all_that_is_public():
    game = tailchase.play("greedy", size=(5, 5))
    things = (game, game[0], game[0].me, game[0].me.head)
    names = {name for thing in things for name in dir(thing)} - set(dir(()))
    names |= {*tailchase.__all__, *vars(tailchase.Direction)} - set(dir(""))
    public = sorted(name for name in names if name[0] != "_")
    assert [
        name for name in public if not re.search(rf"[`.(]{name}[`(,]|import .*{name}", PAGE)
    ] == []


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=len)
def test_the_examples_hold(code):
    assert "assert " in code
    exec(code, {})
