"""A player's progress, in the few words that the menu has room for."""

from tailchase_client.model.menu import Badge, Mode
from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.storage.daily_progress import DailyProgress
from tailchase_client.storage.lessons import LessonProgress
from tailchase_client.storage.puzzle_library import PuzzleLibrary
from tailchase_shared.protocol.coach.lessons import LESSONS
from tailchase_shared.words import counted


async def read_badges() -> dict[Mode, Badge]:
    return {
        Mode.DAILY: await _daily(),
        Mode.PUZZLES: await _puzzles(),
        Mode.LESSONS: await _lessons(),
    }


def _ignore(problem: str) -> None:
    """Each feature's own screen reports a file that cannot be used."""


async def _daily() -> Badge:
    await (progress := DailyProgress("", _ignore)).load()
    days = progress.streak.days
    if progress.finished_today:
        return Badge(f"streak {days}")
    return Badge(f"new · streak {days}" if days else "new today", fresh=True)


async def _puzzles() -> Badge:
    await (library := PuzzleLibrary(_ignore)).load()
    if new := sum(library.result(one) is None for one in library.entries(Wanted(Kind.BLUNDERS))):
        return Badge(counted(new, "new blunder"), fresh=True)
    solved, _ = library.tally(Wanted())
    return Badge(f"{solved} solved" if solved else "")


async def _lessons() -> Badge:
    await (progress := LessonProgress(_ignore)).load()
    done = len(LESSONS) - len(progress.unfinished)
    return Badge(f"{done} of {len(LESSONS)}" if done else "")
