"""Plays duels, and writes the puzzles at their ends to the client's file.

The same seed gives the same file for as long as the bots play as they do.
"""

from pathlib import Path
from typing import Annotated

import typer

from tailchase_client.storage.puzzle_library import SHIPPED
from tailchase_shared.files import write_atomically
from tailchase_shared.formats.puzzle_set import SolvedPuzzle, decode_puzzles, encode_puzzles
from tailchase_shared.game.puzzle import Goal, Grade
from tools.puzzles.finding import escapes, traps
from tools.puzzles.games import ending
from tools.puzzles.variety import Selection

_SEEDS_APART = 1 << 32
_GAMES_PER_REPORT = 100


def take_from_game(selection: Selection, seed: int) -> None:
    """At most one puzzle, since those from one game resemble each other."""
    if (played := ending(seed)) is None:
        return
    positions, winner = played
    found: list[SolvedPuzzle] = []
    if selection.lacks(Goal.TRAP):
        found += traps(positions, winner)
    if selection.lacks(Goal.GET_OUT):
        found += escapes(positions, 1 - winner)
    if admitted := [solved for solved in found if selection.admits(solved)]:
        selection.add(
            min(admitted, key=lambda one: selection.count(one.puzzle.goal, one.puzzle.grade))
        )


def main(
    seed: Annotated[int, typer.Option(min=0)] = 1,
    each: Annotated[int, typer.Option(min=1, help="Puzzles of each goal and grade.")] = 30,
    games: Annotated[int, typer.Option(min=1, help="The most games to play.")] = 800,
    keep: Annotated[bool, typer.Option(help="Add to the puzzles that the file has.")] = False,
    file: Path = SHIPPED,
) -> None:
    selection = Selection(each)
    for solved in decode_puzzles(file.read_bytes()) if keep else ():
        selection.add(solved)
    played = 0
    while played < games and any(map(selection.lacks, Goal)):
        take_from_game(selection, seed * _SEEDS_APART + played)
        played += 1
        if played % _GAMES_PER_REPORT == 0:
            print(f"{played} games, {len(selection.puzzles)} puzzles", flush=True)
    write_atomically(file, encode_puzzles(selection.puzzles))
    print(f"Wrote {len(selection.puzzles)} puzzles to {file}, after {played} games.")
    for goal in Goal:
        print(f"  {goal}:", ", ".join(f"{selection.count(goal, grade)} {grade}" for grade in Grade))


if __name__ == "__main__":
    typer.run(main)
