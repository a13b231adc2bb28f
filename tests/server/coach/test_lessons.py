"""What each lesson claims, checked on its board wherever the food is put."""

import pkgutil
import runpy
from collections import deque
from functools import cache

import pytest
from msgspec.structs import replace
from rich.console import Console

import tailchase
from tailchase_client.drawing import lesson as drawing
from tailchase_client.drawing.palettes import DARK
from tailchase_client.model.terminal import TerminalSize
from tailchase_client.model.tour import Tour
from tailchase_server.bots.safety import open_moves
from tailchase_server.coach.lessons import (
    astar,
    bot,
    cycle,
    filler,
    lookahead,
    search,
    show_step,
    tail,
    territory,
    trap,
)
from tailchase_server.coach.lessons.playing import advance
from tailchase_server.coach.lessons.positions import Position
from tailchase_shared.errors import BoardError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.coach.lessons import LESSONS, ShowStep, Tone

POSITIONS = {
    value.name: value
    for module in (search, trap, tail, astar, cycle, filler, territory, lookahead)
    for value in vars(module).values()
    if isinstance(value, Position)
}
# A whole duel for every cell would take too long.
STRIDES = {lookahead.a_duel: 12, lookahead.deeper: 6, lookahead.the_worst_reply: 3}


@cache
def everywhere(step, position=None):
    """The step, by the cell of its food."""
    position = position or POSITIONS[step({}).position]
    cells = position.free_cells()[:: STRIDES.get(step, 1)]
    return {cell: step({position.name: cell}) for cell in cells}


def first(step):
    return Board(step.frames[0].snapshot)


def last(step):
    return Board(step.frames[-1].snapshot)


def distances(board, start):
    found, queue = {start: 0}, deque([start])
    while queue:
        for to in board.grid.neighbours[cell := queue.popleft()]:
            if to not in found and not board.occupied(to):
                found[to] = found[cell] + 1
                queue.append(to)
    return found


def from_head(board, seat=0):
    return distances(board, board.snakes[seat].head)


def after(board, *moves):
    advance(board := Board(board.snapshot()), *moves)
    return board


def survives(board, ticks):
    """By trying every move on the real rules, those that lead towards the tail first."""
    if board.outcome is not None or ticks == 0:
        return board.outcome is None
    to_tail = distances(board, board.snakes[0].tail)
    moves = sorted(open_moves(board, 0), key=lambda option: to_tail.get(option[1], 99))
    return any(survives(after(board, move), ticks - 1) for move, _ in moves)


def wins(board, move, ticks):
    """Whatever the rival replies, on the real rules."""
    for reply in Direction:
        then = after(board, move, reply)
        if then.outcome is not None:
            if then.outcome.winner != 0:
                return False
        elif ticks == 1 or not any(wins(then, way, ticks - 1) for way, _ in open_moves(then, 0)):
            return False
    return True


def right_guesses(step):
    return {move for move, reply in step.guess_replies.items() if reply.right}


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_every_step_fits_and_every_task_can_be_done(lesson):
    steps = pkgutil.resolve_name(f"tailchase_server.coach.lessons.{lesson.name}:STEPS")
    assert len(steps) == lesson.steps
    layout, console = drawing.choose_layout(TerminalSize(60, 23)), Console()
    for make in steps:
        usual = make({})
        assert not usual.solved
        placed = everywhere(make) if usual.position else {}
        for cell, step in placed.items():
            assert first(step).food.keys() == {cell}
            assert step.text == usual.text
        if usual.task.startswith("Put"):
            assert any(step.solved for step in placed.values())
        if usual.guess_replies:
            assert last(usual).tick > 0
            assert Board(usual.frames[2].snapshot).snakes[0].heading in right_guesses(usual)
        tour, frames = Tour(lesson), [one for s in (usual, *placed.values()) for one in s.frames]
        tour.reply = max(usual.guess_replies.values(), key=lambda one: len(one.text), default=None)
        width = layout.text_width if frames else layout.size.columns - drawing.GAP
        for longest in sorted(frames, key=lambda one: -len(one.caption))[:20] or [None]:
            tour.step = replace(usual, frames=(longest, longest)) if longest else usual
            lines = drawing.words(tour, DARK, console, width)
            assert len(lines) <= drawing.TEXT_ROWS, make
            assert all(len(line.plain.rstrip()) <= width for line in lines), make


