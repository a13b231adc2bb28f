"""Words about a day's run: how a player stands, the line to share, and a server's ranking."""

from collections.abc import Iterator
from datetime import UTC, datetime

from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.daily.ghosts import Ghost
from tailchase_client.model.daily.standing import Standing
from tailchase_shared.game.daily.course import FOOD
from tailchase_shared.protocol.messages import Ranking
from tailchase_shared.words import counted

HOW_TO_PLAY = (
    "Everyone has this map and the same food. Par is what the AI takes, and the thin snake is a "
    "ghost that you pass through. A ring shows where the next food will be, so plan ahead. Try as "
    "often as you like: your best counts."
)
_LABEL_WIDTH = 11
_RANKING_COLUMNS = (
    Column(right=True),
    Column(elastic=True),
    Column(right=True),
    Column(optional=True),
)


def against_par(ticks: int, par: int) -> str:
    if ticks == par:
        return "level with par"
    return f"{abs(ticks - par):,} {'over' if ticks > par else 'under'} par"


def share_line(standing: Standing) -> str | None:
    """Plain ASCII, so that it survives any terminal and any chat."""
    if (best := standing.best) is None:
        return None
    parts = [f"{best.ticks} ticks", against_par(best.ticks, standing.par.ticks)]
    if standing.practice:
        parts.append("in practice")
    elif standing.streak.days > 1 and (standing.today - standing.day).days <= 1:
        parts.append(f"{standing.streak.days}-day streak")
    return f"Tailchase daily {standing.day}: {', '.join(parts)}"


def facts(standing: Standing, ghost: Ghost | None, now: float, palette: Palette) -> list[Text]:
    """The lines beside the day's map."""
    par, best, streak = standing.par.ticks, standing.best, standing.streak
    longest = f", longest {streak.longest:,}" if streak.longest > streak.days else ""
    rows = {
        "Par": f"{par} ticks",
        "Your best": "none yet"
        if best is None
        else f"{best.ticks:,}, {against_par(best.ticks, par)}",
        "Ghost": "none" if ghost is None else f"{ghost.label}, {ghost.run.ticks:,}",
        "Streak": counted(streak.days, "day") + longest,
    }
    return [
        Text(f"Eat {FOOD} food in the fewest ticks.", "bold"),
        Text(),
        *(
            Text.assemble((label.ljust(_LABEL_WIDTH), palette.muted), value)
            for label, value in rows.items()
        ),
        Text(),
        *_about_the_day(standing, now, palette),
    ]


def _about_the_day(standing: Standing, now: float, palette: Palette) -> Iterator[Text]:
    if standing.day != standing.today:
        yield Text("A past day is practice.", palette.accent)
        yield Text("T goes to today's run.", palette.muted)
        return
    if standing.counted:
        yield Text("Today's run is done.", palette.good)
    else:
        verb = "keep your" if standing.streak.days else "start a"
        yield Text(f"Finish it to {verb} streak.", palette.accent)
    clock = datetime.fromtimestamp(now, UTC)
    hours, minutes = divmod((24 - clock.hour) * 60 - clock.minute, 60)
    yield Text(f"The next is in {f'{hours} h ' * (hours > 0)}{minutes} min.", palette.muted)


def ranking_lines(
    ranking: Ranking | None, par: int, palette: Palette, width: int
) -> Iterator[Text]:
    """`ranking` is None until the server has answered."""
    if ranking is None or not ranking.runs:
        empty = (
            "Reading the ranking…" if ranking is None else "Nobody is ranked on this server yet."
        )
        yield Text(f"{(ranking and ranking.problem) or empty}", palette.muted)
        return
    rows = [
        (
            f"{run.rank}.",
            run.name + " (you)" * run.you,
            f"{run.score:,}",
            against_par(run.score, par),
        )
        for run in ranking.runs
    ]
    own = next((run.rank for run in ranking.runs if run.you), None)
    players = counted(ranking.players, "player")
    heading = f"This server's ranking: {players}{f', and you are number {own}' * bool(own)}"
    yield Text(heading, f"bold {palette.accent}")
    table = Table(_RANKING_COLUMNS, rows, width)
    for run, row in zip(ranking.runs, rows, strict=True):
        yield table.row(row, f"bold {palette.good}" * run.you)
