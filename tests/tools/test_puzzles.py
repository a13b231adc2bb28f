"""The command that finds puzzles."""

from msgspec.structs import replace

from tailchase_shared.formats.puzzle_set import SolvedPuzzle, decode_puzzles
from tailchase_shared.game.geometry import Direction
from tests.boards import make_board
from tests.puzzles import EDGE, TRAP_IN_2
from tools.puzzles.__main__ import main
from tools.puzzles.variety import Selection


def test_a_seed_repeats_and_a_set_can_grow(tmp_path):
    first, again = tmp_path / "first.jsonl", tmp_path / "again.jsonl"
    for file in (first, again):
        main(games=4, file=file)
    before = decode_puzzles(first.read_bytes())
    assert before and first.read_bytes() == again.read_bytes()
    main(games=1, keep=True, file=again)
    assert decode_puzzles(again.read_bytes())[: len(before)] == before
    ids = [solved.id for solved in decode_puzzles(again.read_bytes())]
    assert len(set(ids)) == len(ids)


def test_a_puzzle_that_is_mirrored_turned_and_on_another_board_is_a_duplicate():
    bodies = ([EDGE.grid.xy(cell)[::-1] for cell in snake.body] for snake in EDGE.snakes)
    twin = replace(TRAP_IN_2, start=make_board(*bodies, size=(9, 9)).snapshot())
    selection, original = Selection(30), SolvedPuzzle(TRAP_IN_2, (Direction.UP, Direction.RIGHT))
    turned = SolvedPuzzle(twin, (Direction.LEFT, Direction.DOWN))
    assert selection.admits(turned)
    selection.add(original)
    assert not selection.admits(turned)