def test_food_must_be_on_a_free_cell():
    for cell in (-1, 80, search.WALL.board().snakes[0].head, *search.WALL.board().grid.walls):
        with pytest.raises(BoardError):
            next(show_step(ShowStep("search", 0, {search.WALL.name: cell})))


def test_the_waves_give_true_distances_and_the_snake_takes_a_shortest_way():
    for food, step in everywhere(search.the_wave).items():
        board = first(step)
        backwards = everywhere(search.from_the_food)[food]
        for shown, true in ((step, from_head(board)), (backwards, distances(board, food))):
            (field,) = shown.frames[-1].layers
            assert field.values == tuple(true[cell] for cell in field.cells)
            assert f" {from_head(board)[food]} step" in shown.frames[-1].caption
        fed = last(everywhere(search.counting_down)[food])
        assert (fed.tick, fed.snakes[0].score) == (from_head(board)[food], 1)


def test_the_first_guess_is_not_the_way_that_the_food_lies():
    assert right_guesses(search.guess({})) == {Direction.UP}


@pytest.mark.parametrize("make", [trap.the_meal, trap.set_a_trap])
def test_a_snake_is_called_trapped_exactly_when_no_moves_save_it(make):
    for food, step in everywhere(make).items():
        fed = next(Board(one.snapshot) for one in step.frames if not one.snapshot.food)
        assert fed.tick <= from_head(first(step))[food]
        if step.frames[-1].tone is Tone.BAD:
            lasts = last(step).tick - fed.tick
            assert survives(fed, lasts)
            assert not survives(fed, lasts + 1)
            assert f"within {lasts + 1} move" in step.frames[-1].caption
        else:
            assert survives(fed, fed.snakes[0].length + 5)
        assert step.solved == (make is trap.set_a_trap and step.frames[-1].tone is Tone.BAD)


def test_a_trapped_snake_has_too_little_room_to_wait_in():
    assert trap.the_meal({}).frames[-1].tone is Tone.BAD
    for food, step in everywhere(trap.counting_room, trap.POCKET).items():
        (shown,) = step.frames
        room = from_head(first(step)).keys()
        assert set(shown.layers[0].cells) == room - {food}
        assert (shown.tone is Tone.BAD) == (food in trap.traps(trap.POCKET))
        if shown.tone is Tone.BAD:
            walls = {to for cell in room for to in first(step).grid.neighbours[cell]} - room
            opens = min(int(shown.labels[cell]) for cell in walls)
            assert f"opens on move {opens}." in shown.caption
            assert not survives(first(step), opens)


def test_following_the_tail_always_has_a_way_to_it():
    for shown in tail.the_tail_is_safe({}).frames:
        assert shown.path[-1] == shown.snapshot.snakes[0].body[-1]
        assert shown.snapshot.outcome is None


def test_the_virtual_snake_passes_only_if_it_can_reach_its_tail():
    assert tail.the_test({}).frames[-1].tone is Tone.BAD
    for food, step in everywhere(tail.the_test, trap.POCKET).items():
        virtual, reply = last(step), step.frames[-1]
        assert reply.snapshot == everywhere(tail.the_virtual_snake)[food].frames[-1].snapshot
        reaches = from_head(virtual).keys() & virtual.grid.neighbours[virtual.snakes[0].tail]
        assert bool(reaches) == ("never reaches" not in reply.caption)
        waits = "follows its tail" in everywhere(tail.waiting)[food].frames[0].caption
        assert waits == (reply.tone is Tone.BAD)


@pytest.mark.parametrize("make", [tail.waiting, tail.try_a_trap])
def test_no_food_traps_classic(make):
    for step in everywhere(make).values():
        assert last(step).snakes[0].score == ("ate safely" in step.frames[-1].caption)
        assert survives(last(step), last(step).snakes[0].length + 5)


def test_classic_turns_away_from_bait_that_kills_greedy():
    assert trap.last_moves(trap.after_greedy_eats(tail.BAIT.board())) is not None
    assert right_guesses(tail.guess({})) == {Direction.LEFT}


