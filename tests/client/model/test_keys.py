import pytest

from tailchase_client.model.keys import steering_keys, steering_names, twin_key
from tailchase_shared.game.geometry import Direction

WAYS = [Direction.UP, Direction.LEFT, Direction.DOWN, Direction.RIGHT]


@pytest.mark.parametrize(
    ("layout", "typed"),
    [
        *(("wasd", typed) for typed in ("wasd", "цфыв", "цфів", "ςασδ", "صشسي", "صشسی", "лрод")),
        ("zqsd", "цфыв"),
        ("ijkl", "шолд"),
        ("уыва", "уыва"),
    ],
)
def test_a_key_steers_by_its_place_in_any_script(layout, typed):
    keys = steering_keys(layout, players=1)
    assert [keys[letter] for letter in typed] == [(0, way) for way in WAYS]


def test_the_second_player_keeps_the_letters_in_any_script():
    assert steering_keys("wasd", players=2)["ц"] == (1, Direction.UP)


def test_hjkl_is_not_offered_when_the_layout_takes_its_keys():
    assert "HJKL" in steering_names("цфыв")
    assert "HJKL" not in steering_names("шолд")


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("add", "plus"),
        ("decimal", "full_stop"),
        ("З", "p"),
        ("ctrl+с", "ctrl+c"),
        *((name, name) for name in ("P", "plus", "shift+tab", "é")),
    ],
)
def test_a_key_stands_for_its_twin(name, twin):
    assert twin_key(name) == twin