@pytest.mark.parametrize("make", [astar.the_estimate, astar.fool_it])
def test_a_star_takes_the_lowest_score_and_finds_a_shortest_way_with_no_more_work(make):
    for food, step in everywhere(make).items():
        true, shown = from_head(first(step)), step.frames[-1]
        (scores,) = shown.layers
        assert list(scores.values) == sorted(scores.values)
        assert scores.values[-1] == len(shown.path) == true[food]
        wave = sum(0 < steps <= true[food] for steps in true.values())
        assert len(scores.cells) <= wave
        assert f"and the wave at {wave}." in shown.caption


def test_the_cycle_holds_every_cell_and_the_body_and_reaches_any_food():
    board, (_, cells) = cycle.LOOP.board(), cycle.streets_and_cycle()
    body = tuple(board.snakes[0].body)
    assert sorted(cells) == list(board.grid.cells())
    assert cells[: -len(body) - 1 : -1] == body
    assert all(cells[n - 1] in board.grid.neighbours[cells[n]] for n in range(len(cells)))
    assert all(last(step).snakes[0].score == 1 for step in everywhere(cycle.never_trapped).values())


def test_both_fill_the_board_and_filler_is_much_faster():
    slow, fast = last(cycle.a_whole_game({})), last(filler.a_whole_game({}))
    assert slow.outcome.ending is fast.outcome.ending is Ending.FILLED
    free = slow.grid.playable - cycle.LOOP.board().snakes[0].length
    assert slow.tick == pytest.approx(sum(range(free + 1)) / 2, rel=0.15)
    assert fast.tick < 0.6 * slow.tick


def test_the_streets_are_as_described_and_filler_keeps_to_them():
    grid, exits = cycle.LOOP.board().grid, cycle.streets_and_cycle()[0].exits.tolist()
    for cell in grid.cells():
        x, y = grid.xy(cell)
        ways = (Direction.RIGHT, Direction.LEFT)[y % 2], (Direction.UP, Direction.DOWN)[x % 2]
        assert set(exits[cell]) == {grid.step(cell, way) for way in ways} - {None}
        assert sum(bool(set(exits[cell]) & set(exits[other])) for other in grid.cells()) <= 2
    for step in (*everywhere(filler.the_shortcut).values(), filler.guess({})):
        assert last(step).snakes[0].score == 1
        bodies = [shown.snapshot.snakes[0].body for shown in step.frames]
        assert all(body[0] in exits[body[1]] for body in bodies)
    knot = filler.always_a_way_out({})
    assert last(knot).snakes[0].alive
    assert any("blocks one exit" in shown.caption for shown in knot.frames)


def test_territory_goes_to_whoever_gets_there_first():
    step = territory.two_waves({})
    board, (mine, theirs) = first(step), step.frames[-1].layers
    assert not set(mine.cells) & set(theirs.cells)
    # Further off, the tails have moved and opened shorter ways.
    my_steps, their_steps = from_head(board, 0), from_head(board, 1)
    for cell in territory.FENCE.free_cells():
        if min(my_steps[cell], their_steps[cell]) <= 4:
            assert (cell in mine.cells) == (my_steps[cell] <= their_steps[cell])
    for food, step in everywhere(territory.a_body_is_a_fence).items():
        assert ("`hunter` gets there first" in step.frames[0].caption) == (food in mine.cells)


def test_minimax_takes_the_best_worst_case_and_not_the_best_hope():
    _, *tried, reply = lookahead.the_worst_reply({}).frames
    held = {}
    for shown in tried:
        held.setdefault(shown.snapshot.snakes[0].heading, []).append(len(shown.layers[0].cells))
    safest, boldest = (max(held, key=lambda move: case(held[move])) for case in (min, max))
    assert safest != boldest
    assert reply.caption.endswith(f"{safest.word} is best.")


def test_exactly_one_move_wins_by_force():
    step = lookahead.guess({})
    board = first(step)
    assert right_guesses(step) == {move for move, _ in open_moves(board, 0) if wins(board, move, 4)}
    assert last(step).outcome.winner == 0


def test_the_example_bot_eats_and_can_be_trapped(tmp_path):
    (file := tmp_path / "mybot.py").write_text(bot.EXAMPLE)
    move, board = runpy.run_path(file)["move"], trap.POCKET.board()
    for _ in range(20):
        if board.outcome is None:
            seen = tailchase.Board(board, 0, 1.0)
            advance(board, Direction[move(seen, seen.snakes[0]).name])
    assert (board.snakes[0].score, board.snakes[0].alive) == (1, False)
